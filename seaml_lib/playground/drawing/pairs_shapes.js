// Each pair's squared distance before and after, under the two bound curves. Both axes have a square-root scale.
import { clamp, range } from "../model/algebra.js";
import { HIGHEST_BOUND } from "../model/bending.js";
import { standingOf } from "../model/bounds_scene.js";
import { short } from "../words/numbers.js";
import { areaOf, axes, caption, clipped, line, marks, POLYGONS, ring, segment, shape } from "./shapes.js";

const ROUND_NUMBERS = [1000, 100, 10, 1, 0.1, 0.01].flatMap((power) => [5 * power, 2 * power, power]);
const ROOM_FOR_A_TICK = 30; // pixels

const kindName = (similar) => (similar ? "similar" : "dissimilar");

/** `x` and `y` take a squared distance to a pixel, and `before` and `after` take it back. */
export function pairScales(size, d_max) {
  const area = areaOf(size);
  const width = area.right - area.left;
  const height = area.bottom - area.top;
  const highest = HIGHEST_BOUND * d_max;
  return {
    area,
    d_max,
    x: (D) => area.left + width * Math.sqrt(D / d_max),
    y: (D) => area.bottom - height * Math.sqrt(clamp(D / highest, 0, 4)),
    before: (x) => d_max * clamp((x - area.left) / width, 0.01, 1) ** 2,
    after: (y) => highest * clamp((area.bottom - y) / height, 0, 1) ** 2,
  };
}

/** A pixel, which stays on the top edge if it would lie above the picture. */
export const pairPixel = (scale, before, after) => [scale.x(before), Math.max(scale.y(after), scale.area.top)];

/** Zero, and the highest round numbers that leave room for their labels. */
function roundTicks(most, place) {
  const ticks = [{ at: place(0), text: "0" }];
  for (const value of ROUND_NUMBERS.filter((number) => number <= most)) {
    const hasRoom = ticks.every(({ at }) => Math.abs(at - place(value)) > ROOM_FOR_A_TICK);
    if (hasRoom) ticks.push({ at: place(value), text: short(value) });
  }
  return ticks;
}

export function pairAxes({ area, d_max, x, y }) {
  const across = { label: "squared distance before", ticks: roundTicks(d_max, x) };
  const up = { label: "squared distance after", ticks: roundTicks(HIGHEST_BOUND * d_max, y) };
  return axes(area, across, up);
}

function curveOf(scale, rule, similar) {
  return range(121).map((k) => {
    const D = scale.d_max * (Math.max(k, 0.1) / 120) ** 2; // Eq. (3) is infinite at zero
    return [scale.x(D), scale.y(rule.bound(D, similar))];
  });
}

/** The `zones` in which pairs belong, which go under the pairs' marks, and the `curves`, which go over them. */
export function boundShapes(scale, rule) {
  const { left, right, top, bottom } = scale.area;
  const upper = curveOf(scale, rule, true);
  const lower = curveOf(scale, rule, false);
  const zones = clipped(
    scale.area,
    line("zone similar", [[left, bottom], ...upper, [right, bottom]]),
    line("zone dissimilar", [[left, top], ...lower, [right, top]]),
    segment("unchanged", [left, bottom], [right, scale.y(scale.d_max)]),
  );
  const withEdge = { ...scale.area, bottom: bottom + 2 }; // so that a bound of zero shows
  const curves = clipped(withEdge, line("curve similar", upper), line("curve dissimilar", lower));
  return { zones, curves };
}

export function zoneNames({ area }) {
  return [
    caption("note dissimilar", [area.left + 6, area.top + 15], "▲ dissimilar pairs belong above"),
    caption("note similar", [area.left + 6, area.top + 31], "● similar pairs belong below"),
  ];
}

/** The dashed diagonal's name, unless the blue curve covers that line, as Eq. (4)'s usually does. */
export function diagonalName({ area, d_max, y }, rule) {
  const gapAt = (D) => Math.abs(y(rule.bound(D, true)) - y(D));
  const isCovered = gapAt(d_max / 4) < 2 && gapAt(d_max) < 2;
  if (isCovered) return [];
  return [caption("note diagonal", [area.left + 6, area.top + 47], "dashed line: distance unchanged")];
}

/** `places` are the pairs' pixels. A pair that violates its bound is hollow. */
export function pairMarks(scene, places) {
  const shapes = [];
  for (const similar of [true, false]) {
    const polygon = similar ? POLYGONS.circle : POLYGONS.triangle;
    const ofKind = range(places.length).filter((k) => scene.pairs[k].similar === similar);
    const met = [];
    const violated = [];
    for (const k of ofKind) {
      if (standingOf(scene, k) === "violated") violated.push(places[k]);
      else met.push(places[k]);
    }
    shapes.push(marks({ class: `pair ${kindName(similar)} met` }, met, polygon, 2.2));
    shapes.push(marks({ class: `pair ${kindName(similar)} violated` }, violated, polygon, 2.2));
  }
  return shapes;
}

/** A handle, with the name of its constant if it has one. */
export function handleShapes({ similar, name }, [x, y], { isChosen, radius }) {
  const handle = ring(`handle ${kindName(similar)} ${isChosen ? "chosen" : ""}`, [x, y], radius);
  if (!name) return [handle];
  const [letter, index = ""] = name.split("_");
  const hasRoomAbove = y > 40;
  const tag = { class: `note ${kindName(similar)}`, x: x + 8, y: hasRoomAbove ? y - 11 : y + 21 };
  return [handle, shape("text", tag, letter, shape("tspan", { dy: 3 }, index))];
}
