"""Signing in and out, as plain HTML: a Streamlit page needs its socket, and cannot set a cookie."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from jinja2 import Environment, FileSystemLoader
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from engine.base.errors import InputError
from engine.base.language import LANGUAGES, _, language
from stoker.access.directory import SESSION_LIFE
from stoker.access.passwords import SHORTEST, ThrottledError
from stoker.administration.accounts import change_own_password, redeem_code
from stoker.web.bodies import body_of
from stoker.web.lifespan import workspace
from store.accounts import Account

SIGN_IN, CODE, ACCOUNT, SIGN_OUT = "/sign-in", "/sign-in/code", "/account", "/sign-out"
_MOST_BYTES = 8192
_TEMPLATES = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)
_OWN_PATH = re.compile(r"/(?!/)[^\s\\]*")

Typed = Mapping[str, str]


class Field(NamedTuple):
    name: str
    label: str
    autocomplete: str


@dataclass(frozen=True)
class Form:
    title: str
    help: str
    fields: tuple[Field, ...]
    button: str
    act: Callable[[Typed, str], Account]
    """From what was typed, and at which address, to the account that is now signed in."""
    link: tuple[str, str] | None = None
    sign_out: str = ""


def _sign_in(request: Request) -> Form | Response:
    directory = workspace().directory
    if directory.open:
        return RedirectResponse("/", 303)
    if not directory.accounts:
        return _code(request)
    return Form(
        _("Sign in"),
        "",
        (
            Field("name", _("User name"), "username"),
            Field("password", _("Password"), "current-password"),
        ),
        _("Sign in"),
        lambda typed, address: directory.sign_in(typed["name"], typed["password"], address),
        (_("Lost the administrator's password?"), CODE),
    )


def _code(_request: Request) -> Form:
    def redeem(typed: Typed, address: str) -> Account:
        return redeem_code(workspace(), typed["code"], typed["name"], _new_password(typed), address)

    fields = (
        Field("code", _("One-time code"), "off"),
        Field("name", _("User name"), "username"),
        *_new_password_fields(),
    )
    if not workspace().directory.accounts:
        hint = _("Enter the code that the server printed when it started, and choose a name.")
        return Form(_("Create the first administrator"), hint, fields, _("Create"), redeem)
    hint = _(
        "On the server, run “stoker reset-password” (or “python start.py reset-password”), with "
        "the server's --data-dir if it has one. Enter the code that it prints."
    )
    return Form(_("Reset a password"), hint, fields, _("Save"), redeem, (_("Sign in"), SIGN_IN))


def _account(request: Request) -> Form | Response:
    person, directory = request.state.person, workspace().directory
    if not (account := directory.accounts.get(person.account_id)):
        return RedirectResponse("/", 303)

    def change(typed: Typed, address: str) -> Account:
        directory.sign_in(account.name, typed["old"], address)
        change_own_password(workspace(), account, _new_password(typed))
        return directory.accounts[account.id]

    return Form(
        f"{person.name} · {person.role.label}",
        _("A new password signs you out everywhere else."),
        (Field("old", _("Present password"), "current-password"), *_new_password_fields()),
        _("Change password"),
        change,
        (_("Back to Stoker"), "/"),
        _("Sign out"),
    )


def _new_password_fields() -> tuple[Field, ...]:
    label = _("New password, of {} characters or more").format(SHORTEST)
    return Field("password", label, "new-password"), Field("again", _("Again"), "new-password")


def _new_password(typed: Typed) -> str:
    if typed["password"] != typed["again"]:
        raise InputError(_("The two passwords differ."))
    return typed["password"]


def _serve(make: Callable[[Request], Form | Response]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        _speak(request)
        if isinstance(form := make(request), Response):
            return form
        if request.method != "POST":
            return _page(request, form, {}, None)
        sent = dict(parse_qsl((await body_of(request, _MOST_BYTES)).decode("latin-1")))
        typed = {field.name: sent.get(field.name, "") for field in form.fields}
        try:
            address = request.client.host if request.client else ""
            return _enter(request, await run_in_threadpool(form.act, typed, address))
        except InputError as error:
            return _page(request, form, typed, error)

    return endpoint


def _speak(request: Request) -> None:
    wishes = (
        request.query_params.get("lang"),
        request.headers.get("accept-language", "")[:2],
        "en",
    )
    language.set(next(wish for wish in wishes if wish in LANGUAGES))


def _page(request: Request, form: Form, typed: Typed, error: InputError | None) -> Response:
    others = {
        name: "?" + urlencode({**request.query_params, "lang": code})
        for code, name in LANGUAGES.items()
        if code != language.get()
    }
    page = _TEMPLATES.get_template("form.html").render(
        form=form, typed=typed, error=error, language=language.get(), others=others
    )
    status = 429 if isinstance(error, ThrottledError) else 400 if error else 200
    return HTMLResponse(page, status, {"Cache-Control": "no-store"})


def _enter(request: Request, account: Account) -> Response:
    wanted = request.query_params.get("next", "")
    wanted = wanted if _OWN_PATH.fullmatch(wanted) else "/"
    if "lang" in request.query_params:
        wanted += f"{'&' if '?' in wanted else '?'}lang={language.get()}"
    response = RedirectResponse(wanted, 303)
    response.set_cookie(
        workspace().directory.cookie_name,
        workspace().directory.cookie_for(account),
        max_age=int(SESSION_LIFE.total_seconds()),
        secure=request.scope["scheme"] == "https",
        httponly=True,
    )
    return response


def _sign_out(request: Request) -> Response:
    response = RedirectResponse(SIGN_IN, 303)
    response.delete_cookie(workspace().directory.cookie_name)
    workspace().directory.sign_out(request.cookies)
    return response


ROUTES = [
    Route(SIGN_IN, _serve(_sign_in), methods=["GET", "POST"]),
    Route(CODE, _serve(_code), methods=["GET", "POST"]),
    Route(ACCOUNT, _serve(_account), methods=["GET", "POST"]),
    Route(SIGN_OUT, _sign_out, methods=["POST"]),
]
