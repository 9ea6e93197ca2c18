// Eq. (6) in the plane: minimise |M|^2 / 2 + C * (the sum of the pairs' violations) over PSD M.
//
// Write M = [[t + u, v], [v, t - u]] / sqrt(2). Then |M| is the length of m = (t, u, v), M is PSD exactly where
// t >= hypot(u, v), and each learned distance is linear in m. With three unknowns, a barrier method needs only
// 3 x 3 Newton steps. It solves a smooth problem for each of a falling sequence of weights mu.
import { dot, mean, minus, norm, plus, scaled, solveLinear, sum } from "./algebra.js";

const SHRINK = 20; // each weight is this many times below the last
const SETTLED = 5e-7; // a centre that moved by less than this share of its length ends the search

/** A pair's violation is target - (a, b, c) . m. */
function asTerm(pair, bound) {
  const [x, y] = pair.z;
  const sign = pair.similar ? -1 : 1;
  const factor = sign * Math.SQRT1_2;
  return { a: factor * (x * x + y * y), b: factor * (x * x - y * y), c: factor * 2 * x * y, target: sign * bound };
}

function asMetric(m) {
  const [t, u, v] = scaled(m, Math.SQRT1_2);
  return [
    [t + u, v],
    [v, t - u],
  ];
}

const violationOf = (term, m) => term.target - term.a * m[0] - term.b * m[1] - term.c * m[2];
const isInsideCone = (m) => m[0] > Math.hypot(m[1], m[2]);

// Each slack is minimised out of the barrier problem in closed form. That leaves a smooth hinge in
// w = C * violation / (2 mu), whose slope is the pair's multiplier.
const multiplierAt = (C, w, root = Math.sqrt(1 + w * w)) => (C / 2) * (1 + w / (1 + root));

/** The gradient and Hessian of the smooth hinges. This is the inner loop, so its sums are written out. */
function hingeDerivatives({ terms, C }, mu, m) {
  const slope = { a: 0, b: 0, c: 0 };
  const bend = { aa: 0, ab: 0, ac: 0, bb: 0, bc: 0, cc: 0 };
  for (const term of terms) {
    const { a, b, c } = term;
    const w = (C / (2 * mu)) * violationOf(term, m);
    const root = Math.sqrt(1 + w * w);
    const multiplier = multiplierAt(C, w, root);
    const curvature = (C * C) / (4 * mu * root * (1 + root));
    slope.a -= multiplier * a;
    slope.b -= multiplier * b;
    slope.c -= multiplier * c;
    bend.aa += curvature * a * a;
    bend.ab += curvature * a * b;
    bend.ac += curvature * a * c;
    bend.bb += curvature * b * b;
    bend.bc += curvature * b * c;
    bend.cc += curvature * c * c;
  }
  const hessian = [
    [bend.aa, bend.ab, bend.ac],
    [bend.ab, bend.bb, bend.bc],
    [bend.ac, bend.bc, bend.cc],
  ];
  return { gradient: [slope.a, slope.b, slope.c], hessian };
}

/** The gradient and Hessian of |m|^2 / 2 - weight * log(t^2 - u^2 - v^2), which keeps M positive definite. */
function coneDerivatives(weight, m) {
  const mirrored = [m[0], -m[1], -m[2]];
  const depth = dot(m, mirrored);
  const push = (2 * weight) / depth;
  const hessian = mirrored.map((entry) => scaled(mirrored, (2 * push * entry) / depth));
  hessian[0][0] += 1 - push;
  hessian[1][1] += 1 + push;
  hessian[2][2] += 1 + push;
  return { gradient: minus(m, scaled(mirrored, push)), hessian };
}

function derivatives(problem, mu, m) {
  const hinges = hingeDerivatives(problem, mu, m);
  const cone = coneDerivatives(problem.terms.length * mu, m);
  const hessian = hinges.hessian.map((row, i) => plus(row, cone.hessian[i]));
  return { m, gradient: plus(hinges.gradient, cone.gradient), hessian };
}

/** The barrier is self-concordant, so a short step is safe. A long one is halved until it ends downhill. */
function stepped(problem, mu, here, step, isShort) {
  for (let length = 1; length > 1e-12; length /= 2) {
    const m = minus(here.m, scaled(step, length));
    if (!isInsideCone(m)) continue;
    const there = derivatives(problem, mu, m);
    if (isShort || dot(step, there.gradient) >= 0) return there;
  }
  return here;
}

/** The minimum of the barrier problem of weight mu, by Newton's method. */
function centreOf(problem, mu, start, tolerance) {
  let here = derivatives(problem, mu, start);
  let lastDecrement = Infinity;
  for (let count = 0; count < 100; count++) {
    const step = solveLinear(here.hessian, here.gradient);
    const decrement = dot(step, here.gradient) / mu;
    const isDownToRounding = Number.isNaN(decrement) || (lastDecrement < 0.01 && decrement > lastDecrement / 2);
    if (decrement <= tolerance || isDownToRounding) break;
    lastDecrement = decrement;
    here = stepped(problem, mu, here, step, decrement < 0.1);
  }
  return here.m;
}

function objectiveAt({ terms, C }, m) {
  const violations = terms.map((term) => Math.max(violationOf(term, m), 0));
  return dot(m, m) / 2 + C * sum(violations);
}

/** The multipliers at m, and their value in the dual, Eq. (9). No metric has an objective below that value. */
function dualAt({ terms, C }, mu, m) {
  const multipliers = terms.map((term) => multiplierAt(C, (C / (2 * mu)) * violationOf(term, m)));
  const weighted = (key) => sum(terms.map((term, k) => multipliers[k] * term[key]));
  const middle = weighted("a");
  const radius = Math.hypot(weighted("b"), weighted("c"));
  const positivePartSquared = (Math.max(middle + radius, 0) ** 2 + Math.max(middle - radius, 0) ** 2) / 2;
  return { multipliers, value: weighted("target") - positivePartSquared / 2 };
}

/** The centres lie on a path that is nearly straight in mu, so the last two point to the next. */
function nextGuess(previous, m) {
  const guess = plus(m, scaled(minus(m, previous), 1 / SHRINK));
  return isInsideCone(guess) ? guess : m;
}

/** Yields the centre m for each weight mu, once mu is small enough for m to be a candidate. */
function* centralPath(problem, typicalCost) {
  let m = [Math.SQRT2, 0, 0]; // the Euclidean metric
  let previous = m;
  // With a first weight below the start's mean cost, Newton's method would crawl along the cone's edge.
  const meanCost = problem.C * mean(problem.terms.map((term) => Math.abs(violationOf(term, m))));
  for (let mu = Math.max(meanCost, 1e-3 * typicalCost); mu > 1e-22 * typicalCost; mu /= SHRINK) {
    const isCandidate = mu < 1e-8 * typicalCost; // earlier centres only lead the way, and may be rough
    const guess = nextGuess(previous, m);
    previous = m;
    m = centreOf(problem, mu, guess, isCandidate ? 1e-20 : 0.1);
    if (isCandidate) yield { mu, m, hasSettled: norm(minus(m, previous)) < SETTLED * norm(m) };
  }
}

/** The metric for pairs { z, before, similar } and their bounds, with its multipliers, objective and gap. */
export function solveSeaml(pairs, bounds, C) {
  const problem = { terms: pairs.map((pair, k) => asTerm(pair, bounds[k])), C };
  const typicalCost = C * Math.max(...pairs.map((pair) => pair.before));
  let bestDual = { value: -Infinity };
  let solution;
  for (const { mu, m, hasSettled } of centralPath(problem, typicalCost)) {
    const dual = dualAt(problem, mu, m);
    if (dual.value > bestDual.value) bestDual = dual; // at the smallest weights, rounding spoils the multipliers
    const objective = objectiveAt(problem, m);
    const gap = Math.max(objective - bestDual.value, 0) / objective;
    solution = { metric: asMetric(m), multipliers: bestDual.multipliers, objective, gap };
    // One huge bound can swamp the objective, so a small gap alone would not show that M has settled.
    if (gap < 1e-7 && hasSettled) break;
  }
  return solution;
}
