// From a state to everything that the view of the trace ratio draws.
import { eigen, times } from "./algebra.js";
import { accuracy } from "./neighbours.js";
import { classOf, coordinatesOf, samplePreset } from "./presets.js";
import { discriminants, newtonTrail, scatters, solveTraceRatio } from "./trace_ratio.js";

const NO_RATIO = "The classes must have different means, and must spread in all three directions.";

function hasRatio({ A, B }) {
  const noise = eigen(B);
  const negligible = 1e-10 * noise[0].value;
  return noise[2].value > negligible && eigen(A)[0].value > negligible;
}

/** What was `found`, with the points as its plane shows them, and their accuracy there. */
function withImages(found, points, heldOut) {
  const project = (point) => [...times(found.plane, coordinatesOf(point)), classOf(point)];
  const images = { points: points.map(project), heldOut: heldOut.map(project) };
  return { ...found, ...images, accuracy: accuracy(images.points, images.heldOut) };
}

/** Newton's `trail`, its end `here`, LDA's plane and a `result` for Python, or else a `refusal`. */
export function ratioScene(state) {
  const preset = samplePreset(state.data_3d, state.seed);
  const points = state.points_3d ?? preset.points;
  const heldOut = state.held_out_3d ?? preset.heldOut;
  const problem = scatters(points);
  if (!hasRatio(problem)) return { points, heldOut, refusal: NO_RATIO };

  const trail = newtonTrail(problem, state.rho, state.steps);
  const here = withImages(trail.at(-1), points, heldOut);
  const lda = withImages(discriminants(problem), points, heldOut);
  const root = solveTraceRatio(problem);
  const result = {
    A: problem.A,
    B: problem.B,
    rho: here.rho,
    f: here.f,
    root,
    ratio: here.ratio,
    lda_ratio: lda.ratio,
    accuracy: { trace_ratio: here.accuracy, lda: lda.accuracy },
    points,
  };
  const isAtRoot = Math.abs(here.rho - root) <= 1e-10 * root;
  return { points, heldOut, problem, trail, here, lda, root, isAtRoot, result };
}
