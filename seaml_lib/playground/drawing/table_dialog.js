// The window in which a user opens a table and chooses its columns. Nothing changes until they confirm.
import { sceneOf } from "../app.js";
import { guessColumns } from "../files/guess_columns.js";
import { ownPoints } from "../files/own_points.js";
import { readTable, TableError, textOfFile } from "../files/table.js";
import { DATA_SETTINGS, DEFAULTS } from "../state/settings.js";
import { CLASSES, colourOf } from "./classes.js";
import { box, button, element, option, showDialog } from "./elements.js";

const INTRODUCTION =
  "Open, drop or paste a CSV table with one row for each point: two or three columns of numbers, and one of " +
  "classes. The playground uploads nothing.";
const CANNOT_BE_SOLVED = {
  bounds: "At least one class needs two training points that differ. Every second row is held out, so add rows.",
  trace_ratio: "These three columns do not vary independently within the classes. Choose others, or only two.",
};

const labelled = (text, control) => element("label", { class: "field" }, text, control);
const checkbox = (text, input) => element("label", { class: "row" }, input, text);

function classList(names, sizes) {
  const entries = names.map((name, label) => {
    const glyph = element("span", {}, CLASSES[label].glyph);
    glyph.style.color = colourOf(label);
    return element("li", {}, glyph, " ", element("bdi", {}, name), ` (${sizes[label]})`);
  });
  return element("ul", { class: "class-list" }, ...entries);
}

export class TableDialog {
  #file = element("input", { type: "file", "aria-label": "CSV file", onchange: () => this.#takeChosenFile() });
  #pasted = element("textarea", {
    rows: 2,
    placeholder: "Or paste the cells here",
    "aria-label": "Pasted table",
    oninput: () => this.takeText(this.#pasted.value),
  });
  #label = element("select", { "aria-label": "Classes" });
  #axes = ["Across", "Up", "Third column"].map((name) => element("select", { "aria-label": name }));
  #standardise = element("input", { type: "checkbox", checked: "" });
  #hasHeader = element("input", { type: "checkbox", onchange: () => this.#read(this.#hasHeader.checked) });
  #outcome = element("div", { class: "outcome", role: "alert" });
  #confirm = button("Show these points", () => this.#show(), { class: "primary", disabled: "" });
  #choices;
  #dialog;
  #text;
  #table;
  #prepared;

  constructor(app, root) {
    this.app = app;
    this.root = root;
    const [across, up, third] = this.#axes;
    const menus = box(
      "columns",
      labelled("Classes", this.#label),
      labelled("Across", across),
      labelled("Up", up),
      labelled("Third column, for the trace ratio", third),
    );
    const standardise = checkbox(
      "Standardise: give all columns the same spread, whatever their units",
      this.#standardise,
    );
    for (const control of [menus, standardise]) control.addEventListener("change", () => this.#prepare());
    this.#choices = box("choices", menus, standardise, checkbox("The first row holds names", this.#hasHeader));
    this.#choices.hidden = true;
    this.#file.addEventListener("click", () => {
      this.#file.value = ""; // so that the same file can be chosen again once it is mended
    });
  }

  open() {
    if (this.#dialog?.open) return;
    const sources = [element("p", {}, INTRODUCTION), this.#file, this.#pasted];
    this.#dialog = showDialog(this.root, "Your points", ...sources, this.#choices, this.#outcome, this.#confirm);
  }

  takeText(text) {
    this.open();
    this.#text = text;
    this.#read(null);
  }

  async takeFile(file) {
    this.open();
    this.#choices.hidden = true;
    this.#pasted.value = "";
    try {
      this.takeText(await textOfFile(file));
    } catch (error) {
      this.#refuse(error);
    }
  }

  #takeChosenFile() {
    const [file] = this.#file.files;
    if (file) this.takeFile(file);
  }

  #read(hasHeader) {
    this.#choices.hidden = true;
    try {
      this.#table = readTable(this.#text, hasHeader);
      this.#offerColumns(guessColumns(this.#table));
    } catch (error) {
      this.#refuse(error);
      return;
    }
    this.#choices.hidden = false;
    this.#prepare();
  }

  #offerColumns(guess) {
    const { columns, hasHeader } = this.#table;
    const optionOf = (column) => option(columns.indexOf(column), column.name);
    const numeric = columns.filter((column) => column.isNumeric);
    this.#label.replaceChildren(...columns.map(optionOf));
    this.#label.value = guess.label;
    for (const menu of this.#axes) menu.replaceChildren(...numeric.map(optionOf));
    this.#axes[2].prepend(option("", "None"));
    this.#axes.forEach((menu, axis) => {
      menu.value = guess.coordinates[axis] ?? "";
    });
    this.#hasHeader.checked = hasHeader;
  }

  #chosen() {
    const filled = this.#axes.filter((menu) => menu.value !== "");
    const coordinates = filled.map((menu) => Number(menu.value));
    return { label: Number(this.#label.value), coordinates, standardise: this.#standardise.checked };
  }

  /** Tries the present choice, and says what it would show. */
  #prepare() {
    try {
      this.#prepared = ownPoints(this.#table, this.#chosen());
    } catch (error) {
      this.#refuse(error);
      return;
    }
    const { settings, classSizes, report } = this.#prepared;
    if (sceneOf({ ...DEFAULTS, ...settings }).refusal) {
      this.#refuse(new TableError(CANNOT_BE_SOLVED[settings.view]));
      return;
    }
    const names = settings[DATA_SETTINGS[settings.view].classes];
    this.#outcome.replaceChildren(classList(names, classSizes), element("p", {}, report));
    this.#confirm.disabled = false;
  }

  #refuse(error) {
    if (!(error instanceof TableError)) throw error;
    this.#outcome.replaceChildren(element("p", { class: "fault" }, error.message));
    this.#confirm.disabled = true;
  }

  #show() {
    const { settings, report } = this.#prepared;
    this.#dialog.close();
    this.app.open({ ...this.app.state, ...settings, tour: null, morph: 0, rho: 0, steps: 0 }, report);
  }
}

/** Opens the dialog on a file that is dropped on `target`, or on a table that is pasted there. */
export function listenForFiles(dialog, target) {
  target.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation(); // JupyterLab would refuse the drop
  });
  target.addEventListener("drop", (event) => {
    const [file] = event.dataTransfer.files;
    if (!file) return;
    event.preventDefault();
    dialog.takeFile(file);
  });
  target.addEventListener("paste", (event) => {
    if (event.target instanceof HTMLTextAreaElement) return;
    // A spreadsheet puts a picture of its cells on the clipboard too, so the text comes first.
    const text = event.clipboardData.getData("text/plain");
    const [file] = event.clipboardData.files;
    const isTable = text.trim().includes("\n");
    if (!isTable && !file) return;
    event.preventDefault();
    if (isTable) dialog.takeText(text);
    else dialog.takeFile(file);
  });
}
