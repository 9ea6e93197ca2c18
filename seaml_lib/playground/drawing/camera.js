// Where the points of the plane appear in their picture, before the learned map, after it, and on the way.
//
// The map is the root of M. Up to a zoom, it squeezes the direction that M weighs least.
import { clamp, eigen, norm, plus, range, scaled } from "../model/algebra.js";
import { EUCLIDEAN } from "../model/neighbours.js";

const FLATTEST_TO_EDIT = 0.03; // below this squeeze, one pixel stands for too much of the plane

function axesOf({ solution }) {
  const [strong, weak] = eigen(solution?.metric ?? EUCLIDEAN);
  const squeeze = Math.sqrt(clamp(weak.value / strong.value, 1e-6, 1));
  return { strong: strong.vector, weak: weak.vector, squeeze };
}

function squeezed(point, direction, factor) {
  const loss = (1 - factor) * (direction[0] * point[0] + direction[1] * point[1]);
  return [point[0] - loss * direction[0], point[1] - loss * direction[1]];
}

/** How far the held-out points reach from the origin, once they are squeezed. */
function extentOf({ heldOut }, direction, factor) {
  return Math.max(0.01, ...heldOut.map((point) => norm(squeezed(point, direction, factor))));
}

/** Pixels to a unit, before the map. It is less than usual only if a training point would be out of sight. */
function plainZoom({ points }, { width, height }) {
  const usual = Math.min(width / 2.25, height / 1.95);
  const fits = points.map(([x, y]) => Math.min(width / 2 / Math.abs(x), height / 2 / Math.abs(y)));
  return Math.min(usual, ...fits);
}

/** `place(point)` is a point's pixel, and `pointAt(pixel)` its inverse, which is of use only if `canInvert`. */
export function cameraOf(scene, morph, size) {
  const { weak, squeeze } = axesOf(scene);
  const factor = 1 - morph * (1 - squeeze);
  let zoom = plainZoom(scene, size);
  if (morph > 0) zoom *= ((1 - 0.18 * morph) * extentOf(scene, weak, 1)) / extentOf(scene, weak, factor);

  function place(point) {
    const [x, y] = squeezed(point, weak, factor);
    return [size.width / 2 + zoom * x, size.height / 2 - zoom * y];
  }

  function pointAt([x, y]) {
    const mapped = [(x - size.width / 2) / zoom, (size.height / 2 - y) / zoom];
    return squeezed(mapped, weak, 1 / factor);
  }

  return { place, pointAt, canInvert: factor >= FLATTEST_TO_EDIT };
}

/** Whether the metric all but ignores one direction. */
export const isFlat = (scene) => axesOf(scene).squeeze < FLATTEST_TO_EDIT;

/** Points around the origin that are all at one learned distance from it. */
export function ellipseOf(scene) {
  const { strong, weak, squeeze } = axesOf(scene);
  const radius = 0.25 * extentOf(scene, weak, squeeze);
  return range(121).map((k) => {
    const angle = (2 * Math.PI * k) / 120;
    return plus(scaled(strong, radius * Math.cos(angle)), scaled(weak, (radius / squeeze) * Math.sin(angle)));
  });
}
