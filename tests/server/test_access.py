import re
import ssl
import subprocess
import sys

import httpx
import pytest
import trustme
from plants import plant
from servers import Server
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect
from workspaces import PASSWORD, opened, put_in_service, staff

from stoker import ROOT
from stoker.administration.accounts import create_token

CODE = r"code[^:]*: (\S+)"
GUARDED = [
    ("GET", "/"),
    ("GET", "/leaderboard?study=1"),
    ("GET", "/_stcore/health"),
    ("GET", "/_stcore/metrics"),
    ("GET", "/media/0123.xlsx"),
    ("PUT", "/_stcore/upload_file/a/b"),
    ("GET", "/backups/x.zip"),
    ("POST", "/account"),
    ("GET", "/sign-in/%2e%2e/predict"),
    ("GET", "/api/sensors"),
    ("GET", "/api/health/"),
    ("POST", "/api/sensors/NOx/predict"),
]


class PlainStreamlit(Server):
    def _command(self, python, _actor, options):
        return [
            python,
            "-m",
            "streamlit",
            "run",
            ROOT / "app.py",
            f"--server.port={self.port}",
            *options,
        ]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """With accounts, and started as `streamlit run app.py`."""
    folder = tmp_path_factory.mktemp("shared")
    with opened(folder / "data", workers=1) as workspace:
        put_in_service(workspace, "NOx", plant())
        token = create_token(workspace, staff(workspace)["administrator"], "Historian")
    with PlainStreamlit(folder) as server:
        server.token = token
        yield server


def sign_in(server, name, password=PASSWORD, **options):
    answer = server.http.post("/sign-in", data={"name": name, "password": password}, **options)
    server.http.cookies.clear()
    return answer


def cookie_of(answer):
    return {"Cookie": answer.headers["set-cookie"].partition(";")[0]}


def socket_to(server, headers):
    address = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    return connect(address, additional_headers=headers, proxy=None)


@pytest.mark.parametrize(("method", "path"), GUARDED)
def test_a_stranger_gets_nothing(server, method, path):
    assert server.http.request(method, path).status_code == 401


def test_a_deep_link_leads_through_sign_in_and_back(server):
    asked = server.http.get("/shifts?sensor=1", headers={"Accept": "text/html"})
    there = asked.headers["location"]
    assert "Password" in server.http.get(there).text
    answer = sign_in(server, " OPERATOR ", params=httpx.URL(there).params)
    assert answer.headers["location"] == "/shifts?sensor=1"
    assert "HttpOnly" in answer.headers["set-cookie"]
    assert server.http.get("/shifts", headers=cookie_of(answer)).status_code == 200


@pytest.mark.parametrize(
    "wanted", ["//elsewhere.example", "/\\elsewhere.example", "http://e.example"]
)
def test_sign_in_never_leads_to_another_site(server, wanted):
    assert sign_in(server, "operator", params={"next": wanted}).headers["location"] == "/"


def test_the_api_takes_a_token_and_nothing_else(server):
    def status(headers):
        row = {"load": 450, "air": 4, "spray": 20}
        return server.http.post("/api/sensors/NOx/predict", json=[row], headers=headers).status_code

    token = {"Authorization": f"Bearer {server.token}"}
    assert status(token) == 200
    assert status({"Authorization": f"Bearer {server.token[:-1]}"}) == 401
    assert status(cookie_of(sign_in(server, "operator"))) == 401
    assert server.http.get("/", headers=token).status_code == 401


def test_a_cookie_cannot_be_altered(server):
    name, _equals, value = cookie_of(sign_in(server, "operator"))["Cookie"].partition("=")
    forged = f"{name}={value[:3]}{'A' if value[3] != 'A' else 'B'}{value[4:]}"
    assert server.http.get("/", headers={"Cookie": forged}).status_code == 401


def test_signing_out_ends_the_cookie_and_its_open_socket(server):
    with pytest.raises(InvalidStatus):
        socket_to(server, {})
    cookie, other = (cookie_of(sign_in(server, "engineer")) for _ in range(2))
    with socket_to(server, cookie) as socket:
        server.http.post("/sign-out", headers=cookie)
        socket.send(b"")
        with pytest.raises(ConnectionClosed):
            socket.recv(30)
    assert [server.http.get("/", headers=one).status_code for one in (cookie, other)] == [401, 200]


def test_foreign_hosts_and_origins_are_refused(server):
    cookie = cookie_of(sign_in(server, "operator"))
    for name, value, status in [
        ("Host", f"localhost:{server.port}", 200),
        ("Origin", server.address, 200),
        ("Host", "elsewhere.example", 400),
        ("Host", "[", 400),
        ("Origin", "http://elsewhere.example", 403),
        ("Origin", "http://127.0.0.1:1", 403),
        ("Origin", "null", 403),
    ]:
        assert server.http.get("/", headers=cookie | {name: value}).status_code == status
    with pytest.raises(InvalidStatus):
        socket_to(server, cookie | {"Origin": "http://elsewhere.example"})


def test_guessing_is_throttled_without_locking_out_others(server):
    elsewhere = {"X-Forwarded-For": "192.0.2.7"}
    guesses = [sign_in(server, "engineer", "wrong", headers=elsewhere) for _ in range(6)]
    assert [guess.status_code for guess in guesses] == [400] * 5 + [429]
    assert sign_in(server, "engineer", headers=elsewhere).status_code == 429
    assert sign_in(server, "engineer").status_code == 303


def test_a_name_stays_text_on_the_sign_in_page(server):
    assert "<script>" not in sign_in(server, '"><script>x</script>').text


def test_only_an_administrator_downloads_a_backup(server):
    [backup] = server.wait_until(lambda: list(server.data.glob("backups/*.zip")))
    refused, given = (
        server.http.get(f"/backups/{backup.name}", headers=cookie_of(sign_in(server, name)))
        for name in ("engineer", "administrator")
    )
    assert (refused.status_code, given.content) == (403, backup.read_bytes())


def test_an_oversized_request_is_refused_unread(server):
    assert sign_in(server, "x" * 100_000).status_code == 413
    headers = {"Authorization": f"Bearer {server.token}", "Content-Type": "application/json"}
    endless = (b" " * 2**20 for _ in range(8))
    answer = server.http.post("/api/sensors/NOx/predict", content=endless, headers=headers)
    assert answer.status_code == 413 and "5 MB" in answer.json()["error"]


def test_a_lost_password_is_reset_while_the_server_runs(server):
    before = cookie_of(sign_in(server, "administrator"))
    command = [sys.executable, "-m", "stoker", "reset-password", "--data-dir", server.data]
    code = re.search(CODE, subprocess.check_output(command, text=True))[1]
    form = {"code": code.lower(), "name": "Administrator", "password": PASSWORD, "again": PASSWORD}
    assert [server.http.post("/sign-in/code", data=form).status_code for _ in range(2)] == [
        303,
        400,
    ]
    server.http.cookies.clear()
    assert server.http.get("/", headers=before).status_code == 401


def test_on_a_network_the_first_administrator_needs_the_printed_code(tmp_path):
    authority, trust = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trust)
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "certificate.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "key.pem")
    options = ("--host", "0.0.0.0", "--certificate", "certificate.pem", "--key", "key.pem")
    with Server(tmp_path, *options, "--name", "Stoker.example", verify=trust) as server:
        assert server.http.get("/api/sensors").status_code == 401
        assert server.http.get("/api/health", headers={"Host": "stoker.example"}).is_success
        form = {"code": "AAAA", "name": "First", "password": PASSWORD, "again": PASSWORD}
        assert server.http.post("/sign-in", data=form).status_code == 400
        answer = server.http.post("/sign-in", data=form | {"code": server.says(CODE)[1]})
        assert "Secure" in answer.headers["set-cookie"]
        assert server.http.get("/").status_code == 200


def test_on_loopback_it_opens_at_once_but_not_through_a_proxy_or_a_foreign_name(tmp_path):
    with Server(tmp_path) as server:
        statuses = [
            server.http.get("/api/sensors", headers=headers).status_code
            for headers in ({}, {"X-Forwarded-For": "192.0.2.7"}, {"Host": "elsewhere.example"})
        ]
        assert statuses == [200, 403, 400]
        assert "code" not in server.log
