"""What Streamlit draws by itself and has no setting for."""

import streamlit as st

from engine.base.language import _

_STYLE = """<style>
/* A table's own CSV would let Excel run a name like =1+1. Stoker's workbooks do not. */
button[aria-label="Download as CSV"] { display: none; }
[data-testid="stFileUploaderDropzone"] button p,
[data-testid="stFileUploaderDropzoneInstructions"] span { font-size: 0; }
[data-testid="stFileUploaderDropzone"] button p::after { content: "%(button)s"; font-size: 1rem; }
[data-testid="stFileUploaderDropzoneInstructions"] span::after {
  content: "%(hint)s"; font-size: 0.875rem;
}
</style>"""


def adjust_streamlit() -> None:
    """Translate the uploader, and hide the CSV download of tables."""
    st.html(_STYLE % {"button": _("Upload"), "hint": _("or drop files here, up to 200 MB each")})
