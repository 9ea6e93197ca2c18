// What the page has and the widget has not: the offer of the tour, things to try, and the list of terms.
import { fromAddress } from "../state/address.js";
import { DEFAULTS } from "../state/settings.js";
import { THINGS_TO_TRY } from "../words/remarks.js";
import { TERMS } from "../words/terms.js";
import { box, button, element } from "./elements.js";
import { rich, richElement } from "./rich_text.js";
import { startTour } from "./tour_card.js";

const OFFER = "New here? Eight short steps show how a distance is learned. They assume nothing.";

export function tourOffer(app) {
  const accept = button("Take the tour", () => startTour(app), { class: "primary" });
  const decline = button("No thanks", () => offer.remove());
  const offer = box("row offer", element("p", {}, OFFER), accept, decline);
  app.onRedraw(() => {
    if (app.state.tour !== null) offer.remove();
  });
  return offer;
}

function thingToTry(app, { title, tip, address }) {
  function onclick(event) {
    event.preventDefault();
    // It starts from the defaults, whatever the page was saved with.
    app.open(fromAddress(address, DEFAULTS).state, `${title} ${tip}`);
    window.scrollTo(0, 0);
  }
  return element("li", {}, element("a", { href: address, onclick }, title), ...rich(` ${tip}`));
}

function listOfTerms() {
  const entries = Object.entries(TERMS).flatMap(([term, meaning]) => [
    richElement("dt", term),
    richElement("dd", meaning),
  ]);
  return element("details", {}, element("summary", {}, "All the terms"), element("dl", {}, ...entries));
}

export function furtherReading(app) {
  const things = element("ul", {}, ...THINGS_TO_TRY.map((thing) => thingToTry(app, thing)));
  return element("article", {}, element("h2", {}, "Things to try"), things, listOfTerms());
}
