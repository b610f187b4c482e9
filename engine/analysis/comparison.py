"""Whether one run's lead over another is more than luck."""

import numpy as np

from engine.base.schema import Floats

_CONFIDENCE = 0.95


def too_close_to_call(first: Floats, second: Floats) -> bool:
    """A paired Diebold-Mariano test on two runs' losses, each seeds by blocks.

    It tests the figure that ranks them: the RMS error, averaged over the seeds.
    Errors of neighbouring rows are alike, so the rows are worth far fewer independent ones.
    The variance of the mean difference is therefore taken from its slowest cosine components
    (Lazarus, Lewis, Stock and Watson, 2018). The scatter between seeds is added to it.
    """
    from scipy.special import stdtrit

    first, second = _rms_by_block(first), _rms_by_block(second)
    difference = first.mean(axis=0) - second.mean(axis=0)
    count = len(difference)
    freedom = max(1, int(0.4 * count ** (2 / 3)))
    phases = np.pi * np.outer(np.arange(1, freedom + 1), np.arange(count) + 0.5) / count
    components = np.sqrt(2 / count) * np.cos(phases) @ difference
    variance = np.mean(components**2) / count
    variance += sum(
        run.mean(axis=1).var(ddof=1) / len(run) for run in (first, second) if len(run) > 1
    )
    margin = stdtrit(freedom, (1 + _CONFIDENCE) / 2) * np.sqrt(variance)
    return bool(abs(difference.mean()) <= margin)


def _rms_by_block(losses: Floats) -> Floats:
    """Terms whose mean is a seed's RMS error r, and whose scatter is that of r.

    The delta method: near r², the root of a loss L is (r + L / r) / 2.
    """
    rms = np.sqrt(losses.mean(axis=1, keepdims=True))
    return (rms + losses / np.where(rms > 0, rms, 1)) / 2
