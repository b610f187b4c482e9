"""Each sentence of the leaderboard must be true, whichever runs are there."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from plants import plant, train
from results import add, damaged, lose
from workspaces import start

from engine.training.plan import Plan
from stoker.studies import leaderboard
from stoker.studies.leaderboard import headline, ranking, verdicts
from store.jobs import JobState

PLANS = {
    **{name: Plan(method=name) for name in ("mean", "linear", "persistence", "bp", "elm")},
    "old_linear": Plan(method="linear", refit=False),
    "delays": Plan(method="linear", settings={"dynamics": True}),
}


@pytest.fixture(scope="module")
def trained():
    return {method: train(plant(), method=method) for method in ("mean", "linear", "elm", "fln")}


def board(workspace, trained, *methods):
    study_id = start(workspace)
    for method in methods:
        add(workspace, study_id, Plan(method=method), trained[method])
    return ranking(workspace, study_id)


@pytest.fixture(scope="module")
def pattern(workspace, trained):
    return board(workspace, trained, "mean")[0]


@pytest.fixture
def judge(workspace, pattern, monkeypatch):
    """Runs with these errors, which are the same in every row: any lead is proved."""

    def judge(**errors):
        runs = [
            replace(pattern, id=number, plan=PLANS[name], error=error)
            for number, (name, error) in enumerate(errors.items(), start=1)
        ]
        losses = {run.id: np.full((1, 16), run.error**2) for run in runs}
        monkeypatch.setattr(leaderboard, "load_losses", lambda _database, _ids: losses)
        runs.sort(key=lambda run: (run.error, -run.id))
        said = verdicts(workspace, runs)
        return headline(workspace, runs), [said[number] for number in sorted(said)]

    return judge


@pytest.mark.parametrize(
    ("errors", "sentence", "words"),
    [
        ({"mean": 1}, "Mean #1 is the only finished run.", ["The only run"]),
        (
            {"bp": 0.2, "elm": 0.3},
            "BP #1 leads, but there is no baseline to compare it with.",
            ["Best", "Behind the best"],
        ),
        (
            {"mean": 1, "bp": 0.2, "elm": 2},
            "BP #2 leads, with 80% less validation error than the mean. "
            "There is no linear baseline to compare it with.",
            ["Baseline", "Best", "Worse than the mean"],
        ),
        (
            {"old_linear": 0.5, "linear": 0.5, "delays": 0.5 + 1e-12, "bp": 0.499},
            "BP #4 leads, with under 1% less validation error than the linear model.",
            ["Baseline", "Baseline", "Same as linear", "Best"],
        ),
        (
            {"mean": 1, "linear": 0.5, "delays": 0.5},
            "No method beats the baseline Linear #2: Linear with delays #3 only equals it.",
            ["Baseline", "Best", "Same as linear"],
        ),
        (
            {"linear": 0.5, "delays": 0.001},
            "Linear with delays #2 leads, with over 99% less validation error than the linear "
            "model.",
            ["Baseline", "Best"],
        ),
        (
            {"mean": 1, "linear": 0.8, "persistence": 0.5, "bp": 0.45, "elm": 0.6},
            "BP #4 leads, with 10% less validation error than persistence.",
            ["Baseline", "Baseline", "Baseline", "Best", "Worse than persistence"],
        ),
        (
            {"mean": 1, "linear": 0.8, "persistence": 1.4, "bp": 1.2},
            "The baseline Linear #2 leads: no other method has beaten it yet.",
            ["Baseline", "Best", "Baseline", "Beats neither mean nor linear"],
        ),
    ],
)
def test_what_is_said(judge, errors, sentence, words):
    assert judge(**errors) == (sentence, words)


def test_no_mix_of_missing_tied_and_altered_baselines_gives_a_false_word(judge):
    names = ("mean", "linear", "persistence", "delays")
    for drawn in product((None, 0, 0.5, 1), repeat=len(names)):
        errors = {
            name: error for name, error in zip(names, drawn, strict=True) if error is not None
        }
        errors["bp"] = 0.5
        sentence, words = judge(**errors)
        baselines = {name: errors[name] for name in names[:3] if name in errors}
        for (name, error), word in zip(errors.items(), words, strict=True):
            named = [errors[one] for one in names[:3] if one in word]
            assert {
                "The": len(errors) == 1,
                "Best": error == min(errors.values()),
                "Baseline": name in baselines,
                "Same": named == [error],
                "Worse": named and error > max(named),
                "Beats": (named or len(baselines) == 2)
                and error >= max(named or baselines.values()),
                "Behind": min(errors.values()) < error < min(baselines.values(), default=9),
            }[word.split()[0]], (errors, word)
        if found := re.search(r"the baseline (\w+)", sentence, re.IGNORECASE):
            assert baselines[found[1].lower()] == min(errors.values()), sentence
        if found := re.search(r"error than (?:the )?(\w+)", sentence):
            assert min(errors.values()) < baselines[found[1]] == min(baselines.values()), sentence


def test_a_comparison_with_lost_jobs_does_not_pass_for_whole(workspace, trained):
    runs = board(workspace, trained, "mean", "elm")
    study_id = workspace.database.value("SELECT max(id) FROM studies")
    lose(workspace, study_id, "linear", JobState.CANCELLED)
    lose(workspace, study_id, "auto", JobState.FAILED, "No memory.")
    assert headline(workspace, runs).startswith(
        "The comparison is incomplete: Linear, Auto did not finish. So far: ELM #"
    )
    assert list(verdicts(workspace, runs).values()) == ["Best so far", "Baseline"]


@pytest.mark.parametrize(("rank", "untested"), [(0, True), (1, False), (2, True)])
def test_damaged_losses_cost_only_the_tests_that_need_them(workspace, trained, rank, untested):
    runs = board(workspace, trained, "mean", "linear", "elm", "fln")
    sound = list(verdicts(workspace, runs).values())
    with damaged(workspace, runs[rank].id, "losses"):
        words = list(verdicts(workspace, runs).values())
        assert words == ["Best", "No verdict: damaged file" if rank < 2 else sound[1], *sound[2:]]
        assert ("That lead cannot be tested" in headline(workspace, runs)) == untested
        [warning] = leaderboard.missing_evidence(workspace, runs)
    assert runs[rank].name in warning
