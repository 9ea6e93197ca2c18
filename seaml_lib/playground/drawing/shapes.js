// SVG shapes as plain descriptions, in pixels. A picture is described afresh at every redraw.
import { minus, range } from "../model/algebra.js";

/** The children are shapes or text. */
export const shape = (tag, attributes, ...children) => ({ tag, attributes, children });

const tenth = (value) => Math.round(10 * value) / 10;
const pixel = (place) => `${tenth(place[0])},${tenth(place[1])}`;

export const line = (className, places) => shape("path", { class: className, d: `M${places.map(pixel).join("L")}` });
export const segment = (className, from, to) => line(className, [from, to]);
export const ring = (className, [cx, cy], r) => shape("circle", { class: className, cx, cy, r });
export const caption = (className, [x, y], text) => shape("text", { class: className, x, y }, text);

export function uprightCaption(className, [x, y], text) {
  return shape("text", { class: className, x: -y, y: x, transform: "rotate(-90)" }, text);
}

/** Regular polygons. `turn` is in steps from one corner to the next, and `size` evens out their areas. */
export const POLYGONS = {
  circle: { corners: 10, turn: 0, size: 1 },
  square: { corners: 4, turn: 0.5, size: 1.25 },
  diamond: { corners: 4, turn: 0, size: 1.3 },
  triangleDown: { corners: 3, turn: 0, size: 1.45 },
  triangle: { corners: 3, turn: 0.5, size: 1.45 },
  pentagon: { corners: 5, turn: 0.5, size: 1.15 },
};

/** Many equal marks as a single path, which is what keeps a redraw quick. */
export function marks(attributes, places, { corners, turn, size }, radius) {
  function corner(k) {
    const angle = (2 * Math.PI * (k + turn)) / corners;
    return [size * radius * Math.sin(angle), size * radius * Math.cos(angle)];
  }
  const sides = range(corners - 1).map((k) => minus(corner(k + 1), corner(k)));
  const steps = sides.map(([x, y]) => `${x.toFixed(2)},${y.toFixed(2)}`);
  const outline = `m${pixel(corner(0))}l${steps.join(" ")}z`;
  return shape("path", { ...attributes, d: places.map((place) => `M${pixel(place)}${outline}`).join("") });
}

/** The part of a picture that is left for the data, inside the axes. */
export const areaOf = ({ width, height }) => ({ left: 48, right: width - 12, top: 10, bottom: height - 35 });

/** An axis is { label, ticks }, and a tick is { at, text }. */
export function axes({ left, right, top, bottom }, across, up) {
  return [
    ...across.ticks.map(({ at }) => segment("grid", [at, top], [at, bottom])),
    ...across.ticks.map(({ at, text }) => caption("middle", [at, bottom + 14], text)),
    ...up.ticks.map(({ at }) => segment("grid", [left, at], [right, at])),
    ...up.ticks.map(({ at, text }) => caption("end", [left - 5, at + 4], text)),
    caption("label middle", [(left + right) / 2, bottom + 29], across.label),
    uprightCaption("label middle", [13, (top + bottom) / 2], up.label),
  ];
}

/** The shapes, cut off at the edges of the area. */
export function clipped({ left, right, top, bottom }, ...shapes) {
  const width = right - left;
  const height = bottom - top;
  return shape("svg", { x: left, y: top, width, height, viewBox: `${left} ${top} ${width} ${height}` }, ...shapes);
}
