import pytest
from plants import plant, train
from workspaces import start

from engine.training.plan import Plan
from stoker.studies import leaderboard
from stoker.studies.leaderboard import MOST_LISTED, shortlist, standings, verdicts
from store.jobs import add_job
from store.runs import add_run, load_losses, ranked_runs


@pytest.fixture(scope="module")
def runs(workspace):
    study_id, elm = start(workspace), train(plant(), method="elm")
    made = [(Plan(method=method), train(plant(), method=method)) for method in ("mean", "linear")]
    made += [(Plan(method="elm", seed=seed), elm) for seed in range(MOST_LISTED + 10)]
    for plan, run in made:
        with workspace.database.transaction() as cursor:
            job = add_job(cursor, study_id, plan)
        add_run(workspace.database, job.id, run)
    return ranked_runs(workspace.database, study_id)


def test_a_shortlist_has_the_best_the_baselines_and_the_linked_run(runs):
    assert [run.plan.method for run in runs[-2:]] == ["linear", "mean"]
    assert shortlist(runs) == [*runs[:MOST_LISTED], *runs[-2:]]
    assert shortlist(runs, 2, linked=str(runs[35].id)) == [*runs[:2], runs[35], *runs[-2:]]


def test_a_shortlist_is_judged_as_in_the_whole_list_from_its_own_losses(
    workspace, runs, monkeypatch
):
    whole, loaded, few = verdicts(workspace, runs), [], shortlist(runs, 3)

    def spy(database, run_ids):
        loaded.extend(run_ids)
        return load_losses(database, run_ids)

    monkeypatch.setattr(leaderboard, "load_losses", spy)
    board = standings(workspace, 1, few, "nox")
    assert board["verdict"].to_dict() == {run.id: whole[run.id] for run in few}
    assert loaded == [run.id for run in few]
    assert board["validation_rmse"].is_monotonic_increasing
