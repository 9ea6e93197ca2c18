// A slider that a scrolling finger cannot move.
import { element } from "./elements.js";

const SIDEWAYS = 8; // pixels

/**
 * A slider from 0 to 1, which calls `move(share, gesture)`. One pull of it is one gesture.
 *
 * Browsers move a slider as soon as a finger lands on it, before they know whether that finger will scroll. So a
 * finger's value waits until the finger slides sideways, or lifts without having scrolled.
 */
export function rangeInput(label, step, move) {
  const input = element("input", { type: "range", max: 1, step, "aria-label": label });
  let gesture = Symbol("pull");
  let finger = null;

  function trustFinger() {
    const { wanted } = finger;
    finger = null;
    if (wanted !== undefined) move(wanted, gesture);
  }

  input.addEventListener("pointerdown", (event) => {
    gesture = Symbol("pull");
    finger = event.pointerType === "mouse" ? null : { x: event.clientX, y: event.clientY, before: input.value };
  });
  input.addEventListener("input", () => {
    if (!finger) {
      move(input.valueAsNumber, gesture);
      return;
    }
    finger.wanted = input.valueAsNumber;
    input.value = finger.before;
  });
  input.addEventListener("pointermove", (event) => {
    if (!finger) return;
    const across = Math.abs(event.clientX - finger.x);
    const down = Math.abs(event.clientY - finger.y);
    if (across > Math.max(SIDEWAYS, 2 * down)) trustFinger();
  });
  // A finger that scrolls gets no pointerup.
  input.addEventListener("pointerup", () => finger && trustFinger());
  input.addEventListener("touchend", () => {
    finger = null;
  });
  input.addEventListener("change", () => {
    gesture = Symbol("pull");
  });
  return input;
}
