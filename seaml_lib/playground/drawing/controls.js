// Text and form controls that write to the app, and follow it at every redraw.
import { specOf } from "../state/settings.js";
import { short } from "../words/numbers.js";
import { TOUR } from "../words/tour.js";
import { box, button, element, option } from "./elements.js";
import { rangeInput } from "./range_input.js";
import { rich, richElement } from "./rich_text.js";

export class Controls {
  #followers = [];

  constructor(app) {
    this.app = app;
  }

  /** Has `update(scene)` called at every refresh. */
  follow(update) {
    this.#followers.push(update);
  }

  refresh(scene) {
    for (const update of this.#followers) update(scene);
  }

  /** Has `update(value)` called whenever `read(scene)` gives a new value. Leaving the rest alone keeps a redraw quick. */
  watch(read, update) {
    let last = Symbol("nothing yet");
    this.follow((scene) => {
      const value = read(scene);
      if (value !== last) update(value);
      last = value;
    });
  }

  /** An element that shows what `say(scene)` returns, as it is. */
  plainText(tag, attributes, say) {
    const node = element(tag, attributes);
    this.watch(say, (text) => node.replaceChildren(text));
    return node;
  }

  /** The same for our own sentences, with their terms and symbols. */
  text(tag, attributes, say) {
    const node = element(tag, attributes);
    this.watch(say, (text) => node.replaceChildren(...rich(text)));
    return node;
  }

  shownIf(condition, node) {
    this.watch(condition, (isShown) => node.toggleAttribute("hidden", !isShown));
    return node;
  }

  enabledIf(condition, node) {
    this.watch(condition, (isEnabled) => node.toggleAttribute("disabled", !isEnabled));
    return node;
  }

  /** A part of the page that the tour shows only in the steps that name it. */
  part(name, node) {
    const isShown = () => this.app.state.tour === null || TOUR[this.app.state.tour].shows.includes(name);
    return this.shownIf(isShown, node);
  }

  /** What a menu or a row of switches needs in order to show one setting and to change it. */
  setting(name) {
    return { read: () => this.app.state[name], choose: (value) => this.app.edit({ [name]: value }) };
  }

  /** A slider from 0 to 1, which shows `read(scene)`. See rangeInput for `move`. */
  range(label, step, { read, move }) {
    const input = rangeInput(label, step, move);
    this.watch(read, (share) => {
      input.value = share;
    });
    return input;
  }

  /** A setting's slider, on a logarithmic scale. `read(scene)` gives its value where the state leaves that open. */
  slider(name, { label = name, caption = `[${label}]`, read = () => this.app.state[name] } = {}) {
    const { min, slider_min: least = min, max } = specOf(name);
    const input = this.range(label, 0.005, {
      read: (scene) => Math.log(Math.max(read(scene), least) / least) / Math.log(max / least),
      move: (share, gesture) => {
        const value = least * (max / least) ** share;
        this.app.edit({ [name]: Number(value.toPrecision(3)) }, { gesture });
      },
    });
    const shown = (scene) => short(read(scene));
    this.watch(shown, (text) => input.setAttribute("aria-valuetext", text));
    return box("field", element("span", {}, ...rich(`${caption} = `), this.plainText("span", {}, shown)), input);
  }

  /** `titles` names the choices. The title of the value "" is shown when it applies, and cannot be chosen. */
  menu(label, term, titles, { read, choose }) {
    const options = Object.entries(titles).map(([value, title]) => option(value, title));
    for (const each of options) each.hidden = each.value === "";
    const select = element("select", { "aria-label": label, onchange: () => choose(select.value) }, ...options);
    this.watch(read, (value) => {
      select.value = value;
    });
    return box("field menu", richElement("span", `[${label}|${term}]`), select);
  }

  switches(label, titles, { read, choose }) {
    const group = element("div", { class: "switches", role: "group", "aria-label": label });
    for (const [value, title] of Object.entries(titles)) {
      const node = button(title, () => choose(value));
      const isPressed = () => read() === value;
      this.watch(isPressed, (pressed) => node.setAttribute("aria-pressed", pressed));
      group.append(node);
    }
    return group;
  }

  /** A 2 x 2 matrix, or dashes where `read(scene)` gives none. */
  matrix(read, className = "matrix") {
    const entry = (i, j) => this.plainText("span", {}, (scene) => short(read(scene)?.[i][j]));
    return box(`brackets ${className}`, entry(0, 0), entry(0, 1), entry(1, 0), entry(1, 1));
  }
}
