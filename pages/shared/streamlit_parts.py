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

  const buttons = "button[data-testid^=stBaseButton], [data-testid=stPopoverButton]";
  const exits = `${buttons}, [role=tab], [data-testid=stSidebarNavLink]`;
  const swallow = (event) => { event.stopPropagation(); event.preventDefault(); };
  let typing = false, onButton = false, clickedAt = null;

  // What was typed is sent from a timer, which a quick click would overtake.
  addEventListener("pointerdown", (event) => {
    typing = document.activeElement.matches("input") && event.target.closest(exits) !== null;
    if (typing) {
      event.stopPropagation();
      document.activeElement.blur();
    }
  }, true);

  addEventListener("click", (event) => {
    const exit = event.target.closest(exits);
    if (event.detail <= 1) onButton = event.target.closest(buttons) !== null;
    const refused = [...document.querySelectorAll(".stNumberInput [aria-invalid=true]")]
      .find((field) => field.checkVisibility());
    if (onButton && event.detail > 1) {  // By a second click, something else may lie there.
      swallow(event);
    } else if (onButton && refused) {  // The button would act on the field's last good value.
      swallow(event);
      refused.focus();
    } else if (exit && typing) {
      swallow(event);
      setTimeout(() => exit.click());
    }
    typing = false;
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
