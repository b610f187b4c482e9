"""The order in which a tab's moves reach Streamlit, with its page runs under the test's control."""

import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.runtime.app_session import AppSession

from stoker.web.session import OrderlySession


class Tab(OrderlySession):
    def __del__(self):
        """It has nothing to shut down."""


@pytest.fixture
def tab(monkeypatch):
    def begin(self):
        self.id, self._scriptrunner, self.taken = "tab", None, []
        self._client_state = ClientState(page_script_hash="clean")

    def run(self, move):
        self._scriptrunner = object()
        self.taken.append(move.rerun_script)

    def reach(self, page, query="", ended=True):
        self._client_state = ClientState(page_script_hash=page, query_string=query)
        self._scriptrunner = None if ended else self._scriptrunner

    monkeypatch.setattr(AppSession, "__init__", begin)
    monkeypatch.setattr(AppSession, "handle_backmsg", run)
    monkeypatch.setattr(AppSession, "_handle_scriptrunner_event_on_event_loop", reach)
    session = Tab()
    session.reach = session._handle_scriptrunner_event_on_event_loop
    return session


def send(tab, value=0, button=None, page="clean", **state):
    move = BackMsg(rerun_script=ClientState(page_script_hash=page, **state))
    move.rerun_script.widget_states.widgets.add(id="$$ID-0-limit", int_value=value)
    if button:
        move.rerun_script.widget_states.widgets.add(id=f"$$ID-0-{button}", trigger_value=True)
    tab.handle_backmsg(move)


def values(tab):
    return [move.widget_states.widgets[0].int_value for move in tab.taken]


def test_moves_wait_their_turn_and_only_needless_ones_are_left_out(tab):
    for value, button in ((1, None), (2, None), (3, "save"), (4, None)):
        send(tab, value, button)
    send(tab, 5, is_auto_rerun=True)
    send(tab, 6, page="train")
    assert values(tab) == [1]
    tab.reach("clean", "study=2")
    assert (tab.pressed, tab.taken[-1].query_string) == ({"save"}, "study=2")
    for _run in range(2):
        tab.reach("clean", "study=2")
    assert values(tab) == [1, 3, 4, 6]


@pytest.mark.parametrize("back", [True, False])
def test_a_page_that_was_left_is_opened_again_only_on_purpose(tab, back):
    send(tab, 1, "next")
    send(tab, 2, "next")
    tab.reach("train", ended=False)
    send(tab, 3, is_history_navigation=back)
    tab.reach("train")
    assert values(tab) == [1, 3]
