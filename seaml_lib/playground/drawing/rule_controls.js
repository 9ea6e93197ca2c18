// The controls under the pairs: the choice of rule, and its constants.
import { traced } from "../model/bending.js";
import { DEFAULTS, picked, specOf } from "../state/settings.js";
import { TOUR } from "../words/tour.js";
import { box, button, element } from "./elements.js";
import { richElement } from "./rich_text.js";

const RULE_TITLES = { adaptive: "Adaptive", fixed: "Fixed", freehand: "Freehand" };

export function ruleChoice(app, controls) {
  function choose(bounds) {
    if (bounds === app.state.bounds) return;
    if (bounds === "freehand" && app.scene.hasCurves) app.change(traced(app.state, app.scene.rule));
    else app.edit({ bounds });
  }

  function restoreDefaults() {
    const constants = specOf("bounds").constants[app.state.bounds];
    app.edit(picked(DEFAULTS, constants));
  }

  const switches = controls.switches("Bound rule", RULE_TITLES, { read: () => app.state.bounds, choose });
  const choice = box("row", richElement("small", "[Rule|rule]"), switches);
  return box("row spread", choice, button("Defaults", restoreDefaults));
}

/** The tour offers just the two rules that it compares, above the pictures. */
export function tourRuleChoice(app, controls) {
  const titles = picked(RULE_TITLES, ["adaptive", "fixed"]);
  const switches = controls.switches("Bound rule", titles, controls.setting("bounds"));
  return controls.shownIf(() => TOUR[app.state.tour]?.shows.includes("rule") === true, switches);
}

export function ruleConstants(app, controls) {
  const slider = (name, label) => controls.slider(name, { label, read: ({ rule }) => rule.constants[name] });
  const under = (bounds, ...nodes) => {
    return controls.shownIf(() => app.state.bounds === bounds, box("row constants", ...nodes));
  };
  return element(
    "div",
    {},
    under("adaptive", slider("D_c"), slider("N_s"), slider("N_d")),
    under("fixed", slider("upper", "u"), slider("lower", "l")),
    under("freehand", element("small", {}, "Take hold of a curve, and draw across the picture.")),
  );
}
