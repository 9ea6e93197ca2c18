// The vote of three neighbours. A point is [x, y, label].
import { identity } from "./algebra.js";

export const EUCLIDEAN = identity(2);

/** The function (x, y) => label of 3-NN under a metric. Three different votes go to the nearest. */
export function classifier(points, metric) {
  const xs = Float64Array.from(points, (point) => point[0]);
  const ys = Float64Array.from(points, (point) => point[1]);
  const labels = Uint8Array.from(points, (point) => point[2]);
  const [xx, xy] = metric[0];
  const yy = metric[1][1];
  // The three nearest so far, the nearest first. A redraw takes thousands of votes, so they share these lists.
  const distances = new Float64Array(3);
  const votes = new Uint8Array(3);

  function insert(distance, label) {
    let rank = 2;
    while (rank > 0 && distance < distances[rank - 1]) {
      distances[rank] = distances[rank - 1];
      votes[rank] = votes[rank - 1];
      rank -= 1;
    }
    distances[rank] = distance;
    votes[rank] = label;
  }

  return (x, y) => {
    distances.fill(Infinity);
    votes.fill(labels[0]);
    for (let i = 0; i < xs.length; i++) {
      const dx = xs[i] - x;
      const dy = ys[i] - y;
      const distance = xx * dx * dx + 2 * xy * dx * dy + yy * dy * dy;
      if (distance < distances[2]) insert(distance, labels[i]);
    }
    return votes[1] === votes[2] ? votes[1] : votes[0];
  };
}

/** The percentage of the held-out points that 3-NN labels rightly. */
export function accuracy(points, heldOut, metric = EUCLIDEAN) {
  const predict = classifier(points, metric);
  const right = heldOut.filter(([x, y, label]) => predict(x, y) === label);
  return (100 * right.length) / heldOut.length;
}
