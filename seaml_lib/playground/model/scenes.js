// From a state to everything that a view draws. A scene has a `refusal` in place of a solution if there is none.
import { eigen, quadratic } from "./algebra.js";
import { accuracy, drawPairs, project } from "./neighbours.js";
import { samplePreset } from "./presets.js";
import { makeRule } from "./rules.js";
import { solveSeaml } from "./seaml.js";
import { discriminants, newtonTrail, scatters, solveTraceRatio } from "./trace_ratio.js";

// Keeps the last answer, so that dragging a curve does not solve the baselines again.
function remembered(compute) {
  let last;
  return (...inputs) => {
    if (!last?.inputs.every((input, i) => input === inputs[i])) last = { inputs, answer: compute(...inputs) };
    return last.answer;
  };
}

function fit({ points, heldOut, pairs, C }, rule) {
  const bounds = pairs.map((pair) => rule.bound(pair.before, pair.similar));
  const solution = solveSeaml(pairs, bounds, C);
  const after = pairs.map((pair) => quadratic(solution.metric, pair.z));
  return { ...solution, bounds, after, accuracy: accuracy(points, heldOut, solution.metric) };
}

const preset = remembered(samplePreset);

const baselines = remembered((points, heldOut, pair_rule, seed, d_max, C) => {
  const problem = { points, heldOut, C, pairs: drawPairs(points, { pair_rule, seed, d_max }) };
  if (new Set(problem.pairs.map((pair) => pair.similar)).size < 2) return problem;
  const [adaptive, fixed] = ["adaptive", "fixed"].map((bounds) =>
    fit(problem, makeRule({ bounds, d_max, N_s: 1 }, problem.pairs)),
  );
  return { ...problem, adaptive, fixed, euclidean: accuracy(points, heldOut) };
});

export function boundsScene(state) {
  const sample = preset(state.data, state.seed);
  const [points, heldOut] = [state.points ?? sample.points, state.held_out ?? sample.heldOut];
  const problem = baselines(points, heldOut, state.pair_rule, state.seed, state.d_max, state.C);
  const { pairs, adaptive, fixed, euclidean } = problem;
  const scene = { points, heldOut, pairs, rule: makeRule(state, pairs) };
  if (!adaptive) return { ...scene, refusal: "There must be a similar pair and a dissimilar pair. Add points." };
  if (Number.isNaN(scene.rule.constants.N_d))
    return { ...scene, refusal: "Eq. (4) gives no N_d unless D_c is above 2. Raise D_c, or set N_d." };
  const isThisRule = ({ bounds }) =>
    pairs.every((pair, k) => scene.rule.bound(pair.before, pair.similar) === bounds[k]);
  const solution = [adaptive, fixed].find(isThisRule) ?? fit(problem, scene.rule);
  const scores = { rule: solution.accuracy, adaptive: adaptive.accuracy, fixed: fixed.accuracy, euclidean };
  const { metric, objective, gap, bounds, multipliers } = solution;
  // What is left of such a metric is rounding, and its shape and its accuracy would mean nothing.
  if (metric[0][0] + metric[1][1] < 1e-5)
    return { ...scene, hasCurves: true, refusal: "Under these bounds the best metric is M = 0. Raise the curves." };
  const result = {
    metric,
    objective,
    gap,
    accuracy: scores,
    points,
    pairs: pairs.map(({ i, j }) => [i, j]),
    bounds,
    multipliers,
  };
  return { ...scene, hasCurves: true, solution, result };
}

export function ratioScene(state) {
  const sample = preset(state.data_3d, state.seed);
  const [points, heldOut] = [state.points_3d ?? sample.points, state.held_out_3d ?? sample.heldOut];
  const problem = scatters(points);
  const [widest, , narrowest] = eigen(problem.B).map(({ value }) => value);
  if (!(narrowest > 1e-10 * widest && eigen(problem.A)[0].value > 1e-10 * widest)) {
    return { refusal: "The classes must have different means, and must spread in all three directions." };
  }
  const trail = newtonTrail(problem, state.rho, state.steps);
  const [here, lda] = [trail.at(-1), discriminants(problem)].map((found) => {
    const images = { points: project(points, found.plane), heldOut: project(heldOut, found.plane) };
    return { ...found, ...images, accuracy: accuracy(images.points, images.heldOut) };
  });
  const root = solveTraceRatio(problem);
  const scores = { trace_ratio: here.accuracy, lda: lda.accuracy };
  const result = {
    ...problem,
    rho: here.rho,
    f: here.f,
    root,
    ratio: here.ratio,
    lda_ratio: lda.ratio,
    accuracy: scores,
    points,
  };
  return { problem, trail, here, lda, root, result };
}
