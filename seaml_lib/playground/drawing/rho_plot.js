// The function f(rho), with the trail of Newton's method and a handle for rho.
import { clamp, range } from "../model/algebra.js";
import { evaluate } from "../model/trace_ratio.js";
import { short } from "../words/numbers.js";
import { ARROWS, makeInteractive, nearest } from "./gestures.js";
import { Plot } from "./plot.js";
import { areaOf, axes, caption, clipped, line, ring, segment } from "./shapes.js";

const KEYS = "Left and Right move ρ, and Enter takes a Newton step.";
const MOST_TICKS = 6;
const FAR_AWAY = 1000; // in widths or heights of the picture; a browser cannot draw a line to any distance

export function takeNewtonStep(app) {
  if (app.scene.refusal || app.scene.isAtRoot) return;
  app.edit({ steps: app.state.steps + 1 });
}

function evenTicks(low, high, place) {
  const power = 10 ** Math.floor(Math.log10((high - low) / MOST_TICKS));
  const step = power * [1, 2, 5, 10].find((factor) => MOST_TICKS * factor * power >= high - low);
  const values = range(MOST_TICKS + 1).map((k) => step * (k + Math.ceil(low / step)));
  return values.filter((value) => value <= high).map((value) => ({ at: place(value), text: short(value) }));
}

/** Each step runs down a tangent to zero, and from there straight back to the curve. */
function trailCorners([first, ...later]) {
  return [first, ...later.flatMap((reached) => [{ rho: reached.rho, f: 0 }, reached])];
}

export class RhoPlot extends Plot {
  #handle;

  constructor(app) {
    super(app, "f of rho");
    makeInteractive(this, {
      hover: () => "ew-resize",
      tap: (pointer, gesture) => this.#tap(pointer, gesture),
      grab: () => (app.scene.refusal ? null : (at, gesture) => this.#moveToPixel(at, gesture)),
      key: (event) => this.#key(event),
      keys: KEYS,
    });
  }

  get #highestRho() {
    return 1.4 * this.app.scene.root;
  }

  #moveTo(rho, gesture) {
    this.app.edit({ rho: clamp(rho, 0, this.#highestRho), steps: 0 }, { gesture });
  }

  #moveToPixel([x], gesture) {
    const { left, right } = areaOf(this);
    this.#moveTo((this.#highestRho * (x - left)) / (right - left), gesture);
  }

  #tap(pointer, gesture) {
    if (this.app.scene.refusal) return;
    const isOnHandle = nearest([this.#handle], pointer) === 0;
    if (!isOnHandle) this.#moveToPixel(pointer.at, gesture);
  }

  #key({ key, shiftKey }) {
    if (this.app.scene.refusal) return false;
    if (key === "Enter") {
      takeNewtonStep(this.app);
      return true;
    }
    if (key !== "ArrowLeft" && key !== "ArrowRight") return false;
    const step = ARROWS[key][0] * this.#highestRho * (shiftKey ? 0.1 : 0.01);
    this.#moveTo(this.app.scene.here.rho + step);
    return true;
  }

  draw({ problem, trail, here, root, refusal }) {
    if (refusal) {
      this.show();
      return;
    }
    const area = areaOf(this);
    const curve = range(141).map((k) => evaluate(problem, (this.#highestRho * k) / 140));
    const high = 1.06 * curve[0].f;
    const low = Math.min(curve.at(-1).f, -0.15 * high);
    const x = (rho) => area.left + (area.right - area.left) * Math.min(rho / this.#highestRho, FAR_AWAY);
    const y = (f) => area.top + (area.bottom - area.top) * Math.min((high - f) / (high - low), FAR_AWAY);
    const pixelOf = ({ rho, f }) => [x(rho), y(f)];
    this.#handle = pixelOf(here);

    const across = { label: "ρ", ticks: evenTicks(0, this.#highestRho, x) };
    const up = { label: "f(ρ)", ticks: evenTicks(low, high, y) };
    const lines = [
      segment("zero", [area.left, y(0)], [area.right, y(0)]),
      line("f", curve.map(pixelOf)),
      line("trail", trailCorners(trail).map(pixelOf)),
      segment("trail next", this.#handle, [x(here.ratio), y(0)]),
    ];
    this.show(
      ...axes(area, across, up),
      clipped(area, ...lines),
      ring("root", [x(root), y(0)], 3.5),
      caption("label", [x(root) + 4, y(0) - 13], `root ${short(root)}`),
      ...trail.slice(0, -1).map((visited) => ring("visited", pixelOf(visited), 3.5)),
      ring("handle rho", this.#handle, 7),
    );
  }
}
