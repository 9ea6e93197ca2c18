// HTML elements and form controls. Text only ever enters the page as text nodes.
import { specOf } from "../state.js";

export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

export const box = (name, ...children) => element("div", { class: name }, ...children);
export const button = (label, onclick) => element("button", { type: "button", onclick }, label);

/** Three significant digits, with a true minus sign. */
export function short(number) {
  if (!Number.isFinite(number)) return "–";
  const size = Math.abs(number);
  const text = size && (size < 1e-4 || size >= 1e6) ? number.toExponential(1) : String(Number(number.toPrecision(3)));
  return text.replaceAll("-", "−");
}

/** "D_max" as D with a subscript, anywhere in a sentence. */
export const symbols = (text) =>
  text.split(/(?<=\b[DNf])_(\w+)/).map((part, i) => (i % 2 ? element("sub", {}, part) : part));

/** What a menu or a row of switches needs in order to show one setting and to change it. */
export const setting = (app, name) => ({ read: () => app.state[name], choose: (value) => app.edit({ [name]: value }) });

/** Makes controls that write to `app` and follow it. `refresh` brings them all up to date with a scene. */
export function controlsFor(app) {
  const followers = [];
  const follow = (node, update) => {
    followers.push((scene) => update(node, scene));
    return node;
  };
  const text = (tag, attributes, say) =>
    follow(element(tag, attributes), (node, scene) => {
      const said = say(scene);
      if (node.said !== said) node.replaceChildren(...symbols(said));
      node.said = said;
    });
  const shownIf = (condition, node) => follow(node, (_, scene) => node.toggleAttribute("hidden", !condition(scene)));

  function slider(label, name, read = () => app.state[name]) {
    const { min, max } = specOf(name);
    const oninput = ({ target }) => app.edit({ [name]: Number((min * (max / min) ** target.value).toPrecision(3)) });
    const input = follow(
      element("input", { type: "range", max: 1, step: 0.005, "aria-label": label, oninput }),
      (node, scene) => {
        node.value = Math.log(read(scene) / min) / Math.log(max / min);
        node.ariaValueText = short(read(scene));
      },
    );
    const caption = text("span", {}, (scene) => `${label} = ${short(read(scene))}`);
    return element("label", { class: "field" }, caption, input);
  }

  function menu(label, titles, { read, choose }) {
    const options = Object.entries(titles).map(([value, title]) =>
      element("option", value ? { value } : { value, hidden: "" }, title),
    );
    const select = element("select", { "aria-label": label, onchange: () => choose(select.value) }, ...options);
    follow(select, () => Object.assign(select, { value: read() }));
    return element("label", { class: "field" }, label, select);
  }

  function switches(label, titles, { read, choose }) {
    const buttons = Object.entries(titles).map(([value, title]) =>
      follow(
        button(title, () => choose(value)),
        (node) => node.setAttribute("aria-pressed", read() === value),
      ),
    );
    return element("div", { class: "switches", role: "group", "aria-label": label }, ...buttons);
  }

  function refresh(scene) {
    for (const follower of followers) follower(scene);
  }
  return { follow, text, shownIf, slider, menu, switches, refresh };
}
