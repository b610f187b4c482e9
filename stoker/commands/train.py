from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from contextlib import ExitStack, closing
from pathlib import Path

from rich import progress as bars

from engine.base.language import _
from engine.model.doubts import model_doubts
from engine.model.model_file import dump_model
from engine.reading import read_table
from engine.study.preparation import prepare
from engine.study.prepared import Prepared
from engine.training.plan import AUTO, LINEAR, MEAN, Plan, baselines_of
from engine.training.run import Run
from engine.training.trial import Trial, run_trial
from stoker.commands.arguments import add_files, add_lab_delay, add_options, read_options
from stoker.commands.output import print_json, print_table, remarks, results
from stoker.files import check_destination, load_all, save
from stoker.reports.delays import delay_sentence, find_delays
from stoker.reports.summaries import (
    candidates_table,
    doubt_sentences,
    kept_sentence,
    removal_counts,
    score_table,
    table_sentence,
)
from stoker.reports.targets import about_targets
from stoker.training.backends import PRELOAD, on_pool
from stoker.training.options import (
    RECIPE,
    SPLIT,
    STUDY,
    define_plan,
    define_study,
    lab_delay_remarks,
    method_options,
)
from stoker.training.progress import Progress
from stoker.training.run import processes_for, refit_remarks, train
from stoker.workers.pool import Pool


def add_arguments(parser: ArgumentParser) -> None:
    add_files(parser)
    _add_study_arguments(parser)
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="MODEL.stoker", help=_("The model to write."))
    add("--method", default=AUTO, help=_("Default: %(default)s. See “stoker methods”."))
    add("--repeats", type=int, default=1, metavar="R", help=_("Seeds to try; the best is kept."))
    add("--seed", type=int, default=0, metavar="S", help=_("The first seed. Default: 0."))
    add("--jobs", type=int, metavar="J", help=_("Processes to use. Default: one per core."))
    add(
        "--refit",
        action=BooleanOptionalAction,
        default=True,
        help=_("After scoring, train again with the test rows too. Default: on."),
    )
    add("--json", action="store_true", help=_("Print the scores as JSON."))
    title = _("settings of the method (“stoker methods METHOD” lists those that apply)")
    add_options(parser, title, method_options())


def _add_study_arguments(parser: ArgumentParser) -> None:
    def add_list(name: str, metavar: str, text: str, required: bool = False) -> None:
        parser.add_argument(
            name, action="append", default=[], metavar=metavar, help=text, required=required
        )

    add_list("--target", "TAG", _("What to predict; repeat it for several."), required=True)
    add_list("--exclude", "TAG", _("Do not use this tag as an input."))
    add_list("--include", "TAG", _("Use this tag although Stoker would leave it out."))
    add_list("--limit", "TAG=LOW:HIGH", _("Other values are faults. Either end may be blank."))
    add_list(
        "--bound", "TAG=LOW:HIGH", _("No prediction of this target passes these. “TAG=:” for none.")
    )
    add_list(
        "--running",
        "TAG=LOW:HIGH",
        _("Use only rows in this range, or with TAG=STATE:STATE these states. “always” for all."),
    )
    parser.add_argument(
        "--order",
        choices=("time", "shuffled"),
        default="time",
        help=_("Say shuffled only if the rows are independent samples."),
    )
    add_list("--delay", "TAG=DEAD:RESPONSE", _("Set an input's dead and response times, in rows."))
    add_lab_delay(parser, _("Default: what is typical of the history's result times."))
    add_options(parser, _("split and forecast"), SPLIT | STUDY)
    add_options(parser, _("cleaning (default: as proposed)"), RECIPE)


def run(arguments: Namespace) -> None:
    check_destination(arguments.out, (".stoker",), arguments.files)
    plan = define_plan(vars(arguments), remarks.print)
    columns = ("{task.description}", bars.BarColumn(), bars.TaskProgressColumn())
    display = bars.Progress(*columns, bars.TimeRemainingColumn(), console=remarks)
    bar = display.add_task(plan.title, total=1)
    progress = Progress(plan.fits, lambda share: display.update(bar, completed=share))
    with ExitStack() as stack:
        # The pool is started first, so that its workers load while the files are read.
        if (processes := processes_for(plan, arguments.jobs)) > 1:
            pool = stack.enter_context(closing(Pool(processes, PRELOAD)))
            stack.enter_context(on_pool(pool, progress))
        table = read_table(load_all(arguments.files), read_options(arguments))
        remarks.print(table_sentence(table), *table.notes, sep="\n")
        prepared = prepare(table, define_study(table, vars(arguments), remarks.print))
        for finding in about_targets(prepared):
            remarks.print(f"{finding.title}. {finding.advice}")
        for remark in lab_delay_remarks(prepared.cleaner):
            remarks.print(remark)
        with display:
            result = train(table, [path.name for path in arguments.files], prepared, plan, progress)
    save(arguments.out, dump_model(result.model))
    baselines = {
        one.method: run_trial(prepared, one, 0, lambda *_news: None)
        for one in baselines_of(prepared.study)
    }
    (_print_document if arguments.json else _print_report)(prepared, plan, result, baselines)
    for remark in (*doubt_sentences(result.model), *refit_remarks(plan, result.model)):
        remarks.print(remark)
    remarks.print(_("Wrote {file}.").format(file=arguments.out))


def _print_report(prepared: Prepared, plan: Plan, run: Run, baselines: dict[str, Trial]) -> None:
    results.print(kept_sentence(prepared))
    print_table(removal_counts(prepared))
    for index, target in enumerate(prepared.cleaner.targets):
        results.print(f"{target.label}: {run.model.provenance.method}")
        print_table(score_table(run.model, index))
        if run.best.fit.trace.candidates:
            print_table(candidates_table(run.model, run.best.fit.trace, index))
        if run.model.calibrated.estimator.remembers and run.best.error < baselines[MEAN].error:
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
            _("The saved model is refitted with the test rows. The scores are from before that.")
        )
    if not plan.is_baseline:
        mean, linear = (
            run.best.error / (baselines[name].error or 1e-300) for name in (MEAN, LINEAR)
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
            "doubts": [doubt.reason for doubt in model_doubts(run.model)],
            "refitted": run.model.provenance.refitted,
            "seeds": [{"seed": one.seed, "scores": scores(one)} for one in run.trials],
            "baselines": {name: scores(one) for name, one in baselines.items()},
        }
    )
