// Pairs of points, and the vote of three neighbours. A point is [x, y, label].
import { dot, scaled, times } from "./algebra.js";
import { hash } from "./presets.js";

const PAIRS_OF_A_KIND = 200;
const COINCIDENT = 1e-12; // such a pair has no direction, and its adaptive bound could overflow
const MOST_POINTS = 1024; // so that i * MOST_POINTS + j names the pair (i, j)

// The pairs of one kind that the rule allows. As in sample_pairs, "near" takes three neighbours a point.
function candidates(points, similar, rule) {
  const names = [];
  points.forEach(([x, y, label], i) => {
    const distance = (j) => (points[j][0] - x) ** 2 + (points[j][1] - y) ** 2;
    const partners = [];
    for (let j = rule === "near" ? 0 : i; j < points.length; j++) {
      if ((points[j][2] === label) === similar && distance(j) > COINCIDENT) partners.push(j);
    }
    if (rule === "near") partners.sort((a, b) => distance(a) - distance(b)).splice(3);
    for (const j of partners) names.push(Math.min(i, j) * MOST_POINTS + Math.max(i, j));
  });
  return rule === "near" ? [...new Set(names)] : names;
}

/** Up to 200 pairs of each kind, scaled so that the largest squared distance is d_max. */
export function drawPairs(points, { pair_rule, seed, d_max }) {
  const pairs = [true, false].flatMap((similar) => {
    // A pair's place in the draw depends on that pair alone, so editing one point leaves the others' pairs be.
    const place = (name) => hash(hash(seed) + name);
    const names = candidates(points, similar, pair_rule);
    const last = new Uint32Array(names.map(place)).sort()[PAIRS_OF_A_KIND - 1] ?? Infinity;
    return names
      .filter((name) => place(name) <= last)
      .map((name) => {
        const [i, j] = [Math.floor(name / MOST_POINTS), name % MOST_POINTS];
        return { i, j, similar, z: [points[i][0] - points[j][0], points[i][1] - points[j][1]] };
      });
  });
  const scale = d_max / Math.max(...pairs.map(({ z }) => dot(z, z)));
  return pairs.map(({ i, j, similar, z }) => ({
    i,
    j,
    similar,
    z: scaled(z, Math.sqrt(scale)),
    before: scale * dot(z, z),
  }));
}

/** The function (x, y) => label of 3-NN under a metric. Three different votes go to the nearest. */
export function classifier(points, [[a, b], [, c]]) {
  const [xs, ys] = [0, 1].map((axis) => Float64Array.from(points, (point) => point[axis]));
  return (x, y) => {
    let d1 = Infinity,
      d2 = Infinity,
      d3 = Infinity,
      first = 0,
      second = 0,
      third = 0;
    for (let i = 0; i < xs.length; i++) {
      const dx = xs[i] - x,
        dy = ys[i] - y;
      const d = a * dx * dx + 2 * b * dx * dy + c * dy * dy;
      if (d >= d3) continue;
      if (d < d1) [d1, d2, d3, first, second, third] = [d, d1, d2, i, first, second];
      else if (d < d2) [d2, d3, second, third] = [d, d2, i, second];
      else [d3, third] = [d, i];
    }
    return points[points[second][2] === points[third][2] ? second : first][2];
  };
}

export const EUCLIDEAN = [
  [1, 0],
  [0, 1],
];

/** The percentage of the held-out points that 3-NN labels rightly. */
export function accuracy(points, heldOut, metric = EUCLIDEAN) {
  const predict = classifier(points, metric);
  return (100 * heldOut.filter(([x, y, label]) => predict(x, y) === label).length) / heldOut.length;
}

/** Points of any dimension, mapped into the plane by a matrix of two rows. */
export const project = (points, matrix) => points.map((point) => [...times(matrix, point), point.at(-1)]);
