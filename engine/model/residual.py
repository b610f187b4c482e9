"""A model's error as slowly fading biases plus noise, tracked by a Kalman filter.

Everything here is in units of the target's standard deviation, and time is in sampling steps.
"""

from typing import NamedTuple, Self

import numpy as np

from engine.base.schema import Array, Floats, Frozen, Mask
from engine.data.state import NO_STATE, State
from engine.data.timeline import Timeline

# Five biases that fade at different speeds, then two sets that hold only near one level of the
# estimate: what is learned at full load says little about low load. A family shares a variance.
_LEVELS = np.array([-3, -1.5, 0, 1.5, 3])
_MEMORIES = np.array([4, 16, 64, 256, 2048, *[100] * 5, *[2000] * 5])
_FAMILIES = np.array([0, 1, 2, 3, 4, *[5] * 5, *[6] * 5])
_SLOWEST, _LEAST_DRIFT = 4, 0.25
_WILD_DEVIATIONS, _WILD_SIZE = 6, 0.5


class Track(NamedTuple):
    """For each row, from earlier measurements alone."""

    correction: Floats
    variance: Floats
    """Of the error that the correction leaves."""
    prior_variance: Floats
    """Of the error if nothing had been measured."""
    rejected: Mask


def _loadings(estimate: Floats) -> Floats:
    """How much each bias bears on each row."""
    near = np.exp(-((estimate[:, None] - _LEVELS) ** 2) / 2)
    return np.column_stack([np.ones_like(near), near, near])


class ResidualModel(Frozen):
    variances: Array
    noise: float

    @classmethod
    def fit(cls, residual: Floats, estimate: Floats, timeline: Timeline) -> Self:
        """Maximum likelihood over short series at spacings of 1 to 100 rows, to suit any lab."""
        count, size = len(residual), np.mean(residual**2) + 1e-12
        if not timeline.linked:
            return cls(variances=np.zeros(len(_MEMORIES)), noise=size)
        rng, length = np.random.default_rng(0), min(24, count)
        spacing = min(100, count / length) ** rng.random((200, 1))
        start = rng.random((200, 1)) * (count - 1 - spacing * (length - 1))
        series = (start + spacing * np.arange(length)).astype(int)
        seen, load = residual[series][..., None], _loadings(estimate)[series]
        apart = np.abs(timeline.clock[series][:, :, None] - timeline.clock[series][:, None])
        # A series' covariance is a sum of these shapes, one for each family and one for noise.
        shapes = np.zeros((_FAMILIES[-1] + 2, *apart.shape))
        for bias, (family, memory) in enumerate(zip(_FAMILIES, _MEMORIES, strict=True)):
            shapes[family] += np.exp(-apart / memory) * load[..., [bias]] * load[:, None, :, bias]
        shapes[-1] = np.eye(length)
        sizes = np.full(len(shapes), size / len(shapes))
        for _round in range(40):
            inverse = np.linalg.inv(np.tensordot(sizes, shapes, 1) + 1e-6 * size * shapes[-1])
            pull = inverse @ seen
            # The likelihood's slope in a size is zero where this ratio is one.
            ratio = np.tensordot(shapes, pull * pull.mT, 3) / np.tensordot(shapes, inverse, 3)
            sizes *= np.maximum(ratio, 0) ** 0.8
        # A plant that did not drift in these rows still may, so the slowest bias stays possible.
        sizes[_SLOWEST] = max(sizes[_SLOWEST], _LEAST_DRIFT * size)
        return cls(variances=sizes[_FAMILIES], noise=sizes[-1] + 1e-6 * size)

    def variance(self, estimate: Floats) -> Floats:
        """Of the error, before any measurement."""
        # _loadings(estimate) ** 2 @ variances + noise, without an array of rows by biases.
        everywhere, brief, lasting = self.variances.reshape(3, -1)
        near = np.exp(-((estimate[:, None] - _LEVELS) ** 2))
        return everywhere.sum() + self.noise + near @ (brief + lasting)

    def track(
        self,
        estimate: Floats,
        measured: Floats,
        timeline: Timeline,
        passing: Floats | float = 0,
        state: State = NO_STATE,
        false: Mask | bool = False,
        taken: Floats | None = None,
    ) -> Track:
        """`passing` is the variance of any error that a row has, but that says nothing of a bias.

        A wild measurement is rejected, unless the one before it was wild too. One that is known
        to be `false` also undoes the correction, which those before it have misled.

        A late result bears on the rows after its own, but has faded since it was `taken`. If a
        later sample came in first, the filter stays at that one's time. The biases fade alike
        in both directions, so the older sample sees them faded by the time between the two, and
        the rest of its variance counts as noise. That is approximate: what makes up this rest
        is partly known from still older samples.
        """
        count, clock, segment = len(estimate), timeline.clock, timeline.segment
        prior, rows = self.variance(estimate), np.flatnonzero(np.isfinite(measured - estimate))
        track = Track(np.zeros(count), prior.copy(), prior, np.zeros(count, bool))
        # The filter as the last measurement of this segment left it, at the time `since`. `known`
        # is the covariance that measurements have taken away from the prior.
        since, surprised = float(state.get("since", -np.inf)), bool(state.get("surprised", False))
        if timeline.independent or (since == -np.inf and not len(rows)):
            return track
        false = np.broadcast_to(false, count)
        loads, bias = _loadings(estimate), np.zeros(len(_MEMORIES)) + state.get("bias", 0)
        known = np.zeros((len(bias), len(bias))) + state.get("known", 0)

        def project(ahead: slice) -> None:
            faded = loads[ahead] * np.exp((since - clock[ahead, None]) / _MEMORIES)
            track.correction[ahead] = faded @ bias
            track.variance[ahead] -= (faded @ known * faded).sum(axis=1)

        # A measurement speaks for the rows up to the next one, or to the end of its segment.
        segments = np.append(0, segment[rows])
        ends = np.minimum(np.append(rows, count), segment.searchsorted(segments, "right")).tolist()
        project(slice(ends[0]))
        moments = np.append(since, (clock if taken is None else taken)[rows])
        if taken is not None:
            moments = np.maximum.accumulate(moments)
            loads[rows] *= np.exp((taken[rows] - moments[1:])[:, None] / _MEMORIES)
        fades = np.exp(-np.diff(moments)[:, None] / _MEMORIES)
        fades[np.diff(segments) > 0] = 0
        residuals, variances = (measured - estimate)[rows], (prior + passing)[rows]
        for row, end, moment, fade, residual, variance in zip(
            rows.tolist(), ends[1:], moments[1:], fades, residuals, variances, strict=True
        ):
            bias *= fade
            known *= fade[:, None].dot(fade[None])
            load, since = loads[row], moment
            pull = known.dot(load)
            correction, explained = load.dot(bias), load.dot(pull)
            track.correction[row] = correction
            track.variance[row] -= explained
            error, variance = residual - correction, variance - explained
            wild = abs(error) > max(_WILD_DEVIATIONS * variance**0.5, _WILD_SIZE)
            if false[row]:
                track.rejected[row], bias[:], known[:] = True, 0, 0
            elif wild and not surprised:
                track.rejected[row] = True
            else:
                gain = (self.variances * load - pull) / variance
                bias += gain * error
                known += gain[:, None].dot(gain[None] * variance)
            surprised = wild
            if row + 1 < end:
                project(slice(row + 1, end))
        state.put("since", since if segments[-1] == segment[-1] else -np.inf)
        for name, value in (("bias", bias), ("known", known), ("surprised", surprised)):
            state.put(name, value)
        return track
