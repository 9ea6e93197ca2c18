// A first choice of a table's columns, which the user can then change.
import { MOST_CLASSES } from "../state/settings.js";
import { TableError } from "./table.js";

const LABEL_HEADING = /^(class|label|target|species|group|category|kind|type)$/i;

const countDistinct = ({ cells }) => new Set(cells.filter((cell) => cell !== "")).size;

function couldBeLabel(column) {
  const count = countDistinct(column);
  return count >= 2 && count <= MOST_CLASSES;
}

function countsTheRows({ cells }) {
  return cells.every((cell, row) => Number(cell) === Number(cells[0]) + row);
}

function guessLabel(columns) {
  const candidates = columns.filter(couldBeLabel);
  const named = columns.find((column) => LABEL_HEADING.test(column.name));
  const ofWords = candidates.findLast((column) => !column.isNumeric);
  return named ?? ofWords ?? candidates.at(-1) ?? columns.at(-1);
}

/** { label, coordinates }: the number of the column of classes, and those of two columns of numbers. */
export function guessColumns({ columns }) {
  const numeric = columns.filter((column) => column.isNumeric);
  if (numeric.length < 2) {
    throw new TableError(`The playground needs two columns of numbers, and this table has ${numeric.length}.`);
  }
  const label = guessLabel(columns);
  const measured = numeric.filter((column) => column !== label && !countsTheRows(column) && countDistinct(column) > 1);
  const others = numeric.filter((column) => column !== label && !measured.includes(column));
  const firstTwo = [...measured, ...others, label].slice(0, 2);
  return { label: columns.indexOf(label), coordinates: firstTwo.map((column) => columns.indexOf(column)) };
}
