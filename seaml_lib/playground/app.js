// What a running playground knows: its state, the scene that follows from it, and what the reader is looking at.
// It never touches the page. The drawing calls its methods, and is told when to draw again.
import { boundsScene } from "./model/bounds_scene.js";
import { ratioScene } from "./model/ratio_scene.js";
import { edited, isSame } from "./state/settings.js";
import { Timeline } from "./state/timeline.js";

const KEEP_AFTER_MS = 150; // browsers limit how often a page may change its address

export const sceneOf = (state) => (state.view === "bounds" ? boundsScene(state) : ratioScene(state));

export class App {
  /** What the reader points at: a `point` or a `pair` by its number, or a curve's `grip`. */
  focus = {};
  /** A tip or a message. It stays until it is closed or replaced. */
  notice = "";
  /** The last state outside the tour, to return to. */
  beforeTour = null;
  #drawers = [];
  #timer;

  /**
   * The `host` is the page or the notebook. It has `start`, the state that Reset returns to; `keep(state, result)`,
   * which is called after changes; `linkTo(state, options)`; and `linkAdvice`.
   */
  constructor(host, state) {
    this.host = host;
    this.timeline = new Timeline(state);
    this.scene = sceneOf(state);
  }

  get state() {
    return this.timeline.present;
  }

  /** Goes to a state, as a step that can be undone. See Timeline for `gesture`. */
  change(state, { focus = {}, gesture } = {}) {
    if (this.state.tour === null) this.beforeTour = this.state;
    this.timeline.record(state, gesture);
    this.#solve(focus);
  }

  edit(changes, options) {
    this.change(edited(this.state, changes), options);
  }

  /** Goes to a new scene, of which the last notice may no longer be true. */
  open(state, notice = "") {
    this.notice = notice;
    this.change(state);
  }

  undo() {
    this.timeline.undo();
    this.open(this.state);
  }

  redo() {
    this.timeline.redo();
    this.open(this.state);
  }

  point(focus) {
    if (isSame(focus, this.focus)) return;
    this.focus = focus;
    this.redraw();
  }

  tell(notice) {
    this.notice = notice;
    this.redraw();
  }

  /** Has `draw(scene)` called at every redraw. */
  onRedraw(draw) {
    this.#drawers.push(draw);
  }

  redraw() {
    for (const draw of this.#drawers) draw(this.scene);
  }

  #solve(focus) {
    this.scene = sceneOf(this.state);
    this.focus = focus;
    this.redraw();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.host.keep(this.state, this.scene.result ?? {}), KEEP_AFTER_MS);
  }
}
