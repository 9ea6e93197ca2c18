// Our own sentences as nodes. A user's text never passes through here.
//
//   [term] or [words|term]   a term of words/terms.js, which is explained when pressed
//   D_max, D^{1/2}           a subscript and a superscript
//   blue, orange             in the colour of the marks that they name
import { element } from "./elements.js";

const MARKED = /(\[[^\]]+\]|\^\{[^}]+\}|\b[DNS]_\w+|\bblue\b|\borange\b)/;
const COLOURS = { blue: "similar", orange: "dissimilar" };

/** A real button would not flow with its sentence. */
function termButton(mark) {
  const [words, term = words] = mark.slice(1, -1).split("|");
  const attributes = { class: "term", role: "button", tabindex: 0, "aria-label": `${words} (explain)` };
  return element("span", { ...attributes, "data-term": term }, ...rich(words));
}

function nodesOfMark(mark) {
  if (mark.startsWith("[")) return [termButton(mark)];
  if (mark.startsWith("^")) return [element("sup", {}, ...rich(mark.slice(2, -1)))];
  if (mark in COLOURS) return [element("b", { class: COLOURS[mark] }, mark)];
  const [letter, index] = mark.split("_");
  return [letter, element("sub", {}, index)];
}

export function rich(text) {
  // Splitting on a group leaves plain text at the even places, and the marks between.
  return text.split(MARKED).flatMap((part, place) => (place % 2 === 0 ? [part] : nodesOfMark(part)));
}

export const richElement = (tag, text, attributes = {}) => element(tag, attributes, ...rich(text));
