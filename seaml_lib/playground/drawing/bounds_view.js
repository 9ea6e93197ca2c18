// The first view: the points, the pairs under their bounds, and the scores.
import { range } from "../model/algebra.js";
import { boundsStatus } from "../words/remarks.js";
import { hasFinger } from "./elements.js";
import { PairsPlot } from "./pairs_plot.js";
import { dataControls, picturePanel } from "./panels.js";
import { morphControls, toolControls } from "./point_controls.js";
import { PointsPlot } from "./points_plot.js";
import { richElement } from "./rich_text.js";
import { ruleChoice, ruleConstants, tourRuleChoice } from "./rule_controls.js";
import { scorePanel } from "./scores.js";

const PAIR_RULES = { random: "Random", near: "Near" };

/** The numbers of the pairs to mark in both pictures: the one in focus, or those of the point in focus. */
function markedPairs(scene, { pair, point }) {
  if (!scene.solution) return [];
  if (pair !== undefined) return [pair];
  return range(scene.pairs.length).filter((k) => scene.pairs[k].i === point || scene.pairs[k].j === point);
}

function pointsPanel(app, controls, plot) {
  const key = richElement("span", "large: [training]; small: [held out]");
  const tools = controls.part("tools", toolControls(app, controls, plot));
  const morph = controls.part("morph", morphControls(app, controls));
  return picturePanel({ name: "points", title: "Points", key, plot }, tools, morph);
}

function pairsPanel(app, controls, plot) {
  const key = controls.text("span", {}, ({ pairs }) => {
    return `${pairs.length} [distances|squared distance]; hollow: [violated]`;
  });
  const choice = controls.part("constants", ruleChoice(app, controls));
  const constants = controls.part("constants", ruleConstants(app, controls));
  return picturePanel({ name: "pairs", title: "[Pairs|pair]", key, plot }, choice, constants);
}

/** A view has `settings` for the top row, `panels`, `draw(scene)`, and `status(scene)` for a scene that was solved. */
export function boundsView(app, controls) {
  const points = new PointsPlot(app);
  const pairs = new PairsPlot(app);
  const settings = [
    tourRuleChoice(app, controls),
    ...dataControls(app, controls, "bounds"),
    controls.part("pair_rule", controls.menu("Pairs", "pair", PAIR_RULES, controls.setting("pair_rule"))),
    controls.part("C", controls.slider("C", { label: "Cost C", caption: "[Cost C|C]" })),
    controls.part("d_max", controls.slider("d_max", { label: "Scale D_max", caption: "[Scale D_max|D_max]" })),
  ];
  const panels = [
    pointsPanel(app, controls, points),
    controls.part("pairs", pairsPanel(app, controls, pairs)),
    scorePanel(app, controls),
  ];

  function draw(scene) {
    const marked = markedPairs(scene, app.focus);
    points.draw(scene, marked);
    pairs.draw(scene, marked);
  }

  const status = (scene) =>
    boundsStatus(scene, app.focus, { isOnTour: app.state.tour !== null, hasFinger: hasFinger() });
  return { settings, panels, draw, status };
}
