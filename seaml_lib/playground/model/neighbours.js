// The vote of three neighbours. A point is [x, y, label].
import { identity } from "./algebra.js";

export const EUCLIDEAN = identity(2);

/** The label that the three nearest points vote for. Three different votes go to the nearest. */
function vote({ xs, ys, labels, xx, xy, yy }, x, y) {
  // A redraw takes thousands of votes, so the three nearest so far are kept in plain variables.
  let first = 0;
  let second = 0;
  let third = 0;
  let toFirst = Infinity;
  let toSecond = Infinity;
  let toThird = Infinity;
  for (let i = 0; i < xs.length; i++) {
    const dx = xs[i] - x;
    const dy = ys[i] - y;
    const distance = xx * dx * dx + 2 * xy * dx * dy + yy * dy * dy;
    if (distance >= toThird) continue;
    if (distance >= toSecond) {
      third = i;
      toThird = distance;
      continue;
    }
    third = second;
    toThird = toSecond;
    if (distance >= toFirst) {
      second = i;
      toSecond = distance;
      continue;
    }
    second = first;
    toSecond = toFirst;
    first = i;
    toFirst = distance;
  }
  return labels[second] === labels[third] ? labels[second] : labels[first];
}

/** The function (x, y) => label of 3-NN under a metric. */
export function classifier(points, metric) {
  const voters = {
    xs: new Float64Array(points.map((point) => point[0])),
    ys: new Float64Array(points.map((point) => point[1])),
    labels: points.map((point) => point[2]),
    xx: metric[0][0],
    xy: metric[0][1],
    yy: metric[1][1],
  };
  return (x, y) => vote(voters, x, y);
}

/** The percentage of the held-out points that 3-NN labels rightly. */
export function accuracy(points, heldOut, metric = EUCLIDEAN) {
  const predict = classifier(points, metric);
  const right = heldOut.filter(([x, y, label]) => predict(x, y) === label);
  return (100 * right.length) / heldOut.length;
}
