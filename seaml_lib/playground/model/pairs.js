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

function isPairOfKind(a, b, similar) {
  const isSameClass = a[2] === b[2];
  return isSameClass === similar && squaredDistance(a, b) > COINCIDENT;
}

/** Calls `offer(code)` for every pair of this kind. */
function allPairs(points, similar, offer) {
  for (let i = 0; i < points.length; i++) {
    for (let j = i + 1; j < points.length; j++) {
      if (isPairOfKind(points[i], points[j], similar)) offer(codeOf(i, j));
    }
  }
}

/** The numbers of the nearest points that make a pair of this kind with `point`. */
function nearPartners(point, points, similar) {
  const nearest = [];
  points.forEach((other, j) => {
    if (!isPairOfKind(point, other, similar)) return;
    const distance = squaredDistance(point, other);
    if (nearest.length === NEAR_PARTNERS && distance >= nearest.at(-1).distance) return;
    nearest.push({ j, distance });
    nearest.sort((a, b) => a.distance - b.distance);
    nearest.splice(NEAR_PARTNERS);
  });
  return nearest.map(({ j }) => j);
}

/** Calls `offer(code)` once for each pair of this kind that joins a point to one of its nearest. */
function nearPairs(points, similar, offer) {
  const codes = points.flatMap((point, i) => nearPartners(point, points, similar).map((j) => codeOf(i, j)));
  for (const code of new Set(codes)) offer(code);
}

/** The pairs with the lowest tickets. A ticket depends on its pair alone, so editing a point leaves the others be. */
function lottery(candidates, points, similar, seed) {
  const salt = hash(seed);
  let entries = [];
  let lastWinner = Infinity;

  function dropLosers() {
    const tickets = new Uint32Array(entries.map(({ ticket }) => ticket)).sort();
    lastWinner = tickets[PAIRS_OF_A_KIND - 1] ?? Infinity;
    entries = entries.filter(({ ticket }) => ticket <= lastWinner);
  }

  candidates(points, similar, (code) => {
    const ticket = hash(salt + code);
    if (ticket <= lastWinner) entries.push({ code, ticket });
    if (entries.length === 3 * PAIRS_OF_A_KIND) dropLosers(); // which spares sorting all the candidates
  });
  dropLosers();
  return entries.map(({ code }) => code);
}

/**
 * Up to 200 pairs of each kind, as { i, j, similar, z, before }. z is the difference of the points i and j, and
 * `before` is its squared length. They are scaled so that the largest `before` is d_max.
 */
export function drawPairs(points, { pair_rule, seed, d_max }) {
  const candidates = pair_rule === "near" ? nearPairs : allPairs;
  const drawn = [];
  for (const similar of [true, false]) {
    for (const code of lottery(candidates, points, similar, seed)) {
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
