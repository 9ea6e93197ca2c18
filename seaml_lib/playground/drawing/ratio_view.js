// The second view: f(rho) with Newton's trail, the plane that rho chooses, and LDA's plane.
import { dot } from "../model/algebra.js";
import { classOf } from "../model/presets.js";
import { percent, short } from "../words/numbers.js";
import { PRESET_WORDS, ratioStatus } from "../words/remarks.js";
import { cloud, legend } from "./classes.js";
import { box, button, element } from "./elements.js";
import { dataControls, picturePanel } from "./panels.js";
import { Plot } from "./plot.js";
import { RhoPlot, takeNewtonStep } from "./rho_plot.js";
import { rich, richElement } from "./rich_text.js";

const TWO_CLASSES = "Two classes give [LDA] only one direction, so the vertical one is arbitrary.";

function spanOf(found, lda, axis) {
  const values = [...found.points, ...found.heldOut].map((point) => point[axis]);
  const low = Math.min(...values);
  const high = Math.max(...values);
  // An eigenvector's sign is arbitrary. Matching LDA's keeps the picture from flipping while rho moves.
  const sign = dot(found.plane[axis], lda.plane[axis]) < 0 ? -1 : 1;
  return { middle: (low + high) / 2, length: high - low, sign };
}

function drawPlane(plot, found, lda) {
  if (!found) {
    plot.show();
    return;
  }
  const across = spanOf(found, lda, 0);
  const up = spanOf(found, lda, 1);
  const zoom = 0.92 * Math.min(plot.width / across.length, plot.height / up.length);
  const place = ([x, y]) => [
    plot.width / 2 + zoom * across.sign * (x - across.middle),
    plot.height / 2 - zoom * up.sign * (y - up.middle),
  ];
  plot.show(...cloud(found, place), ...legend(plot.app.state.class_names_3d ?? [], plot.width));
}

/** `read(scene)` gives the plane whose figures go under the picture. */
function planePanel(controls, picture, read) {
  const ratio = controls.plainText("b", {}, (scene) => short(read(scene)?.ratio));
  const accuracy = controls.plainText("b", {}, (scene) => percent(read(scene)?.accuracy));
  const figures = box(
    "row figures",
    element("span", {}, ...rich("[Trace ratio|trace ratio] "), ratio),
    element("span", {}, ...rich("[Held-out|held out] [accuracy] "), accuracy),
  );
  return picturePanel(picture, figures);
}

function rhoPanel(app, controls, plot) {
  const actions = box(
    "row",
    button("Newton step", () => takeNewtonStep(app), { class: "primary" }),
    button("Back to 0", () => app.edit({ rho: 0, steps: 0 })),
    controls.text("small", {}, () => `[Steps|Newton step]: ${app.state.steps}`),
  );
  const key = richElement("span", "the best plane’s [A − ρB|f]");
  return picturePanel({ name: "f_of_rho", title: "[f(ρ)|f]", key, plot }, actions);
}

function remarks(app, controls) {
  const onData = controls.text("span", {}, ({ points }) => {
    if (!app.state.points_3d) return PRESET_WORDS[app.state.data_3d].why;
    return new Set(points.map(classOf)).size === 2 ? TWO_CLASSES : "";
  });
  const onColumns = controls.plainText("span", {}, () => {
    const names = app.state.column_names_3d;
    return names ? `Columns: ${names.join(", ")}. ` : "";
  });
  return element("p", { class: "why across" }, onColumns, onData);
}

export function ratioView(app, controls) {
  const curve = new RhoPlot(app);
  const plane = new Plot(app, "The plane at this ρ");
  const ldaPlane = new Plot(app, "LDA’s plane");
  const panels = [
    rhoPanel(app, controls, curve),
    planePanel(controls, { name: "plane", title: "The [plane] at this [ρ]", plot: plane }, (scene) => scene.here),
    planePanel(controls, { name: "lda_plane", title: "[LDA]’s plane", plot: ldaPlane }, (scene) => scene.lda),
    remarks(app, controls),
  ];

  function draw(scene) {
    curve.draw(scene);
    drawPlane(plane, scene.here, scene.lda);
    drawPlane(ldaPlane, scene.lda, scene.lda);
  }

  return { settings: dataControls(app, controls, "trace_ratio"), panels, draw, status: ratioStatus };
}
