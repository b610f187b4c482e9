import io
import os
from functools import partial

import openpyxl
import pytest
from plants import as_csv, plant, study
from workspaces import PASSWORD, put_in_service, staff, upload

from engine.analysis.setup import Setup
from engine.base.errors import InputError
from engine.base.language import language
from engine.training.plan import make_plan
from stoker.access.codes import is_code, issue_code
from stoker.access.people import NotAllowedError, Role
from stoker.administration import accounts, storage
from stoker.administration.audit import audit_trail, audit_workbook
from stoker.sample import start_sample
from stoker.sensors import versions as sensors
from stoker.sensors.retraining import retrain
from stoker.sensors.shift_log import save_shift_hours
from stoker.server.backups import Schedule
from stoker.studies import records as studies
from store.accounts import list_accounts
from store.database import ChangedError


@pytest.fixture(scope="module")
def people(workspace):
    return staff(workspace)


def cookies_of(workspace, name):
    directory = workspace.directory
    return {directory.cookie_name: directory.cookie_for(directory.sign_in(name, PASSWORD, "here"))}


def test_each_use_case_checks_the_role_itself(workspace, people):
    sensor, record = put_in_service(workspace, "NOx", plant()), workspace.library.study(1)
    account = workspace.directory.named("administrator")
    accounts.create_token(workspace, people["administrator"], "Screen")
    [token], backup = (
        workspace.directory.tokens.values(),
        workspace.backups.make(people["administrator"]).path,
    )

    def of(use_case, *arguments):
        return lambda person: use_case(workspace, person, *arguments)

    for_engineers = [
        of(start_sample),
        of(studies.start_study, [as_csv(plant())], plant(), study()),
        of(studies.start_study_on, 1, study()),
        of(studies.revise_study, record, study(sigma=True)),
        of(storage.delete, storage.studies(workspace)[0]),
        of(sensors.roll_back, sensor, sensor.version),
        of(sensors.retire, sensor),
        of(sensors.save_setup, sensor, Setup()),
        of(save_shift_hours, [0, 8, 16], [1]),
        of(retrain, sensor),
        partial(sensors.promote_run, workspace, 1, name="Other", why=""),
        partial(workspace.jobs.submit, study_id=1, plans=[make_plan("bp")]),
        partial(workspace.jobs.cancel, job_id=1),
    ]
    for_administrators = [
        of(accounts.create_account, "Another", Role.ADMINISTRATOR, PASSWORD),
        of(accounts.change_account, account, Role.OPERATOR, PASSWORD),
        of(accounts.remove_account, account),
        of(accounts.create_token, "Another"),
        of(accounts.revoke_token, token),
        of(audit_trail, 10, ""),
        workspace.backups.make,
        partial(workspace.backups.reschedule, seen=Schedule(), schedule=Schedule()),
        partial(workspace.backups.hand_out, name=backup.name),
        partial(workspace.backups.delete, name=backup.name),
    ]
    for name, denied in (
        ("operator", for_engineers + for_administrators),
        ("engineer", for_administrators),
    ):
        for use_case in denied:
            with pytest.raises(NotAllowedError):
                use_case(people[name])


def test_a_change_to_an_account_holds_at_once(workspace, people):
    directory, chief = workspace.directory, people["administrator"]
    accounts.create_account(workspace, chief, "Deputy", Role.ADMINISTRATOR, PASSWORD)
    cookies = cookies_of(workspace, "deputy")
    token = accounts.create_token(workspace, directory.visitor(cookies), "Deputy's script")
    accounts.change_account(workspace, chief, directory.named("Deputy"), Role.OPERATOR, "")
    assert directory.visitor(cookies).role == directory.program(token).role == Role.OPERATOR
    accounts.remove_account(workspace, chief, directory.named("Deputy"))
    accounts.create_account(workspace, chief, "Deputy", Role.OPERATOR, PASSWORD)
    assert (directory.visitor(cookies), directory.program(token)) == (None, None)


def test_the_last_administrator_stays_and_accounts_are_checked(workspace, people):
    chief, account = people["administrator"], workspace.directory.named("administrator")
    before, engineer = list_accounts(workspace.database), workspace.directory.named("engineer")
    for use_case, arguments, words in [
        (accounts.remove_account, [account], "must be an administrator"),
        (accounts.change_account, [account, Role.ENGINEER, "another secret"], "must be an admin"),
        (accounts.change_account, [engineer, Role.OPERATOR, "short"], "at least 8"),
        (accounts.create_account, ["ENGINEER ", Role.OPERATOR, PASSWORD], "already"),
        (accounts.create_account, [" ", Role.OPERATOR, PASSWORD], "Give a name"),
        (accounts.create_account, ["Brief", Role.OPERATOR, "short"], "at least 8"),
    ]:
        with pytest.raises(InputError, match=words):
            use_case(workspace, chief, *arguments)
    assert workspace.directory.visitor(cookies_of(workspace, "administrator")) == chief
    assert list_accounts(workspace.database) == before


def test_an_account_that_has_changed_meanwhile_is_neither_changed_nor_removed(workspace, people):
    directory, chief = workspace.directory, people["administrator"]
    accounts.create_account(workspace, chief, "Contested", Role.OPERATOR, PASSWORD)
    seen = directory.named("Contested")
    accounts.change_account(workspace, chief, seen, Role.ENGINEER, "another secret")
    with pytest.raises(ChangedError):
        accounts.change_account(workspace, chief, seen, Role.OPERATOR, "a third secret")
    with pytest.raises(ChangedError):
        accounts.remove_account(workspace, chief, seen)
    assert directory.sign_in("Contested", "another secret", "here").role == Role.ENGINEER


def test_the_audit_trail_translates_roles_and_no_names(workspace, people):
    chief, name = people["administrator"], "operator · engineer"
    accounts.create_account(workspace, chief, name, Role.OPERATOR, PASSWORD)
    accounts.change_account(workspace, chief, workspace.directory.named(name), Role.ENGINEER, "")
    accounts.remove_account(workspace, chief, workspace.directory.named(name))
    before = language.set("zh")
    trail, none = (audit_trail(workspace, chief, 3, words) for words in ("", "no such words"))
    language.reset(before)
    assert list(trail.iloc[:, -1]) == [name, f"{name} · 工程师", f"{name} · 运行人员"]
    assert none.empty


def test_a_code_lasts_a_day(tmp_path):
    code = issue_code(tmp_path)
    assert is_code(tmp_path, f" {code.replace('-', ' ').lower()}") and not is_code(tmp_path, "")
    os.utime(tmp_path / "one-time-code", (0, 0))
    assert not is_code(tmp_path, code)


def test_the_audit_trail_says_who_did_what_and_keeps_names_as_text(workspace, people):
    sensor = put_in_service(workspace, "=1+1", plant(seed=3))
    upload(workspace, plant(seed=4))
    sensors.retire(workspace, people["engineer"], sensor)
    [item] = [one for one in storage.sensors(workspace) if one.id == sensor.id]
    storage.delete(workspace, people["administrator"], item)
    content = audit_workbook(workspace, people["administrator"], "=1+1")
    _header, *rows = openpyxl.load_workbook(io.BytesIO(content)).active.rows
    assert [(row[1].value, row[2].value) for row in rows] == [
        ("administrator", "Deleted a sensor"),
        ("engineer", "Took a sensor out of service"),
        ("Day operator", "Uploaded a shift"),
        ("Day engineer", "Put a model in service"),
    ]
    assert {row[3].data_type for row in rows} == {"s"}
