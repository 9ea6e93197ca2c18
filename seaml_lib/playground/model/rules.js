// The three kinds of bound rule, as in seaml_lib.bounds and DrawnBounds. All distances are squared.
import { clamp, range } from "./algebra.js";

const KNOTS = 13;

// The value at this share of the way along a list. For a sorted list, that is a percentile.
function along(values, share) {
  const place = share * (values.length - 1);
  const below = values[Math.floor(place)];
  return below + (place % 1) * (values[Math.ceil(place)] - below);
}

function adaptiveRule({ d_max, D_c: given, N_s, N_d: rate }) {
  const D_c = given ?? d_max;
  const N_d = rate ?? (D_c > 2 ? -1 / Math.log1p(-2 / D_c) : Number.NaN);
  const bound = (D, similar) => (similar ? D - D ** (1 / N_s) / D_c : D + D_c / D ** (1 / N_d));
  // The constants that take a curve through (D, value). On the left, N_d has little hold on f_d.
  function bend(D, similar, value) {
    // f_s reaches the diagonal only as D_c grows without limit, which would throw f_d out of the picture.
    if (similar) return { N_d, D_c: Math.min(D ** (1 / N_s) / Math.max(D - value, 0), Math.max(D_c, d_max)) };
    const lift = Math.max(value - D, 1e-9);
    if (D < Math.max(d_max / 5, 1.5)) return { N_d, D_c: lift * D ** (1 / N_d) };
    // No N_d lifts f_d by more than D_c, so beyond that D_c takes over.
    return { N_d: Math.log(D) / Math.max(Math.log(D_c / lift), 0), D_c: Math.max(D_c, lift) };
  }
  const handles = [
    { D: Math.max(1, d_max / 50), similar: false, name: "D_c" },
    { D: 0.8 * d_max, similar: false, name: "N_d" },
    { D: 0.8 * d_max, similar: true, name: "D_c" },
  ];
  return { constants: { D_c, N_s, N_d }, bound, bend, handles };
}

function fixedRule(state, pairs) {
  const sorted = Float64Array.from(pairs, (pair) => pair.before).sort();
  const upper = state.upper ?? along(sorted, 0.05);
  const lower = state.lower ?? along(sorted, 0.95);
  return {
    constants: { upper, lower },
    bound: (_, similar) => (similar ? upper : lower),
    bend: (_, similar, value) => (similar ? { upper: value } : { lower: value }),
    handles: [false, true].map((similar) => ({ D: 0.8 * state.d_max, similar, name: similar ? "u" : "l" })),
  };
}

const knots = (d_max) => range(KNOTS).map((k) => d_max * (k / (KNOTS - 1)) ** 2);
const heights = (bound, d_max, similar) =>
  knots(d_max).map((D) => clamp(bound(D || 1e-4 * d_max, similar) / d_max, 0, 6));

/** A rule's curves as the settings of a freehand rule. */
export const traced = ({ bound }, d_max) => ({
  upper_curve: heights(bound, d_max, true),
  lower_curve: heights(bound, d_max, false),
});

// The curves are multiples of d_max at knots that are evenly spaced in plain distance, and straight between them.
function freehandRule({ d_max, upper_curve, lower_curve }) {
  const share = (D) => Math.min(Math.sqrt(D / d_max), 1);
  const [upper, lower] = [upper_curve, lower_curve].map((curve) => curve.map(Math.sqrt));
  const bound = (D, similar) => d_max * along(similar ? upper : lower, share(D)) ** 2;
  function bend(D, similar, value) {
    const given = similar ? upper_curve : lower_curve;
    const curve = given.length === KNOTS ? given : heights(bound, d_max, similar);
    return { [similar ? "upper_curve" : "lower_curve"]: curve.with(Math.round(share(D) * (KNOTS - 1)), value / d_max) };
  }
  const handles = [false, true].flatMap((similar) => knots(d_max).map((D) => ({ D, similar })));
  return { constants: {}, bound, bend, handles };
}

/**
 * The rule that the state names. bound(D, similar) evaluates it, and bend(D, similar, value) gives the settings
 * that take its curve through that point.
 */
export const makeRule = (state, pairs) =>
  ({ adaptive: adaptiveRule, fixed: fixedRule, freehand: freehandRule })[state.bounds](state, pairs);
