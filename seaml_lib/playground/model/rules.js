// The three kinds of bound rule, as in seaml_lib.bounds. All distances are squared.
//
// A rule is { constants, bound }. bound(D, similar) is the bound of a pair whose distance is D before learning.
import { interpolate } from "./algebra.js";

/** Eq. (4)'s choice of N_d, which does not exist unless D_c is above 2. */
const usualN_d = (D_c) => (D_c > 2 ? -1 / Math.log1p(-2 / D_c) : Number.NaN);

/** Eq. (3). With no constants given, it is Eq. (4). */
export function adaptiveRule(settings) {
  const D_c = settings.D_c ?? settings.d_max;
  const N_s = settings.N_s ?? 1;
  const N_d = settings.N_d ?? usualN_d(D_c);
  function bound(D, similar) {
    if (similar) return D - D ** (1 / N_s) / D_c;
    return D + D_c / D ** (1 / N_d);
  }
  return { constants: { D_c, N_s, N_d }, bound };
}

/** Eq. (2). With no constants given, they are the 5th and 95th percentiles of the pairs' distances. */
export function fixedRule(settings, pairs) {
  const sorted = new Float64Array(pairs.map((pair) => pair.before)).sort();
  const upper = settings.upper ?? interpolate(sorted, 0.05);
  const lower = settings.lower ?? interpolate(sorted, 0.95);
  return { constants: { upper, lower }, bound: (_, similar) => (similar ? upper : lower) };
}

/** Heights, in multiples of d_max, at knots that are evenly spaced in plain distance. It is straight between them. */
export function freehandRule({ d_max, upper_curve, lower_curve }) {
  const upperRoots = upper_curve.map(Math.sqrt);
  const lowerRoots = lower_curve.map(Math.sqrt);
  function bound(D, similar) {
    const share = Math.min(Math.sqrt(D / d_max), 1);
    return d_max * interpolate(similar ? upperRoots : lowerRoots, share) ** 2;
  }
  return { constants: { upper_curve, lower_curve }, bound };
}

const RULES = { adaptive: adaptiveRule, fixed: fixedRule, freehand: freehandRule };

/** The rule that the state names. */
export const ruleOf = (state, pairs) => RULES[state.bounds](state, pairs);
