// The first view: the points, the pairs under their bounds, and the scores.
import { range } from "../model/algebra.js";
import { PRESETS } from "../model/presets.js";
import { traced } from "../model/rules.js";
import { DEFAULTS, specOf } from "../state.js";
import { box, button, element, setting, short } from "./controls.js";
import { pairsPlot } from "./pairs_plot.js";
import { CLASSES, colourOf } from "./plot.js";
import { pointsPlot } from "./points_plot.js";

const RULES = { adaptive: "Adaptive", fixed: "Fixed", freehand: "Freehand" };
const MORPHING = "The learned map turns the ellipse into a circle. After it, the learned distance is the one you see.";
const SCORES = { rule: "Your rule", adaptive: "Adaptive, Eq. (4)", fixed: "Fixed, 5% and 95%", euclidean: "Euclidean" };

function describeFocus({ pairs, solution, rule }, { pair, point, handle }) {
  if (pair !== undefined) {
    const { similar, before } = pairs[pair];
    const [bound, after, multiplier] = [solution.bounds, solution.after, solution.multipliers].map(
      (list) => list[pair],
    );
    const idle = (similar ? bound - after : after - bound) > 1e-4 * Math.abs(bound);
    const kind = similar ? "A similar pair" : "A dissimilar pair";
    return `${kind}: squared distance ${short(before)} before and ${short(after)} after. Its bound is at ${similar ? "most" : "least"} ${short(bound)}, and its multiplier is ${idle ? "0, so it does not pull on M" : short(multiplier)}.`;
  }
  const score = `Your rule scores ${solution.accuracy.toFixed(1)}%.`; // on a phone, the bars are out of sight
  if (point !== undefined) return `Point ${point + 1} and its pairs are marked in both pictures. ${score}`;
  if (handle === undefined)
    return "Drag a point or a curve, and the metric’s ellipse follows. Point at a pair to find it in both pictures.";
  const { name, similar } = rule.handles[handle];
  return `This handle moves the bound for ${similar ? "similar" : "dissimilar"} pairs${name ? `, through ${name}` : ". Drag sideways to draw"}. ${score}`;
}

function pointControls(app, { follow, switches }, tool) {
  const adders = Object.fromEntries(CLASSES.map(({ glyph }, label) => [label, `+${glyph}`]));
  const choose = (value) => {
    tool.name = value;
    app.redraw();
  };
  const [editing, adding] = [{ move: "Move", delete: "Delete" }, adders].map((titles, k) =>
    switches(k ? "Add points" : "Tool", titles, { read: () => tool.name, choose }),
  );
  [...adding.children].forEach((node, label) => {
    Object.assign(node, { title: `Add points of class ${label + 1}`, ariaLabel: `Add class ${label + 1}` });
    node.style.color = colourOf(label);
    follow(node, (_, { heldOut }) =>
      node.toggleAttribute("hidden", label > 1 && !heldOut.some((row) => row[2] === label)),
    );
  });
  return box("row", editing, adding);
}

function morphControls(app, { follow }) {
  let frame;
  function play() {
    const [from, to, begun] = [app.state.morph, Number(app.state.morph < 0.5), performance.now()];
    const duration = matchMedia("(prefers-reduced-motion)").matches ? 1 : 1200;
    function advance() {
      const share = Math.min((performance.now() - begun) / duration, 1);
      app.edit({ morph: from + (to - from) * Math.sin((share * Math.PI) / 2) ** 2 }, { hint: MORPHING });
      if (share < 1) frame = requestAnimationFrame(advance);
    }
    cancelAnimationFrame(frame);
    advance();
  }
  function oninput({ target }) {
    cancelAnimationFrame(frame);
    app.edit({ morph: Number(target.value) }, { hint: MORPHING });
  }
  const morph = follow(
    element("input", { type: "range", max: 1, step: 0.02, "aria-label": "Morph", oninput }),
    (node) => Object.assign(node, { value: app.state.morph }),
  );
  const player = Object.assign(button("▶\ufe0e Morph", play), { className: "primary" });
  return box("row morph", player, "Before", morph, "After");
}

function ruleControls(app, { slider, switches, shownIf }) {
  const { constants } = specOf("bounds");
  function choose(bounds) {
    const untouched = constants.freehand.every((name) => String(app.state[name]) === String(DEFAULTS[name]));
    app.edit({ bounds, ...(bounds === "freehand" && untouched && traced(app.scene.rule, app.state.d_max)) });
  }
  const restore = () => app.edit(Object.fromEntries(constants[app.state.bounds].map((name) => [name, DEFAULTS[name]])));
  const constant = (name, label = name) => slider(label, name, ({ rule }) => rule.constants[name]);
  const under = (bounds, ...nodes) => shownIf(() => app.state.bounds === bounds, box("row constants", ...nodes));
  return [
    box("row", switches("Bound rule", RULES, { ...setting(app, "bounds"), choose }), button("Defaults", restore)),
    under("adaptive", constant("D_c"), constant("N_s"), constant("N_d")),
    under("fixed", constant("upper", "u"), constant("lower", "l")),
    under("freehand", element("span", { class: "quiet" }, "Take hold of a curve, and draw across the picture.")),
  ];
}

function scorePanel(app, { text, follow }) {
  const bars = Object.entries(SCORES).map(([name, title]) => {
    const bar = follow(box("bar"), (node, { result }) =>
      node.style.setProperty("width", `${result?.accuracy[name] ?? 0}%`),
    );
    const value = text("b", {}, ({ result }) => (result ? `${result.accuracy[name].toFixed(1)}%` : "–"));
    return box(`score ${name}`, element("span", {}, title), value, box("track", bar));
  });
  const entries = range(4).map((k) => text("span", {}, ({ result }) => short(result?.metric[k >> 1][k % 2])));
  const why = ({ heldOut }) =>
    app.state.held_out
      ? `Each of the ${heldOut.length} held-out points is worth ${short(100 / heldOut.length)}%.`
      : PRESETS[app.state.data].why;
  return element(
    "section",
    { class: "scores" },
    element("h2", {}, "Held-out accuracy ", element("small", {}, "of 3-NN")),
    ...bars,
    box(
      "row",
      box("row", "M =", box("matrix", ...entries)),
      text("span", { class: "quiet gap" }, ({ result }) => `duality gap\n${short(result?.gap)}`),
    ),
    text("p", { class: "why" }, why),
  );
}

export function boundsView(app, controls) {
  const tool = { name: "move" };
  const plots = [pointsPlot(app, () => tool.name), pairsPlot(app)];
  const count = controls.text("small", {}, ({ pairs }) => `${pairs.length} in all; hollow: bound violated`);
  const panels = [
    element(
      "section",
      {},
      element("h2", {}, "Points ", element("small", {}, "large: training; small: held out")),
      plots[0].node,
      pointControls(app, controls, tool),
      morphControls(app, controls),
    ),
    element("section", {}, element("h2", {}, "Pairs ", count), plots[1].node, ...ruleControls(app, controls)),
    scorePanel(app, controls),
  ];
  const settings = [
    controls.menu("Pairs", { random: "Random", near: "Near" }, setting(app, "pair_rule")),
    controls.slider("Cost C", "C"),
    controls.slider("Scale D_max", "d_max"),
  ];
  function draw(scene) {
    const { pair, point } = app.focus;
    const isMarked = (k) => scene.solution && (k === pair || scene.pairs[k].i === point || scene.pairs[k].j === point);
    for (const plot of plots) plot.draw(scene, range(scene.pairs.length).filter(isMarked));
  }
  return { settings, panels, draw, describe: describeFocus };
}
