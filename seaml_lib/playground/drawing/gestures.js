// What a mouse, a finger and the keyboard do to a picture.
//
// A `pointer` is { at, reach }: its pixel, and how far from it a mark still counts as hit. A picture gives three
// functions of it. `hover` sets the focus and returns a cursor. `tap` may edit. `grab` changes nothing itself: if there
// is something to take hold of, it returns a function that moves it to a pixel.
import { minus, norm, plus } from "../model/algebra.js";

const MOUSE_REACH = 11;
const FINGER_REACH = 22;
const PICKED_REACH = 32;

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** The index of the place nearest to the pointer, or -1 if none is within its reach. */
export function nearest(places, { at, reach }) {
  const distances = places.map(([x, y]) => Math.hypot(x - at[0], y - at[1]));
  const least = Math.min(...distances);
  return least <= reach ? distances.indexOf(least) : -1;
}

/** The next of `count` things in a circle, or the first if none is chosen. */
export const nextIndex = (index, step, count) => (index === undefined ? 0 : (index + step + count) % count);

function pixelOf(event, svg) {
  const { left, top } = svg.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

function listenToMouse({ app, svg }, { hover, tap, grab }) {
  const isMouse = (event) => event.pointerType === "mouse";
  const pointerOf = (event) => ({ at: pixelOf(event, svg), reach: MOUSE_REACH });
  let drag = null;
  let gesture;

  svg.addEventListener("pointerdown", (event) => {
    if (!isMouse(event) || event.button !== 0) return;
    gesture = Symbol("press");
    tap?.(pointerOf(event), gesture);
    drag = grab(pointerOf(event));
    if (drag) svg.setPointerCapture(event.pointerId);
  });
  svg.addEventListener("pointermove", (event) => {
    if (!isMouse(event)) return;
    if (drag) drag(pixelOf(event, svg), gesture);
    else svg.style.cursor = hover(pointerOf(event));
  });
  svg.addEventListener("lostpointercapture", () => {
    drag = null;
  });
  svg.addEventListener("pointerleave", (event) => {
    // The status line may hold a term that the reader is on the way to, so a pair's description stays.
    if (isMouse(event) && app.focus.pair === undefined) app.point({});
  });
}

// A finger that slides is scrolling, wherever it starts. To drag a thing, it must first pick it up with a tap.
function listenToFinger({ app, svg, label }, { hover, tap, grab }) {
  let isFinger = false;
  let drag = null;

  function dragOfPicked(touched) {
    const { picked } = app.focus;
    if (picked?.plot !== label || norm(minus(touched, picked.at)) > PICKED_REACH) return null;
    const move = grab({ at: picked.at, reach: FINGER_REACH });
    const offset = minus(picked.at, touched);
    const gesture = Symbol("drag");
    return move && ((at) => move(plus(at, offset), gesture));
  }

  svg.addEventListener("pointerdown", (event) => {
    isFinger = event.pointerType !== "mouse";
    if (!isFinger) return;
    drag = event.isPrimary ? dragOfPicked(pixelOf(event, svg)) : null;
    if (!drag && app.focus.picked) app.point({});
  });
  svg.addEventListener("touchstart", (event) => drag && event.preventDefault(), { passive: false });
  svg.addEventListener("pointermove", (event) => drag?.(pixelOf(event, svg)));
  svg.addEventListener("lostpointercapture", () => {
    if (drag) app.point({});
    drag = null;
  });
  // The browser sends no click for a touch that scrolled the page, or that stopped it from scrolling.
  svg.addEventListener("click", (event) => {
    if (!isFinger) return;
    const pointer = { at: pixelOf(event, svg), reach: FINGER_REACH };
    const before = app.state;
    hover(pointer);
    tap?.(pointer);
    const hasEdited = app.state !== before;
    if (!hasEdited && grab(pointer)) app.point({ ...app.focus, picked: { plot: label, at: pointer.at } });
  });
}

function listenToKeys({ app, svg }, { key, keys }) {
  svg.addEventListener("focus", () => {
    if (svg.matches(":focus-visible")) app.tell(keys);
  });
  svg.addEventListener("keydown", (event) => {
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (!isShortcut && key(event)) event.preventDefault();
  });
}

/** `actions` also has `key(event)`, which returns whether it used the key, and `keys`, which tells the reader of them. */
export function makeInteractive(plot, actions) {
  plot.svg.setAttribute("role", "application");
  plot.svg.setAttribute("tabindex", 0);
  listenToMouse(plot, actions);
  listenToFinger(plot, actions);
  listenToKeys(plot, actions);
}
