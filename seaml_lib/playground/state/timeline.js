// The states that Undo and Redo walk through.
import { isSame } from "./settings.js";

export class Timeline {
  #past = [];
  #future = [];
  #gesture = null;

  constructor(state) {
    this.present = state;
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /** Changes that follow each other and name the same `gesture`, such as the moves of one drag, are one step. */
  record(state, gesture = null) {
    if (isSame(state, this.present)) return;
    const isContinued = gesture !== null && gesture === this.#gesture;
    if (!isContinued) this.#past.push(this.present);
    this.present = state;
    this.#future = [];
    this.#gesture = gesture;
  }

  undo() {
    if (this.canUndo) this.#move(this.#past, this.#future);
  }

  redo() {
    if (this.canRedo) this.#move(this.#future, this.#past);
  }

  #move(from, to) {
    to.push(this.present);
    this.present = from.pop();
    this.#gesture = null;
  }
}
