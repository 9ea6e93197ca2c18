// What a drag does to a rule. A grip, { D, similar }, is the place at which a curve is held.
import { edited } from "../state/settings.js";
import { clamp, range } from "./algebra.js";
import { adaptiveRule, freehandRule } from "./rules.js";

export const HIGHEST_BOUND = 6; // in multiples of d_max
const KNOTS = 13;

const knotsOf = (d_max) => range(KNOTS).map((k) => d_max * (k / (KNOTS - 1)) ** 2);
const curveName = (similar) => (similar ? "upper_curve" : "lower_curve");

/** The grips that are drawn as handles. Some carry the name of the constant that they change. */
export function handlesOf({ bounds, d_max }) {
  if (bounds === "freehand") {
    return [false, true].flatMap((similar) => knotsOf(d_max).map((D) => ({ D, similar })));
  }
  if (bounds === "fixed") {
    return [
      { D: 0.8 * d_max, similar: false, name: "l" },
      { D: 0.8 * d_max, similar: true, name: "u" },
    ];
  }
  return [
    { D: Math.max(1, d_max / 50), similar: false, name: "D_c" },
    { D: 0.8 * d_max, similar: false, name: "N_d" },
    { D: 0.8 * d_max, similar: true },
  ];
}

function heightsAtKnots(rule, d_max, similar) {
  return knotsOf(d_max).map((knot) => {
    const D = Math.max(knot, 1e-4 * d_max); // Eq. (3) is infinite at zero
    return clamp(rule.bound(D, similar) / d_max, 0, HIGHEST_BOUND);
  });
}

/** The state with a freehand rule that runs along the curves of `rule`. */
export function traced(state, rule) {
  return edited(state, {
    bounds: "freehand",
    upper_curve: heightsAtKnots(rule, state.d_max, true),
    lower_curve: heightsAtKnots(rule, state.d_max, false),
  });
}

/** Moves the knot nearest to the grip. */
function withKnotAt(state, { D, similar }, height) {
  let curve = state[curveName(similar)];
  if (curve.length !== KNOTS) curve = heightsAtKnots(freehandRule(state), state.d_max, similar);
  const knot = Math.round(Math.sqrt(D / state.d_max) * (KNOTS - 1));
  return edited(state, { [curveName(similar)]: curve.with(knot, height / state.d_max) });
}

/** Moves a whole freehand curve up or down, by the same step everywhere on the picture's square-root scale. */
function withCurveAt(state, { D, similar }, height) {
  const now = freehandRule(state).bound(D, similar);
  const step = Math.sqrt(height / state.d_max) - Math.sqrt(now / state.d_max);
  const moved = state[curveName(similar)].map((value) => Math.max(Math.sqrt(value) + step, 0) ** 2);
  return edited(state, { [curveName(similar)]: moved });
}

/** Solves height = D + D_c / D^(1/N_d) for one of the two constants. */
function constantsThrough(state, D, height) {
  const { D_c, N_d } = adaptiveRule(state).constants;
  const lift = Math.max(height - D, 1e-9);
  const isOnTheLeft = D < Math.max(state.d_max / 5, 1.5); // where N_d has little hold on the curve
  if (isOnTheLeft) return { D_c: lift * D ** (1 / N_d), N_d };
  if (lift < D_c) return { D_c, N_d: Math.log(D) / Math.log(D_c / lift) };
  // No N_d lifts the curve by more than D_c, so from there on D_c takes over.
  return { D_c: lift, N_d: Infinity };
}

/** Where Eq. (3) cannot follow, the rule becomes freehand. It cannot move the similar pairs' curve alone at all. */
function withAdaptiveAt(state, grip, height) {
  if (!grip.similar) {
    const bent = edited(state, constantsThrough(state, grip.D, height));
    const miss = Math.sqrt(adaptiveRule(bent).bound(grip.D, false)) - Math.sqrt(height);
    if (Math.abs(miss) < 0.02 * Math.sqrt(state.d_max)) return bent;
  }
  return withCurveAt(traced(state, adaptiveRule(state)), grip, height);
}

/** The state in which the curve that is held at `grip` has this height there. */
export function bent(state, grip, height) {
  if (state.bounds === "adaptive") return withAdaptiveAt(state, grip, height);
  if (state.bounds === "freehand") return withKnotAt(state, grip, height);
  return edited(state, grip.similar ? { upper: height } : { lower: height });
}
