import os
import signal
import ssl
from argparse import ArgumentParser, Namespace
from pathlib import Path

from streamlit.web import cli

from engine.base.errors import InputError
from engine.base.language import _
from stoker import ROOT
from stoker.commands.event_loop import use_selector_loop
from stoker.commands.folders import add_folders, settings_from


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1", help=_("Default: this machine only. 0.0.0.0: everyone."))
    add("--port", type=int, default=8501, help=_("Default: 8501."))
    add_folders(parser)
    add(
        "--name",
        action="append",
        dest="names",
        metavar="NAME",
        help=_("Another name that browsers use for this server, such as a proxy's. Repeatable."),
    )
    add("--certificate", type=Path, metavar="PEM", help=_("Serve HTTPS with this certificate."))
    add("--key", type=Path, metavar="PEM", help=_("The certificate's private key."))
    add("--workers", type=int, help=_("Training processes. Default: one per core, up to 8."))
    add("--scheduler", metavar="ADDRESS", help=_("Train on the Dask cluster with this scheduler."))
    add("--open", action="store_true", help=_("Open the dashboard in a browser."))


def run(arguments: Namespace) -> None:
    if not 0 < arguments.port < 2**16:
        raise InputError(_("--port must be from 1 to 65535."))
    arguments.names = arguments.names and " ".join(arguments.names)
    settings_from(arguments)
    options = {"address": arguments.host, "port": arguments.port, "headless": not arguments.open}
    if arguments.certificate or arguments.key:
        options |= _encryption(arguments.certificate, arguments.key or arguments.certificate)
    flags = [f"--server.{name}={value}" for name, value in options.items()]
    if os.name == "nt":
        use_selector_loop()
    # Uvicorn stops in order on Ctrl+C and then passes it on, which would cut the ending short.
    on_ctrl_c = signal.signal(signal.SIGINT, lambda *_details: None)
    try:
        cli.main(["run", str(ROOT / "app.py"), *flags])
    except OSError as error:
        raise InputError(
            _("Stoker cannot listen on “{host}”: {reason}.").format(
                host=arguments.host, reason=error.strerror
            )
        ) from error
    finally:
        signal.signal(signal.SIGINT, on_ctrl_c)


def _encryption(certificate: Path | None, key: Path) -> dict[str, object]:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate or "", key, "")
    except OSError as error:
        raise InputError(
            _(
                "--certificate and --key must be a matching pair of PEM files, with no "
                "passphrase. ({error})"
            ).format(error=error)
        ) from error
    return {"sslCertFile": certificate, "sslKeyFile": key}
