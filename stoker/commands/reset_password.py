from argparse import ArgumentParser, Namespace

from engine.base.errors import InputError
from engine.base.language import _
from stoker.access.codes import issue_code
from stoker.commands.folders import add_folders, settings_from
from store.folder import NAME


def add_arguments(parser: ArgumentParser) -> None:
    add_folders(parser, backups=False)


def run(arguments: Namespace) -> None:
    folder = settings_from(arguments).data_dir
    try:
        (folder / NAME).stat()
        code = issue_code(folder)
    except OSError as error:
        raise InputError(
            _(
                "“{folder}” cannot be used: {reason}. Give the server's --data-dir, as the user "
                "that runs the server."
            ).format(folder=folder, reason=error.strerror)
        ) from error
    print(
        _(
            "On the sign-in page, follow “Lost the administrator's password?” and enter this "
            "code within a day: {code}"
        ).format(code=code)
    )
