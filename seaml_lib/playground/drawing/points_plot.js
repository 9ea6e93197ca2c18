// The points in the plane, over the regions that 3-NN gives to each class, with the metric's ellipse.
import { clamp, minus, plus, scaled } from "../model/algebra.js";
import { specOf } from "../state/settings.js";
import { cameraOf, ellipseOf, isFlat } from "./camera.js";
import { cloud, legend, shortened } from "./classes.js";
import { element } from "./elements.js";
import { ARROWS, makeInteractive, nearest, nextIndex } from "./gestures.js";
import { Plot } from "./plot.js";
import { paintRegions } from "./regions.js";
import { caption, line, ring, uprightCaption } from "./shapes.js";

const KEYS =
  "Space chooses the next point, and the arrows move it. Enter adds a point beside it, and Delete removes it.";
const FLATTENED = "The learned map flattens this picture to a line, so points are edited before it. Try again now.";
const CELL_ON_SCREEN = 5;
const EDGE = 4; // a dragged point stays this many pixels inside the picture

export class PointsPlot extends Plot {
  /** "move", "delete", or the label of the class that a press adds. */
  tool = "move";
  #canvas = element("canvas", { "aria-hidden": true });
  #camera;
  #painted = {};
  // The camera follows the metric, and the metric follows the points. So that a moved point stays where it was put,
  // the camera keeps to the scene from before the move, until something else changes.
  #cameraScene;
  #isPlacing = false;

  constructor(app) {
    super(app, "Points");
    this.node.prepend(this.#canvas);
    makeInteractive(this, {
      hover: (pointer) => this.#hover(pointer),
      tap: (pointer, gesture) => this.#tap(pointer, gesture),
      grab: (pointer) => this.#grab(pointer),
      key: (event) => this.#key(event),
      keys: KEYS,
    });
  }

  get #points() {
    return this.app.scene.points;
  }

  #pointUnder(pointer) {
    const isAdding = typeof this.tool === "number";
    const reach = isAdding ? 5 : pointer.reach; // so that a new point may stand close to an old one
    return nearest(this.#points.map(this.#camera.place), { at: pointer.at, reach });
  }

  #hover(pointer) {
    const index = this.#pointUnder(pointer);
    if (index < 0) {
      this.app.point({});
      return typeof this.tool === "number" ? "copy" : "";
    }
    this.app.point({ point: index });
    return this.tool === "delete" ? "pointer" : "grab";
  }

  #tap(pointer, gesture) {
    const index = this.#pointUnder(pointer);
    if (this.tool === "delete") {
      if (index >= 0) this.#remove(index);
      return;
    }
    const isAdding = typeof this.tool === "number" && index < 0;
    if (!isAdding && index < 0) return;
    if (!this.#camera.canInvert) this.#leaveTheMap();
    else if (isAdding) this.#add(pointer.at, this.tool, gesture);
  }

  #grab(pointer) {
    const index = this.#pointUnder(pointer);
    if (index < 0 || this.tool === "delete") return null;
    const offset = minus(this.#camera.place(this.#points[index]), pointer.at);
    return (at, gesture) => this.#move(index, plus(at, offset), gesture);
  }

  #key({ key, shiftKey }) {
    const index = this.app.focus.point;
    if (key === " " || (index === undefined && key in ARROWS)) {
      this.app.point({ point: nextIndex(index, shiftKey ? -1 : 1, this.#points.length) });
      return true;
    }
    if (index === undefined) return false;
    const point = this.#points[index];
    const place = this.#camera.place(point);
    if (key === "Delete" || key === "Backspace") this.#remove(index);
    else if (key !== "Enter" && !(key in ARROWS)) return false;
    else if (!this.#camera.canInvert) this.#leaveTheMap();
    else if (key === "Enter") this.#add(plus(place, [10, 0]), point[2]);
    else this.#move(index, plus(place, scaled(ARROWS[key], shiftKey ? 20 : 4)));
    return true;
  }

  #leaveTheMap() {
    this.app.edit({ morph: 0 });
    this.app.tell(FLATTENED);
  }

  #pointAt([x, y], label) {
    const inside = [clamp(x, EDGE, this.width - EDGE), clamp(y, EDGE, this.height - EDGE)];
    return [...this.#camera.pointAt(inside), label];
  }

  #place(points, index, gesture) {
    this.#isPlacing = true;
    this.app.edit({ points }, { focus: { point: index }, gesture });
    this.#isPlacing = false;
  }

  #move(index, at, gesture) {
    const moved = this.#pointAt(at, this.#points[index][2]);
    this.#place(this.#points.with(index, moved), index, gesture);
  }

  #add(at, label, gesture) {
    const [most] = specOf("points").shape;
    if (this.#points.length >= most) this.app.tell(`The playground holds ${most} training points at most.`);
    else this.#place([...this.#points, this.#pointAt(at, label)], this.#points.length, gesture);
  }

  #remove(index) {
    if (this.#points.length <= 3) {
      this.app.tell("Three neighbours need three points.");
      return;
    }
    // The last point takes the freed number, so that all the others keep their pairs.
    const points = this.#points.with(index, this.#points.at(-1)).slice(0, -1);
    this.app.edit({ points });
  }

  /** The shading, finely enough for a download. */
  backdrop() {
    const canvas = element("canvas");
    paintRegions(canvas, this.app.scene, this.#camera, this, 0.5);
    return canvas;
  }

  /** `marked` are the numbers of the pairs to draw as lines. */
  draw(scene, marked) {
    const isNewScene = scene !== this.#painted.scene;
    if (isNewScene && !this.#isPlacing) this.#cameraScene = scene;
    if (isNewScene || this.width !== this.#painted.width || this.height !== this.#painted.height) {
      this.#camera = cameraOf(this.#cameraScene, this.app.state.morph, this);
      paintRegions(this.#canvas, scene, this.#camera, this, CELL_ON_SCREEN);
      this.#painted = { scene, width: this.width, height: this.height };
    }
    const { place } = this.#camera;
    const ellipses = scene.solution ? [line("ball", ellipseOf(scene).map(place))] : [];
    this.show(...cloud(scene, place), ...ellipses, ...this.#captions(scene), ...this.#highlights(scene, marked));
  }

  #captions(scene) {
    const { class_names, column_names, morph } = this.app.state;
    const shapes = legend(class_names ?? [], this.width);
    const foot = [this.width / 2, this.height - 7];
    if (morph > 0) {
      const text = scene === this.#cameraScene ? "stretched by the learned map" : "stretched as before your last move";
      shapes.push(caption("note middle", foot, text));
    } else if (column_names) {
      const [across, up = ""] = column_names.map((name) => shortened(name, 32));
      shapes.push(caption("note middle", foot, across), uprightCaption("note middle", [15, this.height / 2], up));
    } else if (scene.solution) {
      const text = isFlat(scene)
        ? "band: steps along it count for nothing"
        : "ellipse: a circle of the learned distance";
      shapes.push(caption("note middle", foot, text));
    }
    return shapes;
  }

  #highlights(scene, marked) {
    const placeOf = (index) => this.#camera.place(scene.points[index]);
    const pairs = marked.map((k) => scene.pairs[k]);
    const links = pairs.map(({ i, j, similar }) => {
      return line(`link ${similar ? "similar" : "dissimilar"}`, [placeOf(i), placeOf(j)]);
    });
    const { point } = this.app.focus;
    const circled = point === undefined ? pairs.flatMap(({ i, j }) => [i, j]) : [point];
    return [...links, ...circled.map((index) => ring("mark", placeOf(index), 8))];
  }
}
