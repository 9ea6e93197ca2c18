// The trace ratio from three dimensions to two. A plane is a list of two rows, W'.
import {
  dot,
  eigen,
  matrixDifference,
  mean,
  minus,
  quadratic,
  range,
  scaled,
  scaledMatrix,
  scatterOf,
  times,
  transposed,
  unit,
} from "./algebra.js";
import { classOf, coordinatesOf } from "./presets.js";

const ENOUGH_STEPS = 30; // Newton's method needs a handful

const meanOf = (points) => range(3).map((axis) => mean(points.map((point) => point[axis])));
const covariance = (offsets) => scaledMatrix(scatterOf(offsets, 3), 1 / offsets.length);

/** The between-class scatter A and the within-class scatter B of points [x, y, z, label]. */
export function scatters(points) {
  const middle = meanOf(points);
  const classMeans = new Map();
  for (const label of new Set(points.map(classOf))) {
    classMeans.set(label, meanOf(points.filter((point) => classOf(point) === label)));
  }
  const between = points.map((point) => minus(classMeans.get(classOf(point)), middle));
  const within = points.map((point) => minus(coordinatesOf(point), classMeans.get(classOf(point))));
  return { A: covariance(between), B: covariance(within) };
}

function ratioOn({ A, B }, plane) {
  const trace = (matrix) => quadratic(matrix, plane[0]) + quadratic(matrix, plane[1]);
  return trace(A) / trace(B);
}

/** f(rho), the plane that attains it, and that plane's ratio, to which a Newton step leads. */
export function evaluate(problem, rho) {
  const [first, second] = eigen(matrixDifference(problem.A, scaledMatrix(problem.B, rho)));
  const plane = [first.vector, second.vector];
  return { rho, f: first.value + second.value, plane, ratio: ratioOn(problem, plane) };
}

/** The start, and where each of `steps` Newton steps ends. */
export function newtonTrail(problem, rho, steps) {
  const trail = [evaluate(problem, rho)];
  while (trail.length <= steps) trail.push(evaluate(problem, trail.at(-1).ratio));
  return trail;
}

export const solveTraceRatio = (problem) => newtonTrail(problem, 0, ENOUGH_STEPS).at(-1).ratio;

function orthonormal([first, second]) {
  const along = unit(first);
  const across = minus(second, scaled(along, dot(second, along)));
  return [along, unit(across)];
}

/** LDA's two directions, scaled to unit noise, and the trace ratio of the plane that they span. */
export function discriminants(problem) {
  const whitening = eigen(problem.B).map(({ value, vector }) => scaled(vector, 1 / Math.sqrt(value)));
  const whitenedA = whitening.map((row) => times(whitening, times(problem.A, row)));
  const topTwo = eigen(whitenedA).slice(0, 2);
  const plane = topTwo.map(({ vector }) => times(transposed(whitening), vector));
  return { plane, ratio: ratioOn(problem, orthonormal(plane)) };
}
