// The playground in a notebook, which keeps its state in the kernel.
import { App } from "./app.js";
import { mount } from "./drawing/layout.js";
import { listenForFiles } from "./drawing/table_dialog.js";
import { listenForUndo } from "./drawing/toolbar.js";
import { toAddress } from "./state/address.js";
import { DEFAULTS, isSame, withValid } from "./state/settings.js";

// Run All scrolls to the last cell while it is still empty, which would leave most of the widget below the pane.
function scrollIntoViewOnArrival(node) {
  const observer = new ResizeObserver(() => {
    if (node.offsetHeight === 0) return;
    observer.disconnect();
    if (node.closest(".jp-Cell.jp-mod-active")) node.scrollIntoView({ block: "nearest" });
  });
  observer.observe(node);
}

/** anywidget calls this with the Python object's `model`, and the element to fill. */
export function render({ model, el }) {
  const readFromKernel = () => withValid(DEFAULTS, Object.entries(model.get("state")));
  const first = readFromKernel();
  const host = {
    start: first.state,
    keep(state, result) {
      model.set("state", state);
      model.set("result", result);
      model.save_changes();
    },
    linkTo: (state, options) => toAddress(state, DEFAULTS, options),
    linkAdvice: "Put it after the address of playground.html.",
  };
  const app = new App(host, first.state);
  const { root, tableDialog } = mount(app, el);

  listenForUndo(app, root);
  listenForFiles(tableDialog, root);
  model.on("change:state", () => {
    const { state, complaint } = readFromKernel();
    if (!isSame(state, app.state)) app.open(state, complaint);
  });
  app.tell(first.complaint ?? "");
  model.set("result", app.scene.result ?? {});
  model.save_changes();
  scrollIntoViewOnArrival(el);
}
