// From a state to everything that the view of the bounds draws.
import { matrixDifference, positivePart, quadratic, scaledMatrix, scatterOf } from "./algebra.js";
import { accuracy } from "./neighbours.js";
import { drawPairs } from "./pairs.js";
import { samplePreset } from "./presets.js";
import { adaptiveRule, fixedRule, ruleOf } from "./rules.js";
import { solveSeaml } from "./seaml.js";

const NO_PAIRS = "There must be a [similar] pair and a [dissimilar] pair. Add points.";
const NO_RULE = "[Eq. (4)] gives no [N_d] unless [D_c] is above 2. Raise D_c, or set N_d.";
const NO_METRIC = "Under these [bounds|bound] the best [metric|M] is M = 0. Raise the curves.";

/** `compute`, made to keep its last answer, so that dragging a curve does not solve the baselines again. */
function remembered(compute) {
  let lastInputs = [];
  let lastAnswer;
  return (...inputs) => {
    if (inputs.some((input, i) => input !== lastInputs[i])) {
      lastAnswer = compute(...inputs);
      lastInputs = inputs;
    }
    return lastAnswer;
  };
}

function fit({ points, heldOut, pairs, C }, rule) {
  const bounds = pairs.map((pair) => rule.bound(pair.before, pair.similar));
  const solution = solveSeaml(pairs, bounds, C);
  const after = pairs.map((pair) => quadratic(solution.metric, pair.z));
  return { ...solution, bounds, after, accuracy: accuracy(points, heldOut, solution.metric) };
}

const presetOf = remembered(samplePreset);

/** The pairs, and the three distances with which any rule is compared. Without pairs of both kinds there are none. */
const problemOf = remembered((points, heldOut, pair_rule, seed, d_max, C) => {
  const pairs = drawPairs(points, { pair_rule, seed, d_max });
  const problem = { points, heldOut, pairs, C };
  const kinds = new Set(pairs.map((pair) => pair.similar));
  if (kinds.size < 2) return problem;
  const baselines = {
    adaptive: fit(problem, adaptiveRule({ d_max })),
    fixed: fit(problem, fixedRule({}, pairs)),
    euclidean: { accuracy: accuracy(points, heldOut) },
  };
  return { ...problem, baselines };
});

function solutionOf(problem, rule) {
  const { adaptive, fixed } = problem.baselines;
  const bounds = problem.pairs.map((pair) => rule.bound(pair.before, pair.similar));
  const hasTheseBounds = (baseline) => baseline.bounds.every((bound, k) => bound === bounds[k]);
  return [adaptive, fixed].find(hasTheseBounds) ?? fit(problem, rule);
}

/** What Python gets as `Playground.result`. */
function resultOf({ points, pairs, baselines }, solution) {
  return {
    metric: solution.metric,
    objective: solution.objective,
    gap: solution.gap,
    accuracy: {
      rule: solution.accuracy,
      adaptive: baselines.adaptive.accuracy,
      fixed: baselines.fixed.accuracy,
      euclidean: baselines.euclidean.accuracy,
    },
    points,
    pairs: pairs.map(({ i, j }) => [i, j]),
    bounds: solution.bounds,
    multipliers: solution.multipliers,
  };
}

/** The points, the pairs and the rule, with a `solution` and a `result`, or else a `refusal` that says why not. */
export function boundsScene(state) {
  const preset = presetOf(state.data, state.seed);
  const points = state.points ?? preset.points;
  const heldOut = state.held_out ?? preset.heldOut;
  const problem = problemOf(points, heldOut, state.pair_rule, state.seed, state.d_max, state.C);
  const rule = ruleOf(state, problem.pairs);
  const scene = { points, heldOut, pairs: problem.pairs, rule };
  if (!problem.baselines) return { ...scene, refusal: NO_PAIRS };
  if (Number.isNaN(rule.constants.N_d)) return { ...scene, refusal: NO_RULE };

  const solution = solutionOf(problem, rule);
  const trace = solution.metric[0][0] + solution.metric[1][1];
  // What is left of such a metric is rounding, and its shape and its accuracy would mean nothing.
  if (trace < 1e-5) return { ...scene, hasCurves: true, refusal: NO_METRIC };
  return { ...scene, hasCurves: true, solution, result: resultOf(problem, solution) };
}

/** Whether pair number k misses its bound ("violated"), lies on it ("tight"), or has room to spare ("idle"). */
export function standingOf({ pairs, solution }, k) {
  const excess = solution.after[k] - solution.bounds[k];
  const violation = pairs[k].similar ? excess : -excess;
  if (Math.abs(violation) < 1e-5 * Math.abs(solution.bounds[k])) return "tight";
  return violation > 0 ? "violated" : "idle";
}

/** The metric that is learned when the pairs with room to spare are thrown away. */
export function metricWithoutIdlePairs(scene, C) {
  const pulls = (_, k) => standingOf(scene, k) !== "idle";
  return solveSeaml(scene.pairs.filter(pulls), scene.solution.bounds.filter(pulls), C).metric;
}

/** C times the positive part of S_D - S_S, which is the metric whenever every pair violates its bound. */
export function traceDifference(pairs, C) {
  const differences = (similar) => pairs.filter((pair) => pair.similar === similar).map((pair) => pair.z);
  const S_D = scatterOf(differences(false), 2);
  const S_S = scatterOf(differences(true), 2);
  return scaledMatrix(positivePart(matrixDifference(S_D, S_S)), C);
}
