// The points in the plane, over the regions that 3-NN gives to each class, with the metric's ellipse.
import { clamp, dot, eigen, minus, range, scaled } from "../model/algebra.js";
import { classifier, EUCLIDEAN } from "../model/neighbours.js";
import { specOf } from "../state.js";
import { element } from "./controls.js";
import { ARROWS, CLASSES, caption, cloud, createPlot, line, nearest, ring } from "./plot.js";

const KEY = "The ellipse is a circle of the learned distance";
const CELL = 5; // the pixels to a side of one cell of the regions
const STRIDE = 3; // every third cell votes first, and those between them only where these disagree

// At morph = 1 the points are mapped by the root of M. Up to zoom, that squeezes the direction that M weighs least.
function viewOf({ heldOut, solution }, morph, { width, height }) {
  const [strong, weak] = eigen(solution?.metric ?? EUCLIDEAN);
  const full = Math.sqrt(clamp(weak.value / strong.value, 1e-6, 1));
  const squeezed = (point, factor) => minus(point.slice(0, 2), weak.vector, (1 - factor) * dot(weak.vector, point));
  const extent = (factor) => Math.max(0.01, ...heldOut.map((point) => Math.hypot(...squeezed(point, factor))));
  const now = 1 - morph * (1 - full);
  const zoom = Math.min(width / 2.25, height / 1.95) * (morph ? extent(1) / extent(now) : 1) * (1 - 0.1 * morph);
  function place(point) {
    const [x, y] = morph ? squeezed(point, now) : point;
    return [width / 2 + zoom * x, height / 2 - zoom * y];
  }
  const radius = 0.25 * extent(full);
  const onBall = (angle) =>
    minus(scaled(strong.vector, radius * Math.cos(angle)), weak.vector, (radius / full) * Math.sin(angle));
  const pointAt = (x, y) => squeezed([(x - width / 2) / zoom, (height / 2 - y) / zoom], 1 / now);
  return { place, pointAt, zoom, ball: range(121).map((k) => place(onBall((k * Math.PI) / 60))) };
}

function paintRegions(canvas, { points, solution }, view, { width, height }) {
  const image = new ImageData(Math.ceil(width / CELL), Math.ceil(height / CELL));
  if (!solution || canvas.width !== image.width || canvas.height !== image.height)
    Object.assign(canvas, { width: image.width, height: image.height }); // which also clears it
  if (!solution) return;
  const predict = classifier(points, solution.metric);
  const [across, down] = [width / image.width, height / image.height];
  const corner = view.pointAt(across / 2, down / 2);
  const [right, below] = [view.pointAt(1.5 * across, down / 2), view.pointAt(across / 2, 1.5 * down)].map((next) =>
    minus(next, corner),
  );
  const vote = (i, j) => predict(corner[0] + i * right[0] + j * below[0], corner[1] + i * right[1] + j * below[1]);
  const coarse = range(image.height / STRIDE + 2).map((j) =>
    range(image.width / STRIDE + 2).map((i) => vote(STRIDE * i, STRIDE * j)),
  );
  const pixels = new Uint32Array(image.data.buffer);
  const tints = new Uint32Array(Uint8Array.from(CLASSES.flatMap(({ colour }) => [...colour, 42])).buffer);
  for (let j = 0; j < image.height; j++) {
    const [above, under] = coarse.slice(Math.floor(j / STRIDE));
    for (let i = 0; i < image.width; i++) {
      const k = Math.floor(i / STRIDE);
      const agree = above[k] === above[k + 1] && above[k] === under[k] && above[k] === under[k + 1];
      pixels[j * image.width + i] = tints[agree ? above[k] : vote(i, j)];
    }
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}

/** `tool()` is "move", "delete", or the label of the points that a click adds. */
export function pointsPlot(app, tool) {
  let view;
  let painted;
  const points = () => app.scene.points;
  const under = (at, reach) => nearest(points().map(view.place), at, reach);

  // The point moves as the pointer does, because the morph itself changes while the point moves.
  function grab(index, from) {
    const [[x, y, label], { zoom }] = [points()[index], view];
    return ([px, py]) => {
      const moved = [
        x + (clamp(px, 4, plot.width - 4) - from[0]) / zoom,
        y - (clamp(py, 4, plot.height - 4) - from[1]) / zoom,
        label,
      ];
      app.edit({ points: points().with(index, moved) }, { point: index });
    };
  }

  function add([x, y], label) {
    const [most] = specOf("points").shape;
    if (points().length >= most) return app.point({ hint: `The playground holds ${most} points at most.` });
    app.edit({ points: [...points(), [x, y, label]] }, { point: points().length });
  }

  // The last point takes the freed number, so that all the others keep their pairs.
  function remove(index) {
    if (points().length <= 3) return app.point({ hint: "Three neighbours need three points." });
    app.edit({ points: points().with(index, points().at(-1)).slice(0, -1) });
  }

  const plot = createPlot(app, "Points", {
    keys: "Space chooses the next point, and the arrows move it. Enter adds a point beside it, and Delete removes it.",
    hover(at, reach) {
      const index = under(at, reach);
      app.point(index < 0 ? {} : { point: index });
      if (tool() === "delete") return index < 0 ? "" : "pointer";
      return index < 0 ? (tool() === "move" ? "" : "copy") : "grab";
    },
    press(at, reach) {
      const index = under(at, tool() === "move" || tool() === "delete" ? reach : 5);
      if (index >= 0) return tool() === "delete" ? remove(index) : grab(index, at);
      if (!Number.isInteger(Number(tool()))) return null;
      // The learned map may have no inverse, so a place after it need not name a point.
      if (app.state.morph) app.edit({ morph: 0 }, { hint: "Points are added before the map. Choose the place again." });
      else add(view.pointAt(...at), Number(tool()));
    },
    key({ key, shiftKey }) {
      const count = points().length;
      const index = app.focus.point;
      if (key === " " || (index === undefined && ARROWS[key]))
        app.point({ point: ((index ?? -1) + (shiftKey ? count - 1 : 1) + count) % count });
      else if (index === undefined) return false;
      else if (ARROWS[key])
        grab(index, view.place(points()[index]))(minus(view.place(points()[index]), ARROWS[key], shiftKey ? -20 : -4));
      else if (key === "Enter") add(minus(points()[index], [-0.05, 0, 0]), points()[index][2]);
      else if (key === "Delete" || key === "Backspace") remove(index);
      else return false;
      return true;
    },
  });
  const canvas = element("canvas", { "aria-hidden": true });
  plot.node.prepend(canvas);

  function draw(scene, marked) {
    view = viewOf(scene, app.state.morph, plot);
    if (painted?.scene !== scene || painted.width !== plot.width || painted.height !== plot.height)
      paintRegions(canvas, scene, view, plot);
    painted = { scene, ...plot };
    const ends = ({ i, j }) => [i, j].map((index) => view.place(scene.points[index]));
    const pairs = marked.map((k) => scene.pairs[k]);
    const circled = app.focus.pair === undefined ? [app.focus.point] : [pairs[0].i, pairs[0].j];
    plot.show(
      ...cloud(scene, view.place),
      ...(scene.solution ? [line("ball", view.ball), caption("zone-name", [9, 19], KEY)] : []),
      ...pairs.map((pair) => line(`link ${pair.similar ? "similar" : "dissimilar"}`, ends(pair))),
      ...circled
        .filter((index) => index !== undefined)
        .map((index) => ring("mark", view.place(scene.points[index]), 8)),
    );
  }
  return { node: plot.node, draw };
}
