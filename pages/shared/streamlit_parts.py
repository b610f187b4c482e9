"""What Streamlit does by itself in the browser, and has no setting for."""

import json
from pathlib import Path

import streamlit as st

from engine.base.language import _

_STYLE = """<style>
/* A table's own CSV would let Excel run a name like =1+1. Stoker's workbooks do not. */
button[aria-label="Download as CSV"] { display: none; }
/* Nobody needs to press Enter. */
[data-testid="InputInstructions"] { display: none; }
</style>"""
_SCRIPT = Path(__file__).with_name("browser.js").read_text(encoding="utf-8")


def adjust_streamlit() -> None:
    words = {
        "^Upload$": _("Upload"),
        r"^\d+MB per file": _("or drop files here, up to 200 MB each"),
        "^Drag and drop (a file|files) here$": _("Drop it here"),
        "^Add files$": _("Add files"),
        "files are not allowed.$": _("Stoker does not read this kind of file."),
        r"^File must be [\d.]+MB or smaller": _("The file is larger than 200 MB."),
        "^No results$": _("Nothing matches"),
        "^Select all$": _("Select all"),
        r"^Select \d+ matches$": _("Select all that match"),
    }
    script = (
        f"window.stokerWords = {json.dumps(list(words.items()))};"
        f"if (!window.stokerTranslate) {{\n{_SCRIPT}}} stokerTranslate();"
    )
    st.html(_STYLE)
    with st.sidebar:
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
        _redraw_on_reconnection()


@st.fragment(run_every="1d")
def _redraw_on_reconnection() -> None:
    """Only a page with a timer is drawn again when its server is back. Others have dead buttons."""
