// Joins state, model and drawing, and keeps the state in a notebook's kernel or in a page's address.
import { boundsView } from "./drawing/bounds_view.js";
import { box, button, controlsFor, element, setting } from "./drawing/controls.js";
import { ratioView } from "./drawing/ratio_view.js";
import { PRESETS } from "./model/presets.js";
import { boundsScene, ratioScene } from "./model/scenes.js";
import { DEFAULTS, edited, fromAddress, specOf, toAddress, withValid } from "./state.js";

const VIEWS = {
  bounds: { title: "Bounds", build: boundsView, solve: boundsScene, data: "data" },
  trace_ratio: { title: "Trace ratio", build: ratioView, solve: ratioScene, data: "data_3d" },
};

function dataControls(app, { menu }, data) {
  const [points, heldOut] = specOf(data).replaces;
  const titles = Object.fromEntries(specOf(data).choices.map((name) => [name, PRESETS[name].title]));
  const choose = (name) => app.edit({ [data]: name, [points]: null, [heldOut]: null, rho: 0, steps: 0 });
  const resample = () => app.edit({ seed: app.state.seed + 1, ...(!app.state[heldOut] && { [points]: null }) });
  const read = () => (app.state[points] ? "" : app.state[data]);
  return [menu("Data", { ...titles, "": "Your points" }, { read, choose }), button("New sample", resample)];
}

/** `host` gives `start()`, the state to reset to; `link(state)`; and `keep(state, result)`, called after edits. */
function mount(root, host) {
  let pending;
  const app = {
    // `focus` is what the reader points at: a pair, a point or a handle, by its index, or else a hint.
    show(state, focus = {}) {
      Object.assign(app, { state, focus, scene: VIEWS[state.view].solve(state) });
      app.redraw();
    },
    load({ state, complaint }) {
      clearTimeout(pending);
      app.show(state, { hint: complaint });
    },
    edit(changes, focus) {
      app.show(edited(app.state, changes), focus);
      clearTimeout(pending);
      pending = setTimeout(() => host.keep(app.state, app.scene.result), 150);
    },
    point(focus) {
      if (JSON.stringify(focus) === JSON.stringify(app.focus)) return;
      app.focus = focus;
      app.redraw();
    },
    redraw() {
      const view = views[app.state.view];
      for (const each of Object.values(views)) for (const node of each.nodes) node.hidden = each !== view;
      for (const each of [shared, view.controls]) each.refresh(app.scene);
      view.draw(app.scene);
    },
  };
  const views = {};
  for (const [name, { build, data }] of Object.entries(VIEWS)) {
    const controls = controlsFor(app);
    const view = build(app, controls);
    const nodes = [
      box("row settings", ...dataControls(app, controls, data), ...view.settings),
      box(`panels ${name}`, ...view.panels),
    ];
    views[name] = { ...view, controls, nodes };
  }
  async function copyLink() {
    const { link, advice } = host.link(app.state);
    try {
      await navigator.clipboard.writeText(link);
      app.point({ hint: `Copied. ${advice}` });
    } catch {
      window.prompt(`Copy this. ${advice}`, link); // a browser may withhold its clipboard
    }
  }
  const shared = controlsFor(app);
  const titles = Object.fromEntries(Object.entries(VIEWS).map(([name, { title }]) => [name, title]));
  const tabs = shared.switches("View", titles, setting(app, "view"));
  const reset = () => app.edit({ ...host.start(), view: app.state.view });
  const say = (scene) => app.focus.hint ?? scene.refusal ?? views[app.state.view].describe(scene, app.focus);
  const parts = (k) => Object.values(views).map(({ nodes }) => nodes[k]);
  const status = shared.text("p", { role: "status" }, say);
  const foot = box("row foot", status, button("Reset", reset), button("Copy link", copyLink));
  // Without this attribute, JupyterLab would take the keys for its own shortcuts.
  const attributes = { class: "seaml-playground", "data-lm-suppress-shortcuts": true };
  root.append(element("div", attributes, box("row top", tabs, ...parts(0)), ...parts(1), foot));
  return app;
}

/** The static page. Its address names what differs from the settings that it was saved with. */
export function openPage(root, settings) {
  const start = withValid(DEFAULTS, Object.entries(settings)).state;
  const linkTo = (state) => location.href.split("#")[0] + toAddress(state, start);
  const advice =
    location.protocol === "file:"
      ? "On another computer, put its part from # on after the address of a copy of this file."
      : "The link opens this page as it is now.";
  const app = mount(root, {
    start: () => start,
    link: (state) => ({ link: linkTo(state), advice }),
    keep: (state) => history.replaceState(null, "", linkTo(state)),
  });
  const follow = () => app.load(fromAddress(location.hash, start));
  window.addEventListener("hashchange", follow);
  // The things to try start from the defaults, whatever the page was saved with.
  for (const link of document.querySelectorAll("a[href^='#']")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      app.edit(fromAddress(link.hash, DEFAULTS).state, { hint: link.parentNode.textContent });
      window.scrollTo(0, 0);
    });
  }
  follow();
}

/** The widget, as anywidget calls it. */
function render({ model, el }) {
  const read = () => withValid(DEFAULTS, Object.entries(model.get("state")));
  const start = read().state;
  function keep(state, result = {}) {
    model.set("state", state);
    model.set("result", result);
    model.save_changes();
  }
  const link = (state) => ({
    link: toAddress(state, DEFAULTS),
    advice: "Put it after the address of playground.html.",
  });
  const app = mount(el, { start: () => start, link, keep });
  function follow() {
    if (JSON.stringify(model.get("state")) === JSON.stringify(app.state)) return;
    app.load(read());
    model.set("result", app.scene.result ?? {});
    model.save_changes();
  }
  model.on("change:state", follow);
  follow();
  // Run All scrolls to the last cell while it is still empty, which would leave most of this below the pane.
  const arrival = new ResizeObserver(() => {
    if (!el.offsetHeight) return;
    arrival.disconnect();
    if (el.closest(".jp-Cell.jp-mod-active")) el.scrollIntoView({ block: "nearest" });
  });
  arrival.observe(el);
}

export default { render };
