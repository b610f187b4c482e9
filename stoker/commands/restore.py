from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from engine.language import N_, _
from stoker.access.directory import KEY_FILE
from stoker.commands.folders import add_folders, settings_from
from store.audit import record
from store.backups import restore
from store.database import Database


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("backup", type=Path, metavar="BACKUP.duckdb")
    add_folders(parser)


def run(arguments: Namespace) -> None:
    settings = settings_from(arguments)
    if kept := restore(arguments.backup, settings.data_dir, settings.backups):
        print(_("The database that was there is kept as {file}").format(file=kept))
    # The backup does not know who has signed out since, so everyone signs in again.
    (settings.data_dir / KEY_FILE).unlink(missing_ok=True)
    database = Database(settings.data_dir, settings.backups)
    with closing(database), database.transaction() as cursor:
        record(cursor, "", N_("Restored a backup"), arguments.backup.name)
    print(_("Restored into {folder}").format(folder=settings.data_dir))
