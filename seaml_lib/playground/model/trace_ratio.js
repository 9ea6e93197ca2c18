// The trace ratio from three dimensions to two. A plane is a list of two rows, W'.
import { dot, eigen, minus, quadratic, range, scaled, times, unit } from "./algebra.js";

const meanOf = (points) => range(3).map((i) => points.reduce((sum, point) => sum + point[i], 0) / points.length);
const gram = (rows) =>
  range(3).map((i) => range(3).map((j) => rows.reduce((sum, row) => sum + row[i] * row[j], 0) / rows.length));

/** The between-class scatter A and the within-class scatter B of points [x, y, z, label]. */
export function scatters(points) {
  const middle = meanOf(points);
  const means = range(6).map((label) => meanOf(points.filter((point) => point[3] === label)));
  const A = gram(points.map((point) => minus(means[point[3]], middle)));
  return { A, B: gram(points.map((point) => minus(means[point[3]], point))) };
}

const traceOn = (matrix, plane) => quadratic(matrix, plane[0]) + quadratic(matrix, plane[1]);

/** f(rho), the plane that attains it, and that plane's ratio, to which a Newton step leads. */
export function evaluate({ A, B }, rho) {
  const [first, second] = eigen(A.map((row, i) => minus(row, B[i], rho)));
  const plane = [first.vector, second.vector];
  return { rho, f: first.value + second.value, plane, ratio: traceOn(A, plane) / traceOn(B, plane) };
}

/** The start, and where each of `steps` Newton steps ends. */
export function newtonTrail(problem, rho, steps) {
  const trail = [evaluate(problem, rho)];
  while (trail.length <= steps) trail.push(evaluate(problem, trail.at(-1).ratio));
  return trail;
}

export const solveTraceRatio = (problem) => newtonTrail(problem, 0, 30).at(-1).ratio;

/** LDA's two directions, scaled to unit noise, and the trace ratio of the plane that they span. */
export function discriminants({ A, B }) {
  const whitening = eigen(B).map(({ value, vector }) => scaled(vector, value ** -0.5));
  const back = range(3).map((i) => whitening.map((row) => row[i]));
  const whitened = whitening.map((row) => times(whitening, times(A, row)));
  const plane = eigen(whitened)
    .slice(0, 2)
    .map(({ vector }) => times(back, vector));
  const first = unit(plane[0]);
  const basis = [first, unit(minus(plane[1], first, dot(plane[1], first)))];
  return { plane, ratio: traceOn(A, basis) / traceOn(B, basis) };
}
