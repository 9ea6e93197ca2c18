// Vectors are arrays, and matrices are arrays of rows. Nothing here is larger than 3 x 3.

export const range = (count) => new Array(count).fill(0).map((_, i) => i);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const mean = (values) => sum(values) / values.length;

export const dot = (a, b) => a.reduce((total, entry, i) => total + entry * b[i], 0);
export const norm = (vector) => Math.hypot(...vector);
export const scaled = (vector, factor) => vector.map((entry) => factor * entry);
export const plus = (a, b) => a.map((entry, i) => entry + b[i]);
export const minus = (a, b) => a.map((entry, i) => entry - b[i]);
export const unit = (vector) => scaled(vector, 1 / norm(vector));

export const identity = (size) => range(size).map((i) => range(size).map((j) => (i === j ? 1 : 0)));
export const transposed = (matrix) => matrix[0].map((_, j) => matrix.map((row) => row[j]));
export const times = (matrix, vector) => matrix.map((row) => dot(row, vector));
export const quadratic = (matrix, vector) => dot(vector, times(matrix, vector));
export const scaledMatrix = (matrix, factor) => matrix.map((row) => scaled(row, factor));
export const matrixDifference = (a, b) => a.map((row, i) => minus(row, b[i]));

/** The sum of z z' over the vectors z, each of `size` entries. */
export function scatterOf(vectors, size) {
  const entry = (i, j) => sum(vectors.map((z) => z[i] * z[j]));
  return range(size).map((i) => range(size).map((j) => entry(i, j)));
}

/** The value at this share of the way along a list. For a sorted list, that is a percentile. */
export function interpolate(values, share) {
  const place = share * (values.length - 1);
  const below = values[Math.floor(place)];
  const above = values[Math.ceil(place)];
  return below + (place % 1) * (above - below);
}

/** Gauss-Jordan elimination, which needs no pivoting for a positive definite matrix. */
export function solveLinear(matrix, vector) {
  let rows = matrix.map((row, i) => [...row, vector[i]]);
  for (let i = 0; i < rows.length; i++) {
    const pivot = scaled(rows[i], 1 / rows[i][i]);
    rows = rows.map((row) => minus(row, scaled(pivot, row[i])));
    rows[i] = pivot;
  }
  return rows.map((row) => row.at(-1));
}

/** Turns two orthogonal vectors within their plane, until p' matrix q is zero. */
function jacobiRotation(matrix, p, q) {
  const coupling = dot(p, times(matrix, q));
  if (coupling === 0) return [p, q];
  const angle = Math.atan((2 * coupling) / (quadratic(matrix, p) - quadratic(matrix, q))) / 2;
  const cos = Math.cos(angle);
  const sin = Math.sin(angle);
  return [plus(scaled(p, cos), scaled(q, sin)), minus(scaled(q, cos), scaled(p, sin))];
}

/** The { value, vector } pairs of a symmetric matrix, the largest first, by Jacobi's method. */
export function eigen(matrix) {
  const vectors = identity(matrix.length);
  for (let sweep = 0; sweep < 6; sweep++) {
    for (let i = 1; i < vectors.length; i++) {
      for (let j = 0; j < i; j++) {
        [vectors[i], vectors[j]] = jacobiRotation(matrix, vectors[i], vectors[j]);
      }
    }
  }
  const pairs = vectors.map((vector) => ({ value: quadratic(matrix, vector), vector }));
  return pairs.sort((a, b) => b.value - a.value);
}

/** A symmetric matrix with its negative eigenvalues set to zero. */
export function positivePart(matrix) {
  const positive = eigen(matrix).filter(({ value }) => value > 0);
  const roots = positive.map(({ value, vector }) => scaled(vector, Math.sqrt(value)));
  return scatterOf(roots, matrix.length);
}
