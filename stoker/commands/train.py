from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from joblib import cpu_count
from rich import progress as bars

from engine.base.errors import InputError
from engine.base.language import _
from engine.base.options import Option, options_of
from engine.model.model_file import dump_model
from engine.optimisers.searches import SEARCHES
from engine.reading import read_table
from engine.study.preparation import Prepared, check_trainable, prepare
from engine.training.catalogue import METHODS, configure, settings_of
from engine.training.run import Run, Task, make_run
from engine.training.trial import Plan, Trial, run_trial
from stoker.commands.arguments import add_files, add_options, flag, given, read_options
from stoker.commands.output import print_json, print_table, remarks, results
from stoker.commands.study import add_study_arguments, define_study
from stoker.files import check_destination, load_all, save
from stoker.reports.delays import delay_sentence, find_delays
from stoker.reports.summaries import candidates_table, removal_counts, score_table, table_sentence
from stoker.training.plans import AUTO, LINEAR, MEAN, baselines_of, check_fits, make_plan
from stoker.training.progress import Progress, attempt_here, attempt_in
from stoker.workers.pool import Pool

_Attempter = Callable[[Plan, Progress, list[Task]], list[Trial]]
_PAIRINGS = (*METHODS, *(f"{search}-bp" for search in SEARCHES))


def method_options() -> dict[str, Option]:
    return {
        name: one for method in _PAIRINGS for name, one in options_of(settings_of(method)).items()
    }


def add_arguments(parser: ArgumentParser) -> None:
    add_files(parser)
    add_study_arguments(parser)
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="MODEL.stoker", help=_("The model to write."))
    add("--method", default=AUTO, help=_("Default: %(default)s. See “stoker methods”."))
    add("--repeats", type=int, default=1, metavar="R", help=_("Seeds to try; the best is kept."))
    add("--seed", type=int, default=0, metavar="S", help=_("The first seed. Default: 0."))
    add("--jobs", type=int, metavar="J", help=_("Processes to use. Default: one per core."))
    add(
        "--refit",
        action=BooleanOptionalAction,
        help=_("After scoring, train again with the test rows too. Default: only for auto."),
    )
    add("--json", action="store_true", help=_("Print the scores as JSON."))
    title = _("settings of the method (“stoker methods METHOD” lists those that apply)")
    add_options(parser, title, method_options())


def run(arguments: Namespace) -> None:
    check_destination(arguments.out, (".stoker",), arguments.files)
    if arguments.jobs is not None and arguments.jobs < 1:
        raise InputError(_("--jobs must be at least 1."))
    plan = _plan(arguments)
    if (workers := min(arguments.jobs or cpu_count(), plan.fits)) == 1:
        _train(arguments, plan, attempt_here)  # A pool would only add its start-up time.
        return
    # Started first, so that its workers load while the files are read.
    with closing(Pool(workers, preload="stoker.training.progress")) as pool:
        _train(arguments, plan, partial(attempt_in, pool))


def _train(arguments: Namespace, plan: Plan, attempt_tasks: _Attempter) -> None:
    table = read_table(load_all(arguments.files), read_options(arguments))
    remarks.print(table_sentence(table), *table.notes, sep="\n")
    prepared = prepare(table, define_study(table, arguments))
    check_trainable(prepared)
    check_fits(plan, prepared.study)
    if prepared.study.delays and plan.method != AUTO and not plan.settings.get("dynamics"):
        remarks.print(_("--delay has no effect on this method without --dynamics."))

    attempt_all = partial(_attempt_all, plan, attempt_tasks)
    result = make_run(table, [path.name for path in arguments.files], prepared, plan, attempt_all)
    save(arguments.out, dump_model(result.model))
    baselines = {
        one.method: run_trial(prepared, one, 0, lambda *_news: None)
        for one in baselines_of(prepared.study)
    }
    (_print_document if arguments.json else _print_report)(prepared, plan, result, baselines)
    if plan.refit and not result.model.provenance.refitted:
        remarks.print(
            _(
                "The saved model is not refitted: learning from the test rows made it much worse "
                "on all the others. Look for a stop or a faulty reading among the last rows."
            )
        )
    remarks.print(_("Wrote {file}.").format(file=arguments.out))


def _plan(arguments: Namespace) -> Plan:
    """Settings of other methods are checked and passed over, so one script can run any method."""
    settings, known = given(arguments, method_options()), settings_of(arguments.method)
    for name in [name for name in settings if name not in known]:
        owner = next(method for method in _PAIRINGS if name in settings_of(method))
        configure(owner, {name: settings.pop(name)})
        remarks.print(
            _("{option} is ignored: it is for methods such as “{owner}”, not for “{name}”.").format(
                option=flag(name), owner=owner, name=arguments.method
            )
        )
    refit = arguments.method.lower() == AUTO if arguments.refit is None else arguments.refit
    return make_plan(arguments.method, settings, arguments.repeats, arguments.seed, refit)


def _attempt_all(plan: Plan, attempt_tasks: _Attempter, tasks: list[Task]) -> list[Trial]:
    columns = ("{task.description}", bars.BarColumn(), bars.TaskProgressColumn())
    with bars.Progress(*columns, bars.TimeRemainingColumn(), console=remarks) as display:
        bar = display.add_task(plan.title, total=1)
        progress = Progress(lambda share: display.update(bar, completed=share))
        return attempt_tasks(plan, progress, tasks)


def _print_report(prepared: Prepared, plan: Plan, run: Run, baselines: dict[str, Trial]) -> None:
    print_table(removal_counts(prepared))
    for index, target in enumerate(prepared.cleaner.targets):
        results.print(f"{target.label}: {run.model.provenance.method}")
        print_table(score_table(run.model, index))
        if run.best.fit.trace.candidates:
            print_table(candidates_table(run.model, run.best.fit.trace, index))
        if run.model.calibrated.estimator.remembers:
            for delay in find_delays(prepared, index):
                results.print(delay_sentence(target.name, delay, prepared.cleaner.step))
        coverage = run.model.provenance.coverage[index]
        results.print(
            _("{share:.0%} of the test rows are inside their 90% interval.").format(share=coverage)
        )
    if stop := run.best.fit.trace.stop:
        results.print(_(stop))
    if run.model.provenance.refitted:
        results.print(
            _("The saved model is refitted on all rows. The scores are from before that.")
        )
    if plan.settings or plan.method not in baselines:
        mean, linear = (
            run.best.error / (baselines[one.method].error or 1e-300) for one in (MEAN, LINEAR)
        )
        results.print(
            _(
                "Its validation error is {linear:.0%} of the linear model's and {mean:.0%} of the "
                "mean's."
            ).format(linear=linear, mean=mean),
            _("It beats neither baseline.") if min(mean, linear) >= 1 else "",
        )


def _print_document(prepared: Prepared, plan: Plan, run: Run, baselines: dict[str, Trial]) -> None:
    def scores(one: Trial) -> dict[str, dict[str, object]]:
        by_target: dict[str, dict[str, object]] = {}
        for score in one.scores:
            by_target.setdefault(score.target, {})[score.part.key] = score.metrics.model_dump()
        return by_target

    print_json(
        {
            "method": plan.method,
            "settings": run.model.provenance.settings,
            "inputs": [tag.name for tag in prepared.cleaner.inputs],
            "seed": run.best.seed,
            "hidden": run.best.fit.trace.hidden,
            "stop": run.best.fit.trace.stop,
            "seconds": sum(one.seconds for one in run.trials),
            "scores": scores(run.best),
            "coverage": dict(
                zip(prepared.study.targets, run.model.provenance.coverage, strict=True)
            ),
            "refitted": run.model.provenance.refitted,
            "seeds": [{"seed": one.seed, "scores": scores(one)} for one in run.trials],
            "baselines": {name: scores(one) for name, one in baselines.items()},
        }
    )
