from argparse import ArgumentParser, Namespace
from contextlib import closing, suppress
from pathlib import Path

from engine.base.errors import InputError
from engine.base.language import N_, _
from stoker.access.directory import KEY_FILE
from stoker.commands.folders import add_folders, settings_from
from stoker.server.damage import remedies, what_is_lost
from stoker.server.settings import Settings
from store.accounts import Account, Token, list_accounts, list_tokens, replace_accounts
from store.audit import Event, all_events, merge_events, record
from store.backups import restore
from store.damage import losses
from store.database import Database
from store.folder import NAME


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("backup", type=Path, metavar="BACKUP.zip")
    add_folders(parser)


def run(arguments: Namespace) -> None:
    settings = settings_from(arguments)
    accounts, tokens, events = _outliving(settings)
    if kept := restore(arguments.backup, settings.data_dir, settings.backup_dir):
        print(_("What was there is kept as {file}").format(file=kept))
    # The backup does not know who has signed out since, so everyone signs in again.
    (settings.data_dir / KEY_FILE).unlink(missing_ok=True)
    with closing(Database(settings.data_dir, settings.backup_dir)) as database:
        with database.transaction() as transaction:
            if accounts:
                replace_accounts(transaction, accounts, tokens)
            merge_events(transaction, events)
            record(transaction, "", N_("Restored a backup"), arguments.backup.name)
        if accounts:
            print(_("Accounts and API tokens stay as they were before the restore."))
        elif names := [one.name for one in list_accounts(database)] + [
            one.name for one in list_tokens(database)
        ]:
            print(_("These accounts and API tokens are the backup's: {}").format(", ".join(names)))
        database.check_files()
        if lost := losses(database):
            partly = _("Only part of it could be restored into {folder}.")
            what = what_is_lost(lost, len(lost))
            raise InputError(f"{partly.format(folder=settings.data_dir)} {what} {remedies()}")
    print(_("Restored into {folder}").format(folder=settings.data_dir))


def _outliving(settings: Settings) -> tuple[list[Account], list[Token], list[Event]]:
    """Kept where they can be read, so that nobody who was removed comes back, and no deed hides."""
    if (settings.data_dir / NAME).exists():
        with (
            suppress(InputError),
            closing(Database(settings.data_dir, settings.backup_dir)) as present,
        ):
            return list_accounts(present), list_tokens(present), all_events(present)
    return [], [], []
