// The controls under the points: the tools that edit them, and the morph.
import { classOf } from "../model/presets.js";
import { CLASSES, colourOf } from "./classes.js";
import { box, button } from "./elements.js";
import { richElement } from "./rich_text.js";

const MORPH_MS = 1200;

/** There are always two classes to add to, and any other that the data have. */
function canAdd(label, { points, heldOut }) {
  const isMember = (point) => classOf(point) === label;
  return label < 2 || heldOut.some(isMember) || points.some(isMember);
}

function addButton(app, controls, plot, label) {
  const choose = () => {
    plot.tool = label;
    app.redraw();
  };
  const node = button(`+${CLASSES[label].glyph}`, choose);
  node.style.color = colourOf(label);
  const describe = () => `Add ${app.state.class_names?.[label] ?? `class ${label + 1}`}`;
  controls.watch(describe, (text) => {
    node.title = text;
    node.ariaLabel = text;
  });
  const isPressed = () => plot.tool === label;
  controls.watch(isPressed, (pressed) => node.setAttribute("aria-pressed", pressed));
  return controls.shownIf((scene) => canAdd(label, scene), node);
}

export function toolControls(app, controls, plot) {
  // A tool whose button is hidden must not stay in use.
  controls.follow((scene) => {
    const hasLostItsClass = typeof plot.tool === "number" && !canAdd(plot.tool, scene);
    if (hasLostItsClass || app.state.tour !== null) plot.tool = "move";
  });
  const choose = (tool) => {
    plot.tool = tool;
    app.redraw();
  };
  const editing = controls.switches("Tool", { move: "Move", delete: "Delete" }, { read: () => plot.tool, choose });
  const adding = box("switches", ...CLASSES.map((_, label) => addButton(app, controls, plot, label)));
  return box("row spread tools", editing, adding);
}

function playMorph(app) {
  const from = app.state.morph;
  const to = from < 0.5 ? 1 : 0;
  const duration = matchMedia("(prefers-reduced-motion)").matches ? 0 : MORPH_MS;
  const end = performance.now() + duration;
  const gesture = Symbol("morph");
  let lastShown = app.state;

  function advance() {
    if (app.state !== lastShown) return; // the reader has done something else, such as Undo
    const share = 1 - Math.max(end - performance.now(), 0) / MORPH_MS;
    const eased = Math.sin((share * Math.PI) / 2) ** 2;
    app.edit({ morph: from + (to - from) * eased }, { gesture });
    lastShown = app.state;
    if (share < 1) requestAnimationFrame(advance);
  }
  advance();
}

export function morphControls(app, controls) {
  const slider = controls.range("Morph", 0.02, {
    read: () => app.state.morph,
    move: (morph, gesture) => app.edit({ morph }, { gesture }),
  });
  const play = button("▶\ufe0e Morph", () => playMorph(app), { class: "primary" });
  return box("row morph", play, richElement("span", "[Before|Morph]"), slider, richElement("span", "[After|Morph]"));
}
