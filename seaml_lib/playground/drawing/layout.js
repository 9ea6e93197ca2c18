// Puts the parts of the playground together, and redraws those of the present view.
import { boundsView } from "./bounds_view.js";
import { Controls } from "./controls.js";
import { box, button, element } from "./elements.js";
import { explainTerms } from "./explainer.js";
import { ratioView } from "./ratio_view.js";
import { TableDialog } from "./table_dialog.js";
import { toolbar } from "./toolbar.js";
import { tourCard, tourNavigation } from "./tour_card.js";

/** Each view has controls of its own, since they can only follow a scene of that view. */
function buildView(app, name, build) {
  const controls = new Controls(app);
  const view = build(app, controls);
  const node = box("view", box("row settings", ...view.settings), box(`panels ${name}`, ...view.panels));
  app.onRedraw((scene) => {
    const isHidden = node.toggleAttribute("hidden", app.state.view !== name);
    if (isHidden) return;
    controls.refresh(scene);
    view.draw(scene);
  });
  return { node, status: view.status };
}

/** The status follows the pointer. The notice above it stays. */
function footer(app, controls, views) {
  const status = controls.text("p", { role: "status" }, (scene) => {
    const said = scene.refusal ?? views[app.state.view].status(scene);
    return app.focus.picked ? `${said} Drag from the ring to move it.` : said;
  });
  const words = controls.text("p", { "aria-live": "polite" }, () => app.notice);
  const dismiss = button("×", () => app.tell(""), { "aria-label": "Close this note" });
  const notice = controls.shownIf(() => app.notice !== "", box("row notice", words, dismiss));
  return box("foot", notice, status);
}

export function mount(app, parent) {
  // Without its second attribute, JupyterLab would take the keys for its own shortcuts.
  const root = element("div", { class: "seaml-playground", "data-lm-suppress-shortcuts": true, tabindex: -1 });
  const tableDialog = new TableDialog(app, root);
  const views = { bounds: buildView(app, "bounds", boundsView), trace_ratio: buildView(app, "trace_ratio", ratioView) };
  const controls = new Controls(app);
  const stage = box(
    "stage",
    toolbar(app, controls, root, tableDialog),
    tourNavigation(app, controls),
    tourCard(app, controls, root),
    views.bounds.node,
    views.trace_ratio.node,
    footer(app, controls, views),
  );
  root.append(stage);
  explainTerms(root);
  app.onRedraw((scene) => controls.refresh(scene));
  parent.append(root);
  return { root, tableDialog };
}
