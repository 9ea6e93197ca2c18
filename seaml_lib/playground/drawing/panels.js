// What the two views share: the frame around a picture, and the choice of data.
import { DATA_SETTINGS, DEFAULTS, picked, specOf } from "../state/settings.js";
import { PRESET_WORDS } from "../words/remarks.js";
import { downloadButtons } from "./download.js";
import { box, button, element } from "./elements.js";
import { richElement } from "./rich_text.js";

/** A plot under its `title`, with a `key` to its marks and with its downloads. `name` names their files. */
export function picturePanel({ name, title, key = "", plot }, ...below) {
  const downloads = downloadButtons(plot, name);
  const heading = box("heading", richElement("h2", title), element("small", {}, key), downloads);
  return element("section", { class: name }, heading, plot.node, ...below);
}

/** The menu of a view's presets, and the button that draws their points again. */
export function dataControls(app, controls, view) {
  const { preset, points, heldOut } = DATA_SETTINGS[view];
  const { choices, replaces } = specOf(preset);
  const titles = Object.fromEntries(choices.map((name) => [name, PRESET_WORDS[name].title]));
  titles[""] = "Your points";

  function choose(name) {
    app.notice = "";
    app.edit({ [preset]: name, ...picked(DEFAULTS, [...replaces, "rho", "steps"]) });
  }

  // A user's own points cannot be drawn again, so they only get new pairs.
  function resample() {
    const isOwn = app.state[heldOut] !== null;
    app.edit({ seed: app.state.seed + 1, [points]: isOwn ? app.state[points] : null });
  }

  const read = () => (app.state[points] ? "" : app.state[preset]);
  return [
    controls.part("data", controls.menu("Data", "data", titles, { read, choose })),
    controls.part("sample", button("New sample", resample)),
  ];
}
