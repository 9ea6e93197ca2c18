// The synthetic sets. Each is a function from a point's number k to its coordinates and label.
import { range } from "./algebra.js";

/** Scrambles 32 bits, one to one. Hashing a counter gives the same random numbers in every browser. */
export function hash(number) {
  let bits = Math.imul(number ^ (number >>> 16), 0x7feb352d);
  bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b);
  return (bits ^ (bits >>> 16)) >>> 0;
}

const turned = (x, y, angle) => [x * Math.cos(angle) - y * Math.sin(angle), x * Math.sin(angle) + y * Math.cos(angle)];

const CORNERS = [
  [1, 1, 1],
  [1, -1, -1],
  [-1, 1, -1],
  [-1, -1, 1],
];

// Four Gaussian classes. The noise has axes of its own, so that A and B share no eigenvector.
const tetrahedron =
  (apart, noise, tilt) =>
  (k, { normal }) => {
    const [a, b, c] = noise.map((spread) => spread * normal());
    const [x, rest] = turned(a, b, tilt);
    const offset = [x, ...turned(rest, c, tilt)];
    return [...CORNERS[k % 4].map((sign, i) => sign * apart[i] + offset[i]), k % 4];
  };

export const PRESETS = {
  roofs: {
    title: "Roofs: adaptive bounds win",
    why: "Both directions matter here. A low fixed u asks even distant similar pairs to be close, which flattens the roofs together. Adaptive bounds spare them, and so does a higher u.",
    point(k, { uniform, normal }) {
      const x = uniform();
      return [...turned(x, 0.18 - 0.36 * Math.abs(x) + 0.14 * ((k % 3) - 1) + 0.02 * normal(), 0.35), k % 3];
    },
  },
  stripes: {
    title: "Stripes: a tie",
    why: "Only the direction across the stripes matters, and there are gaps between them. Both rules stretch that direction enough to beat Euclidean distance.",
    point: (k, { uniform }) => [...turned(uniform(), 0.16 * ((k % 3) - 1 + 0.3 * uniform()), 0.5), k % 3],
  },
  shelves: {
    title: "Shelves: adaptive bounds lose",
    why: "The classes almost touch, so any weight on the direction along them costs accuracy. Fixed bounds discard it. Adaptive bounds let similar pairs keep their distance, and so keep some of it.",
    point: (k, { uniform }) => [...turned(0.95 * uniform(), 0.14 * ((k % 6) - 2.5 + 0.45 * uniform()), 0.35), k % 6],
  },
  rings: {
    title: "Rings: no metric helps",
    why: "No direction is better than another, so a metric can only do harm. With random pairs, fixed bounds often do much. Near pairs ask only for what is locally possible.",
    point: (k, { uniform, normal }) => [
      ...turned(0.22 + 0.31 * (k % 3) + 0.04 * normal(), 0, Math.PI * uniform()),
      k % 3,
    ],
  },
  clusters: {
    title: "Clusters: both planes work",
    why: "The widest direction is also the noisiest. As ρ rises, noise costs more, and the plane turns away from that direction.",
    point: tetrahedron([0.5, 0.25, 0.12], [0.5, 0.1, 0.04], 0.25),
  },
  pancakes: {
    title: "Pancakes: a higher ratio, a worse plane",
    why: "One direction has almost no scatter of either kind. The trace ratio takes it, since it adds nothing to the denominator, and so gives up a direction that parts the classes.",
    point: tetrahedron([0.5, 0.35, 0], [0.09, 0.14, 0.02], 0),
  },
};

/** 72 training points, and 360 more from the same distribution. */
export function samplePreset(name, seed) {
  let counter = hash(seed + 1);
  const uniform = () => (hash(counter++) + 0.5) / 2 ** 31 - 1;
  const normal = () => Math.sqrt(-2 * Math.log((uniform() + 1) / 2)) * Math.cos(Math.PI * uniform());
  const rows = range(432).map((k) => PRESETS[name].point(k, { uniform, normal }).map((x) => Number(x.toFixed(3))));
  return { points: rows.slice(0, 72), heldOut: rows.slice(72) };
}
