// The column beside the pictures: the accuracies, the metric, and a remark on the data.
import { adaptiveFormulas, percent, short } from "../words/numbers.js";
import { PRESET_WORDS } from "../words/remarks.js";
import { box, element } from "./elements.js";
import { richElement } from "./rich_text.js";

function scoreBar(controls, name, title) {
  const accuracy = ({ result }) => result?.accuracy[name];
  const value = controls.plainText("b", {}, (scene) => percent(accuracy(scene)));
  const bar = box("bar");
  controls.watch(accuracy, (share) => bar.style.setProperty("width", `${share ?? 0}%`));
  return box(`score ${name}`, title, value, box("track", bar));
}

function metricRow(controls) {
  const metric = controls.matrix(({ result }) => result?.metric);
  const gap = controls.plainText("div", {}, ({ result }) => short(result?.gap));
  return box(
    "row spread metric",
    box("row", richElement("span", "[M] ="), metric),
    controls.part("gap", element("small", { class: "gap" }, richElement("div", "[duality gap]"), gap)),
  );
}

/** The adaptive rule's two formulas, with its present constants. */
function formulaRows(controls) {
  function row(kind, words) {
    const say = ({ rule }) => `${words} ${adaptiveFormulas(rule.constants)[kind]}`;
    return controls.text("div", { class: `formula ${kind}` }, say);
  }
  return element("div", {}, row("similar", "● at most"), row("dissimilar", "▲ at least"));
}

function remark({ data, held_out }) {
  if (!held_out) return PRESET_WORDS[data].why;
  return `Each of the ${held_out.length} [held-out|held out] points is worth ${short(100 / held_out.length)}%.`;
}

export function scorePanel(app, controls) {
  const ruleTitle = controls.plainText("span", {}, () => (app.state.tour ? "Learned distance" : "Your rule"));
  const isAdaptive = () => app.state.bounds === "adaptive" && app.state.tour === null;
  const why = controls.text("p", { class: "why" }, () => remark(app.state));
  return element(
    "section",
    { class: "scores" },
    box("heading", richElement("h2", "[Held-out|held out] [accuracy]")),
    scoreBar(controls, "rule", ruleTitle),
    controls.part("rivals", scoreBar(controls, "adaptive", richElement("span", "[Adaptive|adaptive], [Eq. (4)]"))),
    controls.part("rivals", scoreBar(controls, "fixed", richElement("span", "[Fixed, 5% and 95%|fixed]"))),
    scoreBar(controls, "euclidean", richElement("span", "[Euclidean] (ordinary)")),
    controls.part("metric", metricRow(controls)),
    controls.shownIf(isAdaptive, formulaRows(controls)),
    controls.part("why", why),
  );
}
