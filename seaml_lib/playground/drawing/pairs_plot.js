// Each pair's squared distance before and after, under the two bound curves. Both axes have a square-root scale.
import { clamp, range } from "../model/algebra.js";
import { makeRule } from "../model/rules.js";
import { short } from "./controls.js";
import {
  ARROWS,
  areaOf,
  axes,
  caption,
  clipped,
  createPlot,
  line,
  marks,
  nearest,
  ring,
  segment,
  shape,
} from "./plot.js";

const HEADROOM = 6; // the top of the plot, in multiples of D_max
const kindOf = (similar) => (similar ? "similar" : "dissimilar");

function scalesOf(plot, d_max) {
  const area = areaOf(plot);
  const [width, height] = [area.right - area.left, area.bottom - area.top];
  return {
    area,
    x: (D) => area.left + width * Math.sqrt(D / d_max),
    y: (D) => area.bottom - height * Math.sqrt(clamp(D / (HEADROOM * d_max), 0, 4)),
    before: (x) => d_max * clamp((x - area.left) / width, 0.01, 1) ** 2,
    after: (y) => HEADROOM * d_max * clamp((area.bottom - y) / height, 0, 1) ** 2,
  };
}

// Zero, and the highest of the round numbers 1, 2, 5, 10, ... that leave room for their labels.
function roundTicks(most, place) {
  const ticks = [[place(0), "0"]];
  for (const value of range(18).map((k) => [5, 2, 1][k % 3] * 10 ** (3 - Math.floor(k / 3)))) {
    if (value <= most && ticks.every(([taken]) => Math.abs(taken - place(value)) > 30))
      ticks.push([place(value), short(value)]);
  }
  return ticks;
}

function nameTag(name, similar, [x, y]) {
  const [letter, index = ""] = name.split("_");
  const place = { x: x + 8, y: y + (similar || y < 40 ? 21 : -11) };
  return shape("text", { class: `zone-name ${kindOf(similar)}`, ...place }, letter, shape("tspan", { dy: 3 }, index));
}

export function pairsPlot(app) {
  let scale;
  let places = [];
  let handles = [];
  const heightAt = (D, similar) => scale.y(app.scene.rule.bound(D, similar));
  const onCurve = (D, similar) => [scale.x(D), Math.max(heightAt(D, similar), scale.area.top)];

  // What a press takes hold of: a handle, or else either curve at any place along it.
  function hold(at, reach) {
    if (!app.scene.hasCurves) return null;
    const index = nearest(handles, at, reach);
    if (index >= 0) return { ...app.scene.rule.handles[index], index };
    const D = scale.before(at[0]);
    const curve = nearest([onCurve(D, false), onCurve(D, true)], at, 0.7 * reach);
    return curve < 0 ? null : { D, similar: curve === 1 };
  }

  // Freehand, the pointer draws: every knot that it passed since its last move follows it.
  function stroke(similar, from, to) {
    const changes = {};
    for (const k of range(25)) {
      const [x, y] = from.map((start, i) => start + ((to[i] - start) * k) / 24);
      Object.assign(changes, makeRule({ ...app.state, ...changes }).bend(scale.before(x), similar, scale.after(y)));
    }
    return changes;
  }

  const plot = createPlot(app, "Pairs and bounds", {
    keys: "Left and Right choose a handle, and Up and Down move it. Space chooses the next pair.",
    hover(at, reach) {
      const held = hold(at, reach);
      const pair = held?.index === undefined ? nearest(places, at, reach) : -1;
      app.point(pair < 0 ? { handle: held?.index } : { pair });
      return held ? "ns-resize" : "";
    },
    press(start, reach) {
      const held = hold(start, reach);
      if (!held) return null;
      const offset = onCurve(held.D, held.similar)[1] - start[1];
      const { rule } = app.scene; // as it was at the press, so that dragging back undoes the drag
      let last = start;
      return (at) => {
        const bent = () => rule.bend(held.D, held.similar, scale.after(at[1] + offset));
        app.edit(app.state.bounds === "freehand" ? stroke(held.similar, last, at) : bent(), { handle: held.index });
        last = at;
      };
    },
    key({ key, shiftKey }) {
      if (!(key === " " ? places.length : ARROWS[key] && app.scene.hasCurves)) return false;
      const next = (index, step, count) => (index === undefined ? 0 : (index + step + count) % count);
      const { handle, pair } = app.focus;
      if (key === " ") app.point({ pair: next(pair, shiftKey ? -1 : 1, places.length) });
      else if (ARROWS[key][0] || handle === undefined)
        app.point({ handle: next(handle, ARROWS[key][0], handles.length) });
      else {
        const { D, similar } = app.scene.rule.handles[handle];
        const value = scale.after(handles[handle][1] + ARROWS[key][1] * (shiftKey ? 15 : 3));
        app.edit(app.scene.rule.bend(D, similar, value), { handle });
      }
      return true;
    },
  });

  function curveShapes(similar) {
    const { left, right, top, bottom } = scale.area;
    const curve = range(121)
      .map((k) => app.state.d_max * ((k || 0.1) / 120) ** 2)
      .map((D) => [scale.x(D), heightAt(D, similar)]);
    const edge = similar ? bottom : top;
    return [
      line(`zone ${kindOf(similar)}`, [[left, edge], ...curve, [right, edge]]),
      line(`curve ${kindOf(similar)}`, curve),
    ];
  }

  function pairShapes({ pairs, solution }, similar, met) {
    const isMet = (k) => solution.multipliers[k] < 0.999 * app.state.C;
    const chosen = places.filter((_, k) => pairs[k].similar === similar && isMet(k) === met);
    return marks({ class: `pair ${kindOf(similar)} ${met ? "met" : "violated"}` }, chosen, similar ? 0 : 4, 2.2);
  }

  function draw(scene, marked) {
    const { d_max } = app.state;
    scale = scalesOf(plot, d_max);
    const { area, x, y } = scale;
    const ticks = [roundTicks(d_max, x), roundTicks(HEADROOM * d_max, y)];
    const frame = axes(area, ...ticks, "squared distance before", "squared distance after");
    places = scene.refusal
      ? []
      : scene.pairs.map((pair, k) => [x(pair.before), Math.max(y(scene.solution.after[k]), area.top)]);
    if (!scene.hasCurves) return plot.show(...frame);
    handles = scene.rule.handles.map(({ D, similar }) => onCurve(D, similar));
    const [[upperZone, upper], [lowerZone, lower]] = [true, false].map(curveShapes);
    plot.show(
      ...frame,
      clipped(area, upperZone, lowerZone, segment("unchanged", [x(0), y(0)], [x(d_max), y(d_max)])),
      ...[true, false].flatMap((similar) => [true, false].map((met) => pairShapes(scene, similar, met))),
      clipped(area, upper, lower),
      caption("zone-name dissimilar", [area.left + 6, area.top + 15], "▲ dissimilar pairs belong above"),
      caption("zone-name similar end", [area.right - 6, area.bottom - 7], "● similar pairs belong below"),
      ...scene.rule.handles.map(({ similar, name }, k) =>
        ring(`handle ${kindOf(similar)} ${k === app.focus.handle ? "chosen" : ""}`, handles[k], name ? 7 : 4.5),
      ),
      ...scene.rule.handles.flatMap(({ similar, name }, k) => (name ? [nameTag(name, similar, handles[k])] : [])),
      ...marked.map((k) => ring("mark", places[k], 6)),
      ...(app.focus.pair === undefined
        ? []
        : marked.map((k) => line("drop", [places[k], onCurve(scene.pairs[k].before, scene.pairs[k].similar)]))),
    );
  }
  return { node: plot.node, draw };
}
