// Draws the pairs that the metric learns from. A point is [x, y, label].
import { dot, scaled } from "./algebra.js";
import { hash } from "./random.js";

const PAIRS_OF_A_KIND = 200;
const NEAR_PARTNERS = 3; // as in the library's sample_pairs
const COINCIDENT = 1e-12; // such a pair has no direction, and its adaptive bound could overflow
const MOST_POINTS = 1024;

/** One whole number for the pair of the points i and j, in either order. */
const codeOf = (i, j) => Math.min(i, j) * MOST_POINTS + Math.max(i, j);
const squaredDistance = (a, b) => (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2;

/** The points from number `first` on that make a pair of this kind with `point`. */
function partnersOf(point, points, similar, first) {
  const partners = [];
  for (let j = first; j < points.length; j++) {
    const isSameClass = points[j][2] === point[2];
    if (isSameClass === similar && squaredDistance(point, points[j]) > COINCIDENT) partners.push(j);
  }
  return partners;
}

function allPairs(points, similar) {
  const codes = [];
  points.forEach((point, i) => {
    for (const j of partnersOf(point, points, similar, i + 1)) codes.push(codeOf(i, j));
  });
  return codes;
}

function nearPairs(points, similar) {
  const codes = new Set();
  points.forEach((point, i) => {
    const partners = partnersOf(point, points, similar, 0);
    partners.sort((a, b) => squaredDistance(point, points[a]) - squaredDistance(point, points[b]));
    for (const j of partners.slice(0, NEAR_PARTNERS)) codes.add(codeOf(i, j));
  });
  return [...codes];
}

/** A pair's ticket in this lottery depends on that pair alone, so editing a point leaves the others' pairs be. */
function lottery(codes, seed) {
  if (codes.length <= PAIRS_OF_A_KIND) return codes;
  const salt = hash(seed);
  const tickets = new Uint32Array(codes).map((code) => hash(salt + code));
  const lastWinner = tickets.toSorted()[PAIRS_OF_A_KIND - 1];
  return codes.filter((_, k) => tickets[k] <= lastWinner);
}

/**
 * Up to 200 pairs of each kind, as { i, j, similar, z, before }. z is the difference of the points i and j, and
 * `before` is its squared length. They are scaled so that the largest `before` is d_max.
 */
export function drawPairs(points, { pair_rule, seed, d_max }) {
  const candidates = pair_rule === "near" ? nearPairs : allPairs;
  const drawn = [];
  for (const similar of [true, false]) {
    for (const code of lottery(candidates(points, similar), seed)) {
      const i = Math.floor(code / MOST_POINTS);
      const j = code % MOST_POINTS;
      drawn.push({ i, j, similar, z: [points[i][0] - points[j][0], points[i][1] - points[j][1]] });
    }
  }
  const scale = d_max / Math.max(...drawn.map(({ z }) => dot(z, z)));
  return drawn.map(({ i, j, similar, z }) => {
    return { i, j, similar, z: scaled(z, Math.sqrt(scale)), before: scale * dot(z, z) };
  });
}
