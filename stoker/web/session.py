"""A browser tab's moves, taken one at a time and each to its end.

Left alone, Streamlit abandons a page run when the next move comes. Leaving a field and pressing a
button are two moves, so what was typed, or what was pressed, would be lost.
"""

from collections import deque
from typing import Any
from weakref import WeakValueDictionary

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state.common import user_key_from_element_id

_sessions: WeakValueDictionary[str, "OrderlySession"] = WeakValueDictionary()


def this_session() -> "OrderlySession":
    context = get_script_run_ctx()
    assert context
    return _sessions[context.session_id]


class OrderlySession(AppSession):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        self._waiting: deque[BackMsg] = deque()
        self._taken = ClientState()
        self._downloads: dict[str, str] = {}
        self.pressed: set[str | None] = set()
        """The keys of the buttons that this move pressed, even if the page no longer has them."""
        self.inherited: set[str | None] = set()
        """In the first move after a restart: the keys of the widgets that the tab has filled."""
        super().__init__(*arguments, **options)
        _sessions[self.id] = self

    def handle_backmsg(self, msg: BackMsg) -> None:
        if not (msg.HasField("rerun_script") or _is_download(msg)):
            super().handle_backmsg(msg)
        elif not (self._scriptrunner and msg.rerun_script.is_auto_rerun):  # It will tick again.
            if self._waiting and _replaces(msg.rerun_script, self._waiting[-1].rerun_script):
                self._waiting.pop()
            self._waiting.append(msg)
            self._go_on()

    def _go_on(self) -> None:
        while self._waiting and not self._scriptrunner:
            move = self._waiting.popleft()
            if _is_download(move):
                wanted = move.backend_operation_request.deferred_file
                if wanted.file_id not in self._downloads:  # The last move took its button away.
                    continue
                wanted.file_id = self._downloads[wanted.file_id]
            else:
                self._take(move.rerun_script)
            super().handle_backmsg(move)

    def _take(self, move: ClientState) -> None:
        widgets = {user_key_from_element_id(one.id): one for one in move.widget_states.widgets}
        self.pressed = {key for key, widget in widgets.items() if widget.trigger_value}
        self.inherited = set() if self._taken.ByteSize() else set(widgets)
        self._taken = move
        if not move.fragment_id:
            self._downloads.clear()

    def _handle_scriptrunner_event_on_event_loop(self, *arguments: Any, **options: Any) -> None:
        page = self._client_state.page_script_hash
        super()._handle_scriptrunner_event_on_event_loop(*arguments, **options)
        now = self._client_state
        if page == self._taken.page_script_hash != now.page_script_hash:
            for move in self._made_meanwhile():  # The run has left the page that they are about.
                self._waiting.remove(move)
        if not self._scriptrunner:
            if now.page_script_hash == self._taken.page_script_hash:
                for move in self._made_meanwhile():  # Or they would undo the run's new address.
                    move.rerun_script.query_string = now.query_string
            self._go_on()

    def _made_meanwhile(self) -> list[BackMsg]:
        """The waiting moves that come from the same address as the one last taken."""
        return [
            move
            for move in self._waiting
            if move.HasField("rerun_script")
            and not move.rerun_script.is_history_navigation
            and _address(move.rerun_script) == _address(self._taken)
        ]

    def _enqueue_forward_msg(self, msg: ForwardMsg) -> None:
        """A download goes by its button, so that a click gets the file of the newest run."""
        if (button := msg.delta.new_element.download_button).deferred_file_id:
            self._downloads[button.id], button.deferred_file_id = button.deferred_file_id, button.id
        super()._enqueue_forward_msg(msg)


def _is_download(move: BackMsg) -> bool:
    return move.backend_operation_request.HasField("deferred_file")


def _address(state: ClientState) -> tuple[str, str]:
    return state.page_script_hash, state.query_string


def _replaces(later: ClientState, earlier: ClientState) -> bool:
    """Each move holds all the page's values. So a waiting one is needless once a newer one has
    come from the same page, unless it pressed a button that the newer one did not.
    """
    old, new = ({widget.id for widget in one.widget_states.widgets} for one in (earlier, later))
    same_place = (_address(later), later.fragment_id) == (_address(earlier), earlier.fragment_id)
    return bool(old) and old <= new and same_place
