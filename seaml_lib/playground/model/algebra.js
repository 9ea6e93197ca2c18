// Vectors are arrays, and matrices are arrays of rows. Nothing here is larger than 3 x 3.

export const range = (count) => Array.from({ length: count }, (_, i) => i);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const dot = (a, b) => a.reduce((sum, entry, i) => sum + entry * b[i], 0);
export const times = (matrix, vector) => matrix.map((row) => dot(row, vector));
export const quadratic = (matrix, vector) => dot(vector, times(matrix, vector));
export const scaled = (vector, factor) => vector.map((entry) => factor * entry);
export const minus = (a, b, factor = 1) => a.map((entry, i) => entry - factor * b[i]);
export const unit = (vector) => scaled(vector, 1 / Math.hypot(...vector));

/** Gauss-Jordan elimination, which needs no pivoting for a positive definite matrix. */
export function solveLinear(matrix, vector) {
  let rows = matrix.map((row, i) => [...row, vector[i]]);
  for (let i = 0; i < rows.length; i++) {
    const pivot = scaled(rows[i], 1 / rows[i][i]);
    rows = rows.map((row, j) => (j === i ? pivot : minus(row, pivot, row[i])));
  }
  return rows.map((row) => row.at(-1));
}

/** The { value, vector } pairs of a symmetric matrix, the largest first, by Jacobi's rotations. */
export function eigen(matrix) {
  const vectors = matrix.map((row, i) => row.map((_, j) => Number(i === j)));
  for (let sweep = 0; sweep < 6; sweep++) {
    for (let i = 1; i < vectors.length; i++) {
      for (let j = 0; j < i; j++) {
        const [p, q] = [vectors[i], vectors[j]];
        const tangent = (2 * dot(p, times(matrix, q))) / (quadratic(matrix, p) - quadratic(matrix, q));
        const angle = Math.atan(tangent || 0) / 2;
        vectors[i] = minus(scaled(p, Math.cos(angle)), q, -Math.sin(angle));
        vectors[j] = minus(scaled(q, Math.cos(angle)), p, Math.sin(angle));
      }
    }
  }
  return vectors.map((vector) => ({ value: quadratic(matrix, vector), vector })).sort((a, b) => b.value - a.value);
}
