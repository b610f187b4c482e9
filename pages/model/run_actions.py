"""The rarer things to do with a run."""

from collections.abc import Mapping
from functools import partial

from engine.base.language import _
from engine.training.plan import Plan
from pages.shared.actions import act, act_if_confirmed
from pages.shared.downloads import offer
from pages.shared.links import go_to
from pages.shared.visit import visitor
from stoker.administration.storage import RUN, Item, delete
from stoker.studies.leaderboard import is_damaged, run_file
from stoker.studies.records import StudyRecord
from stoker.web.lifespan import workspace


def show_run_actions(record: StudyRecord, plans: Mapping[int, Plan], run_id: int) -> None:
    name = f"{record.study.targets[0]} {run_id}.stoker"
    offer(_("Model file"), partial(run_file, workspace(), run_id), name)
    refit = plans[run_id].model_copy(update={"refit": True})
    why = _("Train it once more with the test rows too, so that it knows the newest period.")

    def submit() -> None:
        workspace().jobs.submit(visitor(), record.id, [refit])
        go_to("leaderboard", study=record.id)

    def remove() -> None:
        delete(workspace(), visitor(), Item(RUN, run_id, f"{plans[run_id].title} #{run_id}"))
        go_to("leaderboard", study=record.id)

    if refit not in plans.values():
        act(_("Refit with the test rows"), submit, ("refit", run_id), help=why)
    if not plans[run_id].is_baseline or is_damaged(workspace(), run_id):
        loss = _("Its scores and its model go. A sensor's earlier versions keep theirs.")
        act_if_confirmed(_("Delete this run"), loss, remove, ("delete run", run_id))
