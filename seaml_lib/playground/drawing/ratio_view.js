// The second view: f(rho) with Newton's trail, the plane that rho chooses, and LDA's plane.
import { clamp, dot, range } from "../model/algebra.js";
import { PRESETS } from "../model/presets.js";
import { evaluate } from "../model/trace_ratio.js";
import { box, button, element, short } from "./controls.js";
import { ARROWS, areaOf, axes, caption, clipped, cloud, createPlot, line, ring, segment } from "./plot.js";

const isRoot = ({ here, root }) => Math.abs(here.rho - root) <= 1e-10 * root;

function evenTicks(low, high, place) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = power * [1, 2, 5, 10].find((factor) => 6 * factor * power >= high - low);
  return range(7)
    .map((k) => step * (k + Math.ceil(low / step)))
    .filter((value) => value <= high)
    .map((value) => [place(value), short(value)]);
}

function curvePlot(app, step) {
  const span = () => 1.4 * app.scene.root;
  const moveTo = (rho) => app.edit({ rho: clamp(rho, 0, span()), steps: 0 });
  const plot = createPlot(app, "f of rho", {
    keys: "Left and Right move ρ, and Enter takes a Newton step.",
    hover: () => "ew-resize",
    press(at) {
      const { left, right } = areaOf(plot);
      const drag = ([x]) => app.scene.refusal || moveTo((span() * (x - left)) / (right - left));
      drag(at);
      return drag;
    },
    key({ key, shiftKey }) {
      if (app.scene.refusal || !(key === "Enter" || ARROWS[key]?.[0])) return false;
      if (key === "Enter") step();
      else moveTo(app.scene.here.rho + ARROWS[key][0] * span() * (shiftKey ? 0.1 : 0.01));
      return true;
    },
  });
  function draw({ problem, trail, here, root, refusal }) {
    if (refusal) return plot.show();
    const area = areaOf(plot);
    const curve = range(141).map((k) => evaluate(problem, (span() * k) / 140));
    const high = 1.06 * curve[0].f;
    const low = Math.min(curve.at(-1).f, -0.15 * high);
    const x = (rho) => area.left + (area.right - area.left) * Math.min(rho / span(), 1e3);
    const y = (f) => area.top + (area.bottom - area.top) * Math.min((high - f) / (high - low), 1e3);
    const onCurve = ({ rho, f }) => [x(rho), y(f)];
    const walked = trail.flatMap((at, k) => [...(k ? [[x(at.rho), y(0)]] : []), onCurve(at)]);
    plot.show(
      ...axes(area, evenTicks(0, span(), x), evenTicks(low, high, y), "ρ", "f(ρ)"),
      clipped(
        area,
        segment("zero", [x(0), y(0)], [x(span()), y(0)]),
        line("f", curve.map(onCurve)),
        line("trail", walked),
        line("trail next", [onCurve(here), [x(here.ratio), y(0)]]),
      ),
      ring("root", [x(root), y(0)], 3.5),
      caption("label", [x(root) + 4, y(0) - 13], `root ${short(root)}`),
      ...trail.slice(0, -1).map((at) => ring("visited", onCurve(at), 3.5)),
      ring("handle rho", onCurve(here), 7),
    );
  }
  return { node: plot.node, draw };
}

function planePanel(app, { text }, title, name) {
  const plot = createPlot(app, title);
  function draw({ [name]: found, lda }) {
    if (!found) return plot.show();
    // An eigenvector's sign is arbitrary. Matching LDA's keeps the picture from flipping while rho moves.
    const rows = [...found.points, ...found.heldOut];
    const signs = range(2).map((i) => Math.sign(dot(found.plane[i], lda.plane[i])) || 1);
    const ends = range(2).map((i) => [Math.min, Math.max].map((end) => end(...rows.map((row) => row[i]))));
    const zoom = 0.92 * Math.min(...[plot.width, plot.height].map((size, i) => size / (ends[i][1] - ends[i][0])));
    const offset = (row, i) => zoom * signs[i] * (row[i] - (ends[i][0] + ends[i][1]) / 2);
    plot.show(...cloud(found, (row) => [plot.width / 2 + offset(row, 0), plot.height / 2 - offset(row, 1)]));
  }
  const figure = (label, say) =>
    element(
      "span",
      {},
      label,
      text("b", {}, (scene) => (scene[name] ? say(scene[name]) : "–")),
    );
  const figures = box(
    "row figures",
    figure("Trace ratio ", ({ ratio }) => short(ratio)),
    figure("Held-out accuracy ", ({ accuracy }) => `${accuracy.toFixed(1)}%`),
  );
  return { node: element("section", {}, element("h2", {}, title), plot.node, figures), draw };
}

function describeRho(scene) {
  const { rho, f, ratio } = scene.here;
  const precise = (number) => Number(number.toPrecision(10));
  if (isRoot(scene)) return `ρ = ${precise(rho)} is the root of f. No plane has a higher trace ratio.`;
  if (!rho) return "Drag ρ along f, or take Newton steps to its root. At ρ = 0, the plane ignores the noise.";
  const where = f > 0 ? "some plane has a ratio above ρ" : "no plane reaches the ratio ρ";
  return `At ρ = ${precise(rho)}, f is ${short(f)}, so ${where}. A Newton step leads to this plane’s ratio, ${precise(ratio)}.`;
}

function remarkOn({ points_3d, data_3d }) {
  if (!points_3d) return PRESETS[data_3d].why;
  const classes = new Set(points_3d.map((point) => point.at(-1)));
  return classes.size === 2 ? "Two classes give LDA only one direction, so the vertical one is arbitrary." : "";
}

export function ratioView(app, controls) {
  const step = () => app.scene.refusal || isRoot(app.scene) || app.edit({ steps: app.state.steps + 1 });
  const curve = curvePlot(app, step);
  const planes = [
    planePanel(app, controls, "The plane at this ρ", "here"),
    planePanel(app, controls, "LDA’s plane", "lda"),
  ];
  const steps = controls.text("span", { class: "quiet" }, () => `Steps: ${app.state.steps}`);
  const actions = box(
    "row",
    Object.assign(button("Newton step", step), { className: "primary" }),
    button("Back to 0", () => app.edit({ rho: 0, steps: 0 })),
    steps,
  );
  const title = element("h2", {}, "f(ρ) ", element("small", {}, "sums the two top eigenvalues of A − ρB"));
  const why = controls.text("p", { class: "why across" }, () => remarkOn(app.state));
  function draw(scene) {
    for (const picture of [curve, ...planes]) picture.draw(scene);
  }
  return {
    settings: [],
    panels: [element("section", {}, title, curve.node, actions), ...planes.map(({ node }) => node), why],
    draw,
    describe: describeRho,
  };
}
