from argparse import ArgumentParser, Namespace
from contextlib import closing, suppress
from pathlib import Path

from engine.base.errors import InputError
from engine.base.language import N_, _
from stoker.access.directory import KEY_FILE
from stoker.commands.folders import add_folders, settings_from
from stoker.server.settings import Settings
from store.accounts import Account, Token, list_accounts, list_tokens, replace_accounts
from store.audit import record
from store.backups import restore
from store.database import Database
from store.folder import NAME


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("backup", type=Path, metavar="BACKUP.zip")
    add_folders(parser)


def run(arguments: Namespace) -> None:
    settings = settings_from(arguments)
    accounts, tokens = _present_access(settings)
    if kept := restore(arguments.backup, settings.data_dir, settings.backup_dir):
        print(_("What was there is kept as {file}").format(file=kept))
    # The backup does not know who has signed out since, so everyone signs in again.
    (settings.data_dir / KEY_FILE).unlink(missing_ok=True)
    with closing(Database(settings.data_dir, settings.backup_dir)) as database:
        with database.transaction() as transaction:
            if accounts:
                replace_accounts(transaction, accounts, tokens)
            record(transaction, "", N_("Restored a backup"), arguments.backup.name)
        print(_("Restored into {folder}").format(folder=settings.data_dir))
        if accounts:
            print(_("Accounts and API tokens stay as they were before the restore."))
        elif names := [one.name for one in list_accounts(database)] + [
            one.name for one in list_tokens(database)
        ]:
            print(_("These accounts and API tokens are the backup's: {}").format(", ".join(names)))


def _present_access(settings: Settings) -> tuple[list[Account], list[Token]]:
    """It outlives a restore where it can, so that nobody who has been removed comes back."""
    if (settings.data_dir / NAME).exists():
        with (
            suppress(InputError),
            closing(Database(settings.data_dir, settings.backup_dir)) as present,
        ):
            return list_accounts(present), list_tokens(present)
    return [], []
