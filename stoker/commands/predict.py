from argparse import ArgumentParser, Namespace
from pathlib import Path

from engine.analysis.figures import Answer
from engine.base.language import _
from engine.base.options import seconds_in
from engine.model.model_file import load_model
from engine.model.prediction import predict
from engine.reading import read_shift
from engine.reading.context import blaming, quoted
from stoker.commands.arguments import add_files, add_lab_delay, read_options
from stoker.commands.output import remarks
from stoker.files import check_destination, load, load_all, save
from stoker.reports.shift_summaries import trust_statement
from stoker.training.options import lab_delay_remarks
from stoker.workbooks.result import result_csv, result_workbook


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL.stoker")
    add_files(parser)
    add_lab_delay(parser, _("Default: as the model was trained."))
    parser.add_argument(
        "--out", type=Path, required=True, metavar="RESULT", help=_("An .xlsx or .csv file.")
    )


def run(arguments: Namespace) -> None:
    out: Path = arguments.out
    check_destination(out, (".xlsx", ".csv"), arguments.files)
    model = load_model(load(arguments.model)).with_lab_delay(seconds_in(arguments.lab_delay))
    sources = load_all(arguments.files)
    shift = read_shift(sources, model.reading, read_options(arguments))
    with blaming(quoted(source.name for source in sources)):
        prediction = predict(model, shift)
    remarks.print(*shift.notes, *lab_delay_remarks(model.cleaner), sep="\n")
    if out.suffix.lower() == ".csv":
        save(out, result_csv(prediction))
    else:
        with remarks.status(_("Writing the workbook")):
            answer = Answer(arguments.model.stem, prediction)
            save(out, result_workbook([answer], [source.name for source in sources]))
    remarks.print(trust_statement(prediction)[1], _("Wrote {file}.").format(file=out), sep="\n")
