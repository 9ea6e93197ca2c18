// Eq. (6) in the plane: minimise |M|^2 / 2 + C * (the sum of the pairs' violations) over PSD M.
//
// Write M = [[t + u, v], [v, t - u]] / sqrt(2). Then |M| is the length of m = (t, u, v), M is PSD exactly where
// t >= hypot(u, v), and each learned distance is linear in m. With three unknowns, a barrier method needs only
// 3 x 3 Newton steps.
import { dot, solveLinear } from "./algebra.js";

// A pair's violation is target - (a, b, c) . m.
function asTerm({ z: [x, y], similar }, bound) {
  const sign = similar ? -1 : 1;
  const [a, b, c] = [x * x + y * y, x * x - y * y, 2 * x * y].map((entry) => sign * entry * Math.SQRT1_2);
  return { a, b, c, target: sign * bound };
}

const violationOf = ({ a, b, c, target }, m) => target - a * m[0] - b * m[1] - c * m[2];
const insideCone = (m) => m[0] > Math.hypot(m[1], m[2]);

// The derivatives of the barrier problem of weight mu. Each slack is minimised out in closed form, which
// leaves a smooth hinge whose slope is the pair's multiplier.
function derivatives(terms, C, mu, m) {
  const mirrored = [m[0], -m[1], -m[2]];
  const depth = dot(m, mirrored);
  const push = (2 * terms.length * mu) / depth;
  const gradient = m.map((entry, i) => entry - push * mirrored[i]);
  const diagonal = [1 - push, 1 + push, 1 + push];
  const hessian = mirrored.map((a, i) => mirrored.map((b, j) => (2 * push * a * b) / depth + (i === j) * diagonal[i]));
  const multipliers = new Float64Array(terms.length);
  const [top, middle, bottom] = hessian;
  for (let k = 0; k < terms.length; k++) {
    const { a, b, c } = terms[k];
    const w = (C * violationOf(terms[k], m)) / (2 * mu);
    const root = Math.sqrt(1 + w * w);
    const curvature = (C * C) / (4 * mu * root * (1 + root));
    multipliers[k] = (C / 2) * (1 + w / (1 + root));
    gradient[0] -= multipliers[k] * a;
    gradient[1] -= multipliers[k] * b;
    gradient[2] -= multipliers[k] * c;
    top[0] += curvature * a * a;
    top[1] += curvature * a * b;
    top[2] += curvature * a * c;
    middle[1] += curvature * b * b;
    middle[2] += curvature * b * c;
    bottom[2] += curvature * c * c;
  }
  [middle[0], bottom[0], bottom[1]] = [top[1], top[2], middle[2]];
  return { m, gradient, hessian, multipliers };
}

function centre(terms, C, mu, start) {
  let here = derivatives(terms, C, mu, start);
  for (let count = 0; count < 60; count++) {
    const step = solveLinear(here.hessian, here.gradient);
    const decrement = dot(step, here.gradient) / mu;
    if (!(decrement > 1e-9)) break;
    // The barrier is self-concordant, so a short step is safe. A long one is halved until it ends downhill.
    for (let length = 1; length > 1e-12; length /= 2) {
      const m = here.m.map((entry, i) => entry - length * step[i]);
      const there = insideCone(m) && derivatives(terms, C, mu, m);
      if (there && (decrement < 0.1 || dot(step, there.gradient) >= 0)) {
        here = there;
        break;
      }
    }
  }
  return here;
}

// The objective, and its relative gap to the dual, Eq. (9). The gap holds however the iterate was found.
function certify(terms, C, { m, multipliers }) {
  const weighted = (key) => terms.reduce((sum, term, k) => sum + multipliers[k] * term[key], 0);
  const objective = terms.reduce((sum, term) => sum + C * Math.max(violationOf(term, m), 0), dot(m, m) / 2);
  const [t, radius] = [weighted("a"), Math.hypot(weighted("b"), weighted("c"))];
  const dual = weighted("target") - (Math.max(t + radius, 0) ** 2 + Math.max(t - radius, 0) ** 2) / 4;
  return { objective, gap: Math.max(objective - dual, 0) / objective };
}

/** The metric for pairs { z, before, similar } and their bounds, with its multipliers, objective and gap. */
export function solveSeaml(pairs, bounds, C) {
  const terms = pairs.map((pair, k) => asTerm(pair, bounds[k]));
  const typicalCost = C * Math.max(...pairs.map((pair) => pair.before));
  let iterate = { m: [Math.SQRT2, 0, 0] };
  for (let mu = typicalCost; mu > 1e-16 * typicalCost; mu /= 20) {
    iterate = centre(terms, C, mu, iterate.m);
    // One huge bound can swamp the objective, so a small gap alone would not show that M has settled.
    if (mu < 1e-8 * typicalCost && certify(terms, C, iterate).gap < 1e-7) break;
  }
  const [t, u, v] = iterate.m.map((entry) => entry * Math.SQRT1_2);
  const metric = [
    [t + u, v],
    [v, t - u],
  ];
  return { metric, multipliers: iterate.multipliers, ...certify(terms, C, iterate) };
}
