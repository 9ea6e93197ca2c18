// A picture: SVG in pixel units, described afresh each time, which the pointer and the keyboard can act on.
import { range } from "../model/algebra.js";
import { element } from "./controls.js";

// Each class has a shape as well as a colour, and the colours read on both a light and a dark ground.
export const CLASSES = [
  { colour: [117, 96, 214], glyph: "●", corners: 10, turn: 0, size: 1 },
  { colour: [221, 98, 124], glyph: "■", corners: 4, turn: 0.5, size: 1.25 },
  { colour: [38, 166, 145], glyph: "◆", corners: 4, turn: 0, size: 1.3 },
  { colour: [186, 160, 36], glyph: "▼", corners: 3, turn: 0, size: 1.45 },
  { colour: [70, 150, 220], glyph: "▲", corners: 3, turn: 0.5, size: 1.45 },
  { colour: [140, 140, 140], glyph: "⬟", corners: 5, turn: 0.5, size: 1.15 },
];
export const colourOf = (label) => `rgb(${CLASSES[label].colour})`;

/** A shape is only a description. Its children are shapes or text. */
export const shape = (tag, attributes, ...children) => ({ tag, attributes, children });

const svgElement = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
const outlineOf = (part) => (part?.tag ? `${part.tag} ${Object.keys(part.attributes)}` : JSON.stringify(part));

// Makes a node match its shape. Touching only what differs spares the browser most of its parsing and layout.
function update(node, { attributes, children }, old = { attributes: {}, children: [] }) {
  for (const name in attributes)
    if (attributes[name] !== old.attributes[name]) node.setAttribute(name, attributes[name]);
  const nodes = [...node.childNodes];
  children.forEach((child, k) => {
    if (outlineOf(child) !== outlineOf(old.children[k])) {
      const fresh = child.tag ? update(svgElement(child.tag), child) : child;
      if (nodes[k]) nodes[k].replaceWith(fresh);
      else node.append(fresh);
    } else if (child.tag) update(nodes[k], child, old.children[k]);
  });
  for (const spare of nodes.slice(children.length)) spare.remove();
  return node;
}

const pixel = ([x, y]) => `${Math.round(10 * x) / 10},${Math.round(10 * y) / 10}`;
export const line = (name, places) => shape("path", { class: name, d: `M${places.map(pixel).join("L")}` });
export const segment = (name, from, to) => line(name, [from, to]);
export const ring = (name, [cx, cy], r) => shape("circle", { class: name, cx, cy, r });
export const caption = (name, [x, y], text) => shape("text", { class: name, x, y }, text);

/** Many marks of one class's shape as a single path, which is what keeps a redraw quick. */
export function marks(attributes, places, label, radius) {
  const { corners, turn, size } = CLASSES[label];
  const corner = (k) => [Math.sin, Math.cos].map((wave) => size * radius * wave((2 * Math.PI * (k + turn)) / corners));
  const sides = range(corners - 1).map((k) => corner(k + 1).map((value, i) => (value - corner(k)[i]).toFixed(2)));
  const outline = `m${pixel(corner(0))}l${sides.join(" ")}z`;
  return shape("path", { ...attributes, d: places.map((place) => `M${pixel(place)}${outline}`).join("") });
}

/** Held-out points faintly, and training points over them. */
export function cloud({ points, heldOut }, place) {
  const layer = (name, rows, radius) =>
    CLASSES.map((_, label) =>
      marks({ class: name, fill: colourOf(label) }, rows.filter((row) => row[2] === label).map(place), label, radius),
    );
  return [...layer("held-out", heldOut, 1.6), ...layer("training", points, 4.2)];
}

/** The index of the place nearest to `at`, or -1 if none is within reach. */
export function nearest(places, at, reach) {
  const distances = places.map(([x, y]) => Math.hypot(x - at[0], y - at[1]));
  const least = Math.min(...distances);
  return least <= reach ? distances.indexOf(least) : -1;
}

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * `press(at, reach)` returns a function that follows the drag, if it took hold of something. `hover(at, reach)`
 * returns the cursor, and `key(event)` whether it used the key. `keys` tells the reader which keys those are.
 */
export function createPlot(app, label, { press, hover, key, keys } = {}) {
  let shown = shape("svg", { role: key ? "application" : "img", "aria-label": label, ...(key && { tabindex: 0 }) });
  const svg = update(svgElement("svg"), shown);
  const plot = {
    node: element("div", { class: "plot" }, svg),
    width: 300,
    height: 300,
    show(...children) {
      update(svg, { ...shown, children }, shown);
      shown = { ...shown, children };
    },
  };
  new ResizeObserver(([{ contentRect }]) => {
    if (!contentRect.width) return;
    Object.assign(plot, { width: contentRect.width, height: contentRect.height });
    app.redraw();
  }).observe(plot.node);
  if (!key) return plot;

  let drag = null;
  function where(event) {
    const { left, top } = svg.getBoundingClientRect();
    return [[event.clientX - left, event.clientY - top], event.pointerType === "touch" ? 22 : 11];
  }
  svg.addEventListener("pointerdown", (event) => {
    if (event.button || !event.isPrimary) return;
    hover(...where(event));
    drag = press(...where(event));
    if (drag) svg.setPointerCapture(event.pointerId);
  });
  svg.addEventListener("pointermove", (event) => {
    if (!drag) svg.style.cursor = hover(...where(event));
    else if (event.isPrimary) drag(where(event)[0]);
  });
  svg.addEventListener("lostpointercapture", () => {
    drag = null;
  });
  svg.addEventListener("pointerleave", (event) => event.pointerType === "touch" || app.point({}));
  // A finger scrolls the page unless it has taken hold of something.
  svg.addEventListener("touchstart", (event) => drag && event.preventDefault(), { passive: false });
  svg.addEventListener("focus", () => svg.matches(":focus-visible") && app.point({ hint: keys }));
  svg.addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey || event.altKey) && key(event)) event.preventDefault();
  });
  return plot;
}

/** The axes of a plot whose data fill `area`, with ticks as [pixel, text]. */
export function axes({ left, right, top, bottom }, xTicks, yTicks, xLabel, yLabel) {
  return [
    ...xTicks.flatMap(([x, text]) => [
      segment("grid", [x, top], [x, bottom]),
      caption("tick middle", [x, bottom + 14], text),
    ]),
    ...yTicks.flatMap(([y, text]) => [
      segment("grid", [left, y], [right, y]),
      caption("tick end", [left - 5, y + 4], text),
    ]),
    caption("label middle", [(left + right) / 2, bottom + 29], xLabel),
    shape("text", { class: "label middle", x: -(top + bottom) / 2, y: 13, transform: "rotate(-90)" }, yLabel),
  ];
}

export const areaOf = ({ width, height }) => ({ left: 48, right: width - 12, top: 10, bottom: height - 35 });

/** The shapes, cut off at the edges of `area`. */
export function clipped({ left, right, top, bottom }, ...shapes) {
  const [width, height] = [right - left, bottom - top];
  return shape("svg", { x: left, y: top, width, height, viewBox: `${left} ${top} ${width} ${height}` }, ...shapes);
}
