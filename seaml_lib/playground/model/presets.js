// The synthetic sets. A point is its coordinates and then its class, a number from 0 to 5.
import { plus, range } from "./algebra.js";
import { randomNumbers } from "./random.js";

const TRAINING_POINTS = 72;
const HELD_OUT_POINTS = 360;
const CORNERS = [
  [1, 1, 1],
  [1, -1, -1],
  [-1, 1, -1],
  [-1, -1, 1],
];

export const classOf = (point) => point.at(-1);
export const coordinatesOf = (point) => point.slice(0, -1);

function turned(x, y, angle) {
  return [x * Math.cos(angle) - y * Math.sin(angle), x * Math.sin(angle) + y * Math.cos(angle)];
}

function roofs(label, random) {
  const along = random.uniform();
  const roof = 0.18 - 0.36 * Math.abs(along);
  const across = roof + 0.14 * (label - 1) + 0.02 * random.normal();
  return turned(along, across, 0.35);
}

function stripes(label, random) {
  const along = random.uniform();
  const across = 0.16 * (label - 1 + 0.3 * random.uniform());
  return turned(along, across, 0.5);
}

function shelves(label, random) {
  const along = 0.95 * random.uniform();
  const across = 0.14 * (label - 2.5 + 0.45 * random.uniform());
  return turned(along, across, 0.35);
}

function rings(label, random) {
  const radius = 0.22 + 0.31 * label + 0.04 * random.normal();
  return turned(radius, 0, Math.PI * random.uniform());
}

/** A Gaussian class at a corner of a tetrahedron. Tilting its noise leaves A and B no eigenvector in common. */
function atCorner(label, random, { halfSides, noise, tilt }) {
  const centre = CORNERS[label].map((sign, axis) => sign * halfSides[axis]);
  const [a, b, c] = noise.map((spread) => spread * random.normal());
  const [x, rest] = turned(a, b, tilt);
  const [y, z] = turned(rest, c, tilt);
  return plus(centre, [x, y, z]);
}

function clusters(label, random) {
  return atCorner(label, random, { halfSides: [0.5, 0.25, 0.12], noise: [0.5, 0.1, 0.04], tilt: 0.25 });
}

function pancakes(label, random) {
  return atCorner(label, random, { halfSides: [0.5, 0.35, 0], noise: [0.09, 0.14, 0.02], tilt: 0 });
}

const PRESETS = {
  roofs: { classes: 3, draw: roofs },
  stripes: { classes: 3, draw: stripes },
  shelves: { classes: 6, draw: shelves },
  rings: { classes: 3, draw: rings },
  clusters: { classes: 4, draw: clusters },
  pancakes: { classes: 4, draw: pancakes },
};

/** Training points, and held-out points from the same distribution. */
export function samplePreset(name, seed) {
  const { classes, draw } = PRESETS[name];
  const random = randomNumbers(seed);
  const all = range(TRAINING_POINTS + HELD_OUT_POINTS).map((number) => {
    const label = number % classes;
    const coordinates = draw(label, random).map((value) => Number(value.toFixed(3)));
    return [...coordinates, label];
  });
  return { points: all.slice(0, TRAINING_POINTS), heldOut: all.slice(TRAINING_POINTS) };
}
