// Explains a term beside the word that was pressed.
import { clamp } from "../model/algebra.js";
import { TERMS } from "../words/terms.js";
import { element } from "./elements.js";
import { richElement } from "./rich_text.js";

const GAP = 8; // in pixels, to the word and to the window's edge

function placeBeside(card, word) {
  const rightmost = document.documentElement.clientWidth - card.offsetWidth - GAP;
  const fitsBelow = word.bottom + card.offsetHeight + 2 * GAP < window.innerHeight;
  const top = fitsBelow ? word.bottom + GAP : word.top - card.offsetHeight - GAP;
  card.style.left = `${window.scrollX + clamp(word.left, GAP, rightmost)}px`;
  card.style.top = `${window.scrollY + Math.max(top, GAP)}px`;
}

/** Serves every term within `root`. The browser closes the card at Escape, or at a press elsewhere. */
export function explainTerms(root) {
  const card = element("div", { class: "explanation", popover: "auto", role: "tooltip", "aria-live": "polite" });
  root.append(card);

  function explain(word) {
    const place = word.getBoundingClientRect();
    const { term } = word.dataset;
    card.replaceChildren(richElement("b", term), richElement("p", TERMS[term]));
    card.togglePopover(true);
    placeBeside(card, place);
  }

  root.addEventListener("click", (event) => {
    const word = event.target.closest(".term");
    if (word) explain(word);
  });
  root.addEventListener("keydown", (event) => {
    const isPress = event.key === "Enter" || event.key === " ";
    if (!isPress || !event.target.matches(".term")) return;
    event.preventDefault();
    explain(event.target);
  });
}
