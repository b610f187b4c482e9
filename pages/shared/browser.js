// What Stoker changes in Streamlit's own page. It runs once in each tab.

// Once a sign-in has ended, the server answers 401, and a reload leads to the sign-in page.
new PerformanceObserver((seen, observer) => {
  if (seen.getEntries().some((entry) => entry.responseStatus === 401)) {
    observer.disconnect();  // More refusals follow, and each reload would break off the last.
    location.reload();
  }
}).observe({ type: "resource" });

const buttons = "button[data-testid^=stBaseButton], [data-testid=stPopoverButton]";
const exits = `${buttons}, [role=tab], [data-testid=stSidebarNavLink], .stButtonGroup button`;
const swallow = (event) => { event.stopPropagation(); event.preventDefault(); };
let typing = false, onButton = false, clickedAt = null;

// A field sends its value a moment after it is left. So a click that leaves a field is held back,
// and repeated once the value has gone.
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
  } else if (onButton && refused && !exit.matches("[data-testid$=tertiary]")) {
    // It would act on the field's last good value. Discarding, which is tertiary, is harmless.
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

// Streamlit's own words have no translation. Each entry of `stokerWords` is a pattern and ours.
const places = "[data-testid=stFileUploaderDropzone], [role=listbox], [role=tooltip]";
const originals = new WeakMap();
window.stokerTranslate = () => {
  for (const place of document.querySelectorAll(places)) {
    const texts = document.createTreeWalker(place, NodeFilter.SHOW_TEXT);
    for (let text; (text = texts.nextNode()); ) {
      const [original, ours] = originals.get(text) ?? [];
      const theirs = text.data === ours ? original : text.data;
      const found = window.stokerWords.find(([pattern]) => new RegExp(pattern).test(theirs));
      if (found && text.data !== found[1]) {
        originals.set(text, [theirs, found[1]]);
        text.data = found[1];
      }
    }
  }
};
new MutationObserver(window.stokerTranslate)
  .observe(document.body, { childList: true, subtree: true });
