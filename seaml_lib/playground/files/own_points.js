// From the chosen columns of a table to the playground's settings. own_points.py does the same for arrays.
import { mean, range } from "../model/algebra.js";
import { hash } from "../model/random.js";
import { asName, DATA_SETTINGS, MOST_CLASSES, specOf } from "../state/settings.js";
import { isMissing, numberOf } from "./numbers.js";
import { TableError } from "./table.js";

const MOST_ROWS = 2 * specOf("points").shape[0];
const FEWEST_ROWS = 6;
const REACH = 0.9; // the largest coordinate, in the picture's units

const quoted = (text) => `“${asName(text)}”`;

function numberAt(table, column, row) {
  const number = numberOf(column.cells[row], column.mark);
  if (!Number.isNaN(number)) return number;
  const place = `Row ${table.rowNumbers[row]} has ${quoted(column.cells[row])} under ${quoted(column.name)}`;
  throw new TableError(`${place}, which is not a number.`);
}

/** The rows in which no chosen cell is missing, as { values, name }. */
function completeRows(table, label, columns) {
  const isComplete = (row) => label.cells[row] !== "" && !columns.some(({ cells }) => isMissing(cells[row]));
  const complete = range(label.cells.length).filter(isComplete);
  if (complete.length < FEWEST_ROWS) {
    throw new TableError(`The playground needs ${FEWEST_ROWS} complete rows, and this table has ${complete.length}.`);
  }
  return complete.map((row) => {
    return { values: columns.map((column) => numberAt(table, column, row)), name: label.cells[row] };
  });
}

/** The rows of each class, as { name, rows }, in the order of the names. */
function classesOf(rows, label) {
  const names = [...new Set(rows.map((row) => row.name))];
  if (names.length < 2 || names.length > MOST_CLASSES) {
    const found = names.length === 1 ? "only one value" : `${names.length} different values`;
    throw new TableError(`${quoted(label.name)} has ${found}. The playground shows 2 to ${MOST_CLASSES} classes.`);
  }
  names.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  return names.map((name) => ({ name, rows: rows.filter((row) => row.name === name).map((row) => row.values) }));
}

function randomRows(rows, count) {
  const shuffled = range(rows.length).sort((a, b) => hash(a + 1) - hash(b + 1));
  return shuffled.slice(0, count).map((index) => rows[index]);
}

/** Each class keeps two rows, so that none vanishes, and its share of the remaining places. */
function sampled(classes, total) {
  if (total <= MOST_ROWS) return classes;
  const share = (MOST_ROWS - 2 * classes.length) / total;
  return classes.map(({ name, rows }) => ({ name, rows: randomRows(rows, 2 + Math.floor(share * rows.length)) }));
}

/** Every second row of each class is held out. */
function split(classes) {
  const all = classes.flatMap(({ rows }, label) => rows.map((values) => [...values, label]));
  return { training: all.filter((_, index) => index % 2 === 0), heldOut: all.filter((_, index) => index % 2 === 1) };
}

function standardDeviation(values) {
  const centre = mean(values);
  return Math.sqrt(mean(values.map((value) => (value - centre) ** 2)));
}

/** A column's middle, how far it reaches from there, and the unit in which it is to be measured. */
function axisOf({ training, heldOut }, axis, name, standardise) {
  const values = [...training, ...heldOut].map((point) => point[axis]);
  const low = Math.min(...values);
  const high = Math.max(...values);
  if (low === high) throw new TableError(`${quoted(name)} has the same value in every row.`);
  const spread = standardDeviation(training.map((point) => point[axis]));
  if (!Number.isFinite(spread)) throw new TableError(`The numbers under ${quoted(name)} are too large.`);
  const unit = standardise && spread > 0 ? spread : 1;
  return { middle: (low + high) / 2, unit, reach: (high - low) / 2 / unit };
}

/** The function that brings a point into the picture. Its one zoom for all columns changes no metric. */
function placement(axes) {
  const zoom = REACH / Math.max(...axes.map((axis) => axis.reach));
  return (point) => {
    const coordinates = axes.map(({ middle, unit }, axis) => (zoom * (point[axis] - middle)) / unit);
    return [...coordinates.map((value) => Number(value.toFixed(4))), point.at(-1)];
  };
}

function reportOn({ all, complete, shown }, standardise) {
  const sentences = [];
  if (complete < all) sentences.push(`Rows left out for a missing value: ${all - complete}.`);
  if (shown < complete) sentences.push(`Your ${complete} rows are too many, so a random sample of ${shown} is shown.`);
  else sentences.push(`${shown} rows are shown.`);
  sentences.push("Every second one is held out.");
  if (standardise) sentences.push("The columns are standardised.");
  return sentences.join(" ");
}

/**
 * The `settings` that show the chosen columns, the `classSizes`, and a `report` of what was done to the rows.
 * Two columns open the view of the bounds, and three that of the trace ratio.
 */
export function ownPoints(table, choice) {
  const chosen = [choice.label, ...choice.coordinates];
  if (new Set(chosen).size < chosen.length) throw new TableError("One column is chosen twice. Choose different ones.");
  const [label, ...columns] = chosen.map((index) => table.columns[index]);

  const rows = completeRows(table, label, columns);
  const classes = sampled(classesOf(rows, label), rows.length);
  const halves = split(classes);
  const place = placement(columns.map(({ name }, axis) => axisOf(halves, axis, name, choice.standardise)));

  const view = columns.length === 2 ? "bounds" : "trace_ratio";
  const names = DATA_SETTINGS[view];
  const settings = {
    view,
    [names.points]: halves.training.map(place),
    [names.heldOut]: halves.heldOut.map(place),
    [names.classes]: classes.map(({ name }) => asName(name)),
    [names.columns]: columns.map(({ name }) => name),
  };
  const shown = halves.training.length + halves.heldOut.length;
  const report = reportOn({ all: label.cells.length, complete: rows.length, shown }, choice.standardise);
  return { settings, report, classSizes: classes.map((each) => each.rows.length) };
}
