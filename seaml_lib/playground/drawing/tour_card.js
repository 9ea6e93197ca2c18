// The tour: the text of the present step, its live values, and the buttons that lead on.
import { range } from "../model/algebra.js";
import { metricWithoutIdlePairs, standingOf, traceDifference } from "../model/bounds_scene.js";
import { adaptiveRule } from "../model/rules.js";
import { specOf, tourScene } from "../state/settings.js";
import { adaptiveFormulas, short } from "../words/numbers.js";
import { TOUR } from "../words/tour.js";
import { Controls } from "./controls.js";
import { box, button, element, hasFinger } from "./elements.js";
import { rich, richElement } from "./rich_text.js";

const STEPS = specOf("tour").choices;
const EQ_4 = { similar: "● at most D − D / D_max", dissimilar: "▲ at least D + D_max / D^{1/N_d}" };
const WITH_A_FINGER = " To drag a thing with a finger, tap it first.";

export function startTour(app) {
  app.open(tourScene(STEPS[0]));
}

/** Returns to the reader's own work. One who came by a step's address has none, and keeps that step's scene. */
function leaveTour(app) {
  app.open({ ...(app.beforeTour ?? app.state), tour: null });
}

export function tourNavigation(app, controls) {
  const number = () => STEPS.indexOf(app.state.tour);
  const isLast = () => number() === STEPS.length - 1;

  function go(by) {
    app.open(tourScene(STEPS[number() + by]));
    const stage = navigation.parentNode;
    const isScrolledPast = stage.getBoundingClientRect().top < 0;
    if (isScrolledPast) stage.scrollIntoView();
  }

  const back = button("Back", () => go(-1));
  const next = button("", () => (isLast() ? leaveTour(app) : go(1)), { class: "primary" });
  controls.enabledIf(() => number() > 0, back);
  controls.watch(isLast, (last) => next.replaceChildren(last ? "Finish" : "Next"));
  const count = controls.plainText("small", {}, () => `Step ${number() + 1} of ${STEPS.length}`);
  const leave = button("Leave", () => leaveTour(app), { "aria-label": "Leave the tour" });
  const navigation = element("nav", { class: "row tour-navigation", "aria-label": "Tour" }, count, leave, back, next);
  return controls.shownIf(() => app.state.tour !== null, navigation);
}

function countOf(scene, standing) {
  if (!scene.solution) return 0;
  return range(scene.pairs.length).filter((k) => standingOf(scene, k) === standing).length;
}

function matrixRow(controls, words, read) {
  let matrix;
  controls.follow((scene) => {
    matrix = scene.solution && read(scene);
  });
  const entries = controls.matrix(() => matrix, "live-matrix");
  return box("row spread", richElement("span", words), entries);
}

function liveEquation(app, controls) {
  const rule = () => adaptiveRule({ d_max: app.state.d_max });
  const heading = controls.text("p", {}, () => {
    const { D_c, N_d } = rule().constants;
    return `[Eq. (4)], with [D_max] = ${short(D_c)} and [N_d] = ${short(N_d)}:`;
  });
  const formulas = Object.entries(EQ_4).map(([kind, inSymbols]) => {
    const say = () => `${inSymbols} = ${adaptiveFormulas(rule().constants)[kind]}`;
    return controls.text("p", { class: kind }, say);
  });
  const example = controls.text("p", {}, (scene) => {
    const pair = scene.pairs[app.focus.pair ?? 0];
    if (!pair) return "";
    const which = app.focus.pair === undefined ? "One" : "This";
    const kind = pair.similar ? "similar" : "dissimilar";
    const bound = rule().bound(pair.before, pair.similar);
    return `${which} ${kind} pair has [D] = ${short(pair.before)}, so its bound is ${short(bound)}.`;
  });
  return [heading, ...formulas, example];
}

function liveIdlePairs(app, controls) {
  const count = controls.text("p", {}, (scene) => {
    return `${countOf(scene, "idle")} of the ${scene.pairs.length} pairs have room to spare.`;
  });
  return [
    count,
    matrixRow(controls, "[M], from all pairs", (scene) => scene.solution.metric),
    matrixRow(controls, "M, without those", (scene) => metricWithoutIdlePairs(scene, app.state.C)),
  ];
}

function liveTraceDifference(app, controls) {
  const count = controls.text("p", {}, (scene) => {
    return `${countOf(scene, "violated")} of the ${scene.pairs.length} pairs violate their bounds.`;
  });
  return [
    count,
    matrixRow(controls, "[M], as learned", (scene) => scene.solution.metric),
    matrixRow(controls, "[C] × [positive part] of S_D − S_S", (scene) => traceDifference(scene.pairs, app.state.C)),
  ];
}

const LIVE_VALUES = { adaptive: liveEquation, "which-pairs": liveIdlePairs, "trace-difference": liveTraceDifference };

function contentOf(app, controls, name) {
  const step = TOUR[name];
  const headed = (heading, text) => element("p", {}, element("b", {}, `${heading} `), ...rich(text));
  const needsAdvice = hasFinger() && /\bdrag\b/i.test(step.action);
  const action = headed("Try.", step.action);
  if (step.onPhone) action.append(element("span", { class: "on-phone" }, ` ${step.onPhone}`));
  if (needsAdvice) action.append(WITH_A_FINGER);
  const parts = [
    element("h2", {}, step.title),
    ...step.text.map((paragraph) => richElement("p", paragraph)),
    action,
    headed("Watch.", step.watch),
    richElement("p", step.point, { class: "point" }),
  ];
  if (name === STEPS[0]) parts.push(element("small", {}, "Press any underlined word to have it explained."));
  if (name in LIVE_VALUES) parts.push(box("live", ...LIVE_VALUES[name](app, controls)));
  return parts;
}

export function tourCard(app, controls, root) {
  const card = element("aside", { class: "tour", "aria-label": "This step of the tour" });
  let liveControls;

  function showStep(name) {
    liveControls = new Controls(app);
    card.hidden = name === null;
    card.replaceChildren(...(name === null ? [] : contentOf(app, liveControls, name)));
    root.classList.toggle("on-tour", name !== null);
    root.dataset.first = TOUR[name]?.first ?? "points";
  }

  controls.watch(() => app.state.tour, showStep);
  controls.follow((scene) => {
    if (app.state.view === "bounds") liveControls.refresh(scene);
  });
  return card;
}
