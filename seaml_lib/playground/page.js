// The playground as a page of its own, which keeps its state in the address.
import { App } from "./app.js";
import { mount } from "./drawing/layout.js";
import { furtherReading, tourOffer } from "./drawing/page_extras.js";
import { listenForFiles } from "./drawing/table_dialog.js";
import { listenForUndo } from "./drawing/toolbar.js";
import { fromAddress, toAddress } from "./state/address.js";
import { DEFAULTS, isSame, ownSettings, picked, withValid } from "./state/settings.js";

const LACKS_POINTS = "This link was made with someone’s own points, and does not carry them. You see a preset.";
const ON_DISK = "On another computer, put its part from # on after the address of a copy of this file.";
const ON_THE_WEB = "It opens this page as it is now.";

const linkTo = (state, start, options) => location.href.split("#")[0] + toAddress(state, start, options);

// Addresses get shared, and browsers upload their lists of visited pages. So a user's own points stay out of the
// address. They are kept with the tab's history, where a reload finds them.
function keepInTab(state, start) {
  const own = ownSettings(state);
  const isSavedInPage = own.every((name) => isSame(state[name], start[name]));
  const unlinked = isSavedInPage ? null : picked(state, own);
  // The tour gets an entry of its own in the history, so that Back finds the reader's work even after a reload.
  const entersTour = state.tour !== null && fromAddress(location.hash, start).state.tour === null;
  if (entersTour) history.pushState(unlinked, "", linkTo(state, start));
  else history.replaceState(unlinked, "", linkTo(state, start));
}

function readFromTab(start) {
  const linked = fromAddress(location.hash, start);
  const { state } = withValid(linked.state, Object.entries(history.state ?? {}));
  if (linked.lacksOwnPoints && ownSettings(state).length === 0) return { state, notice: LACKS_POINTS };
  return { state, notice: linked.complaint ?? "" };
}

/** Fills `parent` with the playground. `settings` are those that the page was saved with. */
export function openPage(parent, settings) {
  const start = withValid(DEFAULTS, Object.entries(settings)).state;
  const host = {
    start,
    keep: (state) => keepInTab(state, start),
    linkTo: (state, options) => linkTo(state, start, options),
    linkAdvice: location.protocol === "file:" ? ON_DISK : ON_THE_WEB,
  };
  const first = readFromTab(start);
  const app = new App(host, first.state);
  const { root, tableDialog } = mount(app, parent);

  const isInSlides = window.top !== window;
  if (!isInSlides && isSame(first.state, DEFAULTS)) root.prepend(tourOffer(app));
  root.append(furtherReading(app));
  listenForUndo(app, document);
  listenForFiles(tableDialog, document);
  window.addEventListener("hashchange", () => {
    const { state, notice } = readFromTab(start);
    app.open(state, notice);
  });
  app.tell(first.notice);
}
