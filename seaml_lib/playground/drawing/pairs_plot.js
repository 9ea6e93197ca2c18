// The picture of the pairs, whose two bound curves can be dragged.
import { minus, plus, range, scaled } from "../model/algebra.js";
import { bent, handlesOf } from "../model/bending.js";
import { ARROWS, makeInteractive, nearest, nextIndex } from "./gestures.js";
import {
  boundShapes,
  diagonalName,
  handleShapes,
  pairAxes,
  pairMarks,
  pairPixel,
  pairScales,
  zoneNames,
} from "./pairs_shapes.js";
import { Plot } from "./plot.js";
import { ring, segment } from "./shapes.js";

const KEYS = "Left and Right choose a handle, and Up and Down move it. Space chooses the next pair.";
const NOW_FREEHAND =
  "The [adaptive] formula cannot put one curve there and leave the other, so the rule is now Freehand. Undo goes back.";
const STOPS_IN_A_STROKE = 24;

export class PairsPlot extends Plot {
  #scale;
  #places = [];
  #handles = [];

  constructor(app) {
    super(app, "Pairs and bounds");
    makeInteractive(this, {
      hover: (pointer) => this.#hover(pointer),
      grab: (pointer) => this.#grab(pointer),
      key: (event) => this.#key(event),
      keys: KEYS,
    });
  }

  #pixelOf({ D, similar }) {
    return pairPixel(this.#scale, D, this.app.scene.rule.bound(D, similar));
  }

  #nearestGrip(grips, pointer) {
    const places = grips.map((grip) => this.#pixelOf(grip));
    return grips[nearest(places, pointer)];
  }

  /** A handle, or else either curve at any place along it. */
  #gripUnder(pointer) {
    if (!this.app.scene.hasCurves) return undefined;
    const D = this.#scale.before(pointer.at[0]);
    const onCurves = [false, true].map((similar) => ({ D, similar }));
    const closely = { at: pointer.at, reach: 0.7 * pointer.reach };
    return this.#nearestGrip(this.#handles, pointer) ?? this.#nearestGrip(onCurves, closely);
  }

  /** The number of the handle that is nearest to the grip in focus, on the same curve. */
  #chosenHandle() {
    const { grip } = this.app.focus;
    if (!grip) return undefined;
    const away = (handle) => Math.abs(Math.sqrt(handle.D) - Math.sqrt(grip.D));
    const onCurve = this.#handles.filter((handle) => handle.similar === grip.similar);
    const [closest] = onCurve.sort((a, b) => away(a) - away(b));
    return this.#handles.indexOf(closest);
  }

  #hover(pointer) {
    const grip = this.#gripUnder(pointer);
    const pair = nearest(this.#places, pointer);
    const isOnHandle = this.#handles.includes(grip);
    if (pair >= 0 && !isOnHandle) this.app.point({ pair });
    else this.app.point({ grip });
    return grip ? "ns-resize" : "";
  }

  #grab(pointer) {
    const grip = this.#gripUnder(pointer);
    if (!grip) return null;
    if (this.app.state.bounds === "freehand") return this.#pen(grip.similar, pointer.at);
    const start = this.app.state; // every move bends this, so that dragging back undoes the drag
    const offset = this.#pixelOf(grip)[1] - pointer.at[1];
    return (at, gesture) => this.#bend(start, grip, at[1] + offset, gesture);
  }

  #bend(start, grip, y, gesture) {
    const state = bent(start, grip, this.#scale.after(y));
    if (state.bounds !== start.bounds) this.app.notice = NOW_FREEHAND;
    else if (state.bounds !== this.app.state.bounds) this.app.notice = "";
    this.app.change(state, { focus: { grip }, gesture });
  }

  /** Freehand, the pointer draws: every knot that it passed since its last move follows it. */
  #pen(similar, start) {
    let last = start;
    return (at, gesture) => {
      let { state } = this.app;
      let grip;
      for (const stop of range(STOPS_IN_A_STROKE + 1)) {
        const [x, y] = plus(last, scaled(minus(at, last), stop / STOPS_IN_A_STROKE));
        grip = { D: this.#scale.before(x), similar };
        state = bent(state, grip, this.#scale.after(y));
      }
      last = at;
      this.app.change(state, { focus: { grip }, gesture });
    };
  }

  #key({ key, shiftKey }) {
    if (key === " " && this.#places.length > 0) {
      this.app.point({ pair: nextIndex(this.app.focus.pair, shiftKey ? -1 : 1, this.#places.length) });
      return true;
    }
    if (!(key in ARROWS) || !this.app.scene.hasCurves) return false;
    const [across, down] = ARROWS[key];
    const chosen = this.#chosenHandle();
    if (across !== 0 || chosen === undefined) {
      this.app.point({ grip: this.#handles[nextIndex(chosen, across, this.#handles.length)] });
    } else {
      const grip = this.#handles[chosen];
      this.#bend(this.app.state, grip, this.#pixelOf(grip)[1] + down * (shiftKey ? 15 : 3));
    }
    return true;
  }

  /** `marked` are the numbers of the pairs to draw a ring around. */
  draw(scene, marked) {
    const scale = pairScales(this, this.app.state.d_max);
    this.#scale = scale;
    this.#handles = handlesOf(this.app.state);
    this.#places = [];
    if (scene.solution) {
      this.#places = scene.pairs.map((pair, k) => pairPixel(scale, pair.before, scene.solution.after[k]));
    }
    if (!scene.hasCurves) {
      this.show(...pairAxes(scale));
      return;
    }
    const { zones, curves } = boundShapes(scale, scene.rule);
    const names = [...zoneNames(scale), ...diagonalName(scale, scene.rule)];
    const picture = [...pairAxes(scale), zones, ...pairMarks(scene, this.#places), curves, ...names];
    this.show(...picture, ...this.#handleShapes(), ...this.#highlights(scene, marked));
  }

  #handleShapes() {
    const chosen = this.#chosenHandle();
    const radius = this.app.state.bounds === "freehand" ? 4.5 : 7;
    return this.#handles.flatMap((handle, k) => {
      const name = this.app.state.tour ? null : handle.name; // the tour does without the constants
      return handleShapes({ ...handle, name }, this.#pixelOf(handle), { isChosen: k === chosen, radius });
    });
  }

  #highlights(scene, marked) {
    const rings = marked.map((k) => ring("mark", this.#places[k], 6));
    const { pair } = this.app.focus;
    if (pair === undefined) return rings;
    const { before, similar } = scene.pairs[pair];
    return [...rings, segment("drop", this.#places[pair], this.#pixelOf({ D: before, similar }))];
  }
}
