"""What Streamlit does by itself in the browser, and has no setting for."""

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

_SCRIPT = """<script>
if (!window.stokerAdjusted) {
  window.stokerAdjusted = true;

  // Once a sign-in has ended, the server answers 401, and a reload leads to the sign-in page.
  new PerformanceObserver((seen) => {
    if (seen.getEntries().some((entry) => entry.responseStatus === 401)) location.reload();
  }).observe({ type: "resource" });

  // A double click on a button is one click: by the second, something else may lie under the
  // pointer. And a button waits while a field shows a value that the browser has refused.
  const buttons = ".stButton, .stFormSubmitButton, .stDownloadButton, .stPopover";
  let onButton = false, clickedAt = null;
  addEventListener("click", (event) => {
    if (event.detail <= 1) onButton = Boolean(event.target.closest(buttons));
    const refused = [...document.querySelectorAll(".stNumberInput [aria-invalid=true]")]
      .find((field) => field.checkVisibility());
    if (onButton && (event.detail > 1 || refused)) {
      event.stopPropagation();
      event.preventDefault();
      refused?.focus();
    }
    clickedAt = new URL(location);
  }, true);

  // Back leads to the page before, as it was left. Streamlit would stop at each change of query.
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) => {
    const leaving = new URL(url, location).pathname !== location.pathname;
    if (!leaving || clickedAt?.pathname !== location.pathname) {
      return history.replaceState(state, title, url);
    }
    history.replaceState(state, title, clickedAt);
    push(state, title, url);
  };
}
</script>"""


def adjust_streamlit() -> None:
    st.html(_STYLE % {"button": _("Upload"), "hint": _("or drop files here, up to 200 MB each")})
    with st.sidebar:
        st.html(_SCRIPT, unsafe_allow_javascript=True)
        _redraw_on_reconnection()


@st.fragment(run_every="1d")
def _redraw_on_reconnection() -> None:
    """Only a page with a timer is drawn again when its server is back. Others have dead buttons."""
