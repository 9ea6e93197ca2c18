// The row of buttons at the top.
import { box, button } from "./elements.js";
import { copyLink, copyPython } from "./sharing.js";
import { startTour } from "./tour_card.js";

const VIEW_TITLES = { bounds: "Bounds", trace_ratio: "Trace ratio" };

export function toolbar(app, controls, root, tableDialog) {
  const showView = (view) => app.open({ ...app.state, view, tour: null });
  const reset = () => app.open({ ...app.host.start, view: app.state.view });
  const tabs = controls.switches("View", VIEW_TITLES, { read: () => app.state.view, choose: showView });
  const tour = button("Tour", () => startTour(app));
  const open = button("Your points…", () => tableDialog.open());

  const undo = button("Undo", () => app.undo());
  const redo = button("Redo", () => app.redo());
  controls.enabledIf(() => app.timeline.canUndo, undo);
  controls.enabledIf(() => app.timeline.canRedo, redo);

  const link = button("Copy link", () => copyLink(app, root));
  const python = button("Copy as Python", () => copyPython(app, root));
  controls.enabledIf((scene) => !scene.refusal, python);

  return box(
    "row toolbar",
    controls.part("menus", box("row", tabs, tour, open)),
    box("row", undo, redo, controls.part("menus", button("Reset", reset))),
    box("row", link, python),
  );
}

/** Ctrl+Z undoes, and Ctrl+Shift+Z or Ctrl+Y redoes. A Mac has Command for Ctrl. */
export function listenForUndo(app, target) {
  target.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const isShortcut = (event.ctrlKey || event.metaKey) && (key === "z" || key === "y");
    if (!isShortcut || event.target.closest("dialog")) return;
    event.preventDefault();
    if (key === "z" && !event.shiftKey) app.undo();
    else app.redo();
  });
}
