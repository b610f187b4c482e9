from hypothesis import given
from hypothesis import strategies as some
from plants import study

from engine.analysis.setup import Setup
from engine.base.merging import merged
from engine.study.recipe import Range

LIMITS = some.dictionaries(some.sampled_from("abcd"), some.integers(0, 3))


def with_limits(highs):
    return study(limits=tuple(Range(tag=tag, high=high) for tag, high in highs.items()))


@given(LIMITS, LIMITS, LIMITS)
def test_each_tag_has_my_limit_if_i_changed_it_and_theirs_if_not(before, mine, theirs):
    both = merged(*map(with_limits, (before, mine, theirs))).recipe.limits
    for tag in "abcd":
        wanted = (theirs if mine.get(tag) == before.get(tag) else mine).get(tag)
        assert [one.high for one in both if one.tag == tag] == [wanted] * (wanted is not None)


def test_changes_to_other_settings_and_ends_are_both_kept():
    before = study(limits=(Range(tag="air", low=1, high=9),))
    mine = study(inputs=("load", "air"), sigma=True, limits=(Range(tag="air", high=9),))
    theirs = study(inputs=("air", "spray"), spikes=True, limits=(Range(tag="air", low=1, high=7),))
    assert merged(before, mine, theirs) == study(
        inputs=("air",), sigma=True, spikes=True, limits=(Range(tag="air", high=7),)
    )
    both = merged(Setup(), Setup(units={"nox": "ppm"}), Setup(aliases={"air": "FT-7"}))
    assert both == Setup(units={"nox": "ppm"}, aliases={"air": "FT-7"})
