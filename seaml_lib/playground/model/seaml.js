// Eq. (6) in the plane: minimise |M|^2 / 2 + C * (the sum of the pairs' violations) over PSD M.
//
// Write M = [[t + u, v], [v, t - u]] / sqrt(2). Then |M| is the length of m = (t, u, v), M is PSD exactly where
// t >= hypot(u, v), and each learned distance is linear in m. With three unknowns, a barrier method needs only
// 3 x 3 Newton steps.
import { dot, minus, solveLinear } from "./algebra.js";

const SHRINK = 20; // each barrier problem's weight is this many times below the last one's

// A pair's violation is target - (a, b, c) . m.
function asTerm({ z: [x, y], similar }, bound) {
  const sign = similar ? -1 : 1;
  const [a, b, c] = [x * x + y * y, x * x - y * y, 2 * x * y].map((entry) => sign * entry * Math.SQRT1_2);
  return { a, b, c, target: sign * bound };
}

const violationOf = ({ a, b, c, target }, m) => target - a * m[0] - b * m[1] - c * m[2];
const insideCone = (m) => m[0] > Math.hypot(m[1], m[2]);

// Each slack is minimised out of the barrier problem of weight mu in closed form. That leaves a smooth hinge in
// w = C * violation / (2 mu), whose slope is the pair's multiplier.
const multiplierAt = (C, w) => (C / 2) * (1 + w / (1 + Math.sqrt(1 + w * w)));

function derivatives(terms, C, mu, m) {
  let [ga, gb, gc, aa, ab, ac, bb, bc, cc] = Array(9).fill(0);
  for (const term of terms) {
    const { a, b, c } = term;
    const w = (C / (2 * mu)) * violationOf(term, m);
    const root = Math.sqrt(1 + w * w);
    const multiplier = multiplierAt(C, w);
    const curvature = (C * C) / (4 * mu * root * (1 + root));
    ga += multiplier * a;
    gb += multiplier * b;
    gc += multiplier * c;
    aa += curvature * a * a;
    ab += curvature * a * b;
    ac += curvature * a * c;
    bb += curvature * b * b;
    bc += curvature * b * c;
    cc += curvature * c * c;
  }
  // The norm and the cone's barrier add their shares.
  const mirrored = [m[0], -m[1], -m[2]];
  const depth = dot(m, mirrored);
  const push = (2 * terms.length * mu) / depth;
  const hessian = [
    [aa + 1 - push, ab, ac],
    [ab, bb + 1 + push, bc],
    [ac, bc, cc + 1 + push],
  ].map((row, i) => minus(row, mirrored, (-2 * push * mirrored[i]) / depth));
  return { m, hessian, gradient: minus(minus(m, mirrored, push), [ga, gb, gc]) };
}

function centre(terms, C, mu, start, tolerance) {
  let here = derivatives(terms, C, mu, start);
  let last = Infinity;
  for (let count = 0; count < 100; count++) {
    const step = solveLinear(here.hessian, here.gradient);
    const decrement = dot(step, here.gradient) / mu;
    if (!(decrement > tolerance) || (last < 0.01 && decrement > last / 2)) break; // done, or down to rounding
    last = decrement;
    // The barrier is self-concordant, so a short step is safe. A long one is halved until it ends downhill.
    for (let length = 1; length > 1e-12; length /= 2) {
      const m = minus(here.m, step, length);
      const there = insideCone(m) && derivatives(terms, C, mu, m);
      if (there && (decrement < 0.1 || dot(step, there.gradient) >= 0)) {
        here = there;
        break;
      }
    }
  }
  return here.m;
}

// The objective, and its relative gap to the dual, Eq. (9). The gap holds however the iterate was found.
function certify(terms, C, mu, m) {
  const multipliers = terms.map((term) => multiplierAt(C, (C / (2 * mu)) * violationOf(term, m)));
  const weighted = (key) => terms.reduce((sum, term, k) => sum + multipliers[k] * term[key], 0);
  const objective = terms.reduce((sum, term) => sum + C * Math.max(violationOf(term, m), 0), dot(m, m) / 2);
  const [t, radius] = [weighted("a"), Math.hypot(weighted("b"), weighted("c"))];
  const dual = weighted("target") - (Math.max(t + radius, 0) ** 2 + Math.max(t - radius, 0) ** 2) / 4;
  return { m, multipliers, objective, gap: Math.max(objective - dual, 0) / objective };
}

/** The metric for pairs { z, before, similar } and their bounds, with its multipliers, objective and gap. */
export function solveSeaml(pairs, bounds, C) {
  const terms = pairs.map((pair, k) => asTerm(pair, bounds[k]));
  const typicalCost = C * Math.max(...pairs.map((pair) => pair.before));
  let [m, before, best] = [[Math.SQRT2, 0, 0]];
  // The first weight is the start's mean cost. With less, Newton's method would crawl along the cone's edge.
  const meanCost = terms.reduce((sum, term) => sum + C * Math.abs(violationOf(term, m)), 0) / terms.length;
  for (let mu = Math.max(meanCost, 1e-3 * typicalCost); mu > 1e-22 * typicalCost; mu /= SHRINK) {
    // One huge bound can swamp the objective, so an early small gap would not show that M has settled.
    const isLate = mu < 1e-8 * typicalCost;
    // The central path is nearly straight in mu, so the last two centres point to the next.
    const guess = before && minus(m, minus(before, m), 1 / SHRINK);
    [before, m] = [m, centre(terms, C, mu, guess && insideCone(guess) ? guess : m, isLate ? 1e-20 : 0.1)];
    const found = isLate && certify(terms, C, mu, m);
    if (found && !(best?.gap < found.gap)) best = found; // at the smallest weights, rounding takes over
    if (best?.gap < 1e-7) break;
  }
  const [t, u, v] = best.m.map((entry) => entry * Math.SQRT1_2);
  const metric = [
    [t + u, v],
    [v, t - u],
  ];
  return { metric, ...best };
}
