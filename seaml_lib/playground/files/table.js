// From a file or pasted text to a table of named columns. Papa Parse splits the text into cells.
import { range } from "../model/algebra.js";
import { asName } from "../state/settings.js";
import Papa from "../vendor/papaparse.min.js";
import { countNumbers, decimalMarkOf, isMissing, numberOf } from "./numbers.js";

const MOST_MEGABYTES = 20;
const ROWS_TO_JUDGE_BY = 1000;
// The comma comes last, since decimal commas also split the rows of the other kinds evenly.
const DELIMITERS = ["\t", ";", "|", ","];
const NOT_TEXT =
  "This file is not UTF-8 text. It may be a workbook, or have an older encoding. " +
  "Save it as “CSV UTF-8”, or copy its cells and paste them here.";

/** A fault in the user's table. Its message is shown to them, as plain text. */
export class TableError extends Error {}

export async function textOfFile(file) {
  if (file.size > MOST_MEGABYTES * 1e6) {
    throw new TableError(`This file has more than ${MOST_MEGABYTES} MB. Save a part of it, and open that.`);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch (error) {
    throw new TableError(error instanceof TypeError ? NOT_TEXT : `This cannot be read as a file: ${error.message}`);
  }
}

/** The number of cells that the middle one of the rows has, when they are sorted by that. */
function usualWidth(rows) {
  const widths = rows.map((cells) => cells.length).sort((a, b) => a - b);
  return widths[Math.floor(widths.length / 2)];
}

function delimiterOf(text) {
  const widthWith = (delimiter) => usualWidth(Papa.parse(text, { delimiter, preview: 50, skipEmptyLines: true }).data);
  const delimiter = DELIMITERS.find((candidate) => widthWith(candidate) >= 3);
  if (delimiter) return delimiter;
  throw new TableError(
    "The table has fewer than three columns. It needs two of numbers and one of classes, " +
      "parted by commas, semicolons or tabs.",
  );
}

/** The rows that are not empty, as { number, cells }. They are numbered as a spreadsheet would show them. */
function rowsOf(text, delimiter) {
  const { data, errors } = Papa.parse(text, { delimiter });
  if (errors.length > 0) throw new TableError(`Row ${errors[0].row + 1} has a quotation mark that is not closed.`);
  const all = data.map((cells, index) => ({ number: index + 1, cells: cells.map((cell) => cell.trim()) }));
  const rows = all.filter(({ cells }) => cells.some((cell) => cell !== ""));
  if (rows.length < 2) throw new TableError("The table has fewer than two rows.");

  const width = usualWidth(rows.map(({ cells }) => cells));
  const odd = rows.find(({ cells }) => cells.length !== width);
  if (odd) throw new TableError(`Most rows have ${width} cells, but row ${odd.number} has ${odd.cells.length}.`);
  return rows;
}

function columnOf(rows, index, usualMark) {
  const cells = rows.map((row) => row.cells[index]);
  const filled = cells.slice(1, ROWS_TO_JUDGE_BY).filter((cell) => !isMissing(cell));
  const mark = decimalMarkOf(filled, usualMark);
  const isNumeric = countNumbers(filled, mark) > filled.length / 2;
  return { name: `Column ${index + 1}`, cells, mark, isNumeric };
}

const startsWithWords = ({ cells, mark, isNumeric }) => isNumeric && Number.isNaN(numberOf(cells[0], mark));

function withHeading(column) {
  const [heading, ...cells] = column.cells;
  return { ...column, name: asName(heading) || column.name, cells };
}

/**
 * { columns, rowNumbers, hasHeader }. A column has its `name`, its `cells` as text, their decimal `mark`, and whether
 * it `isNumeric`. Unless `hasHeader` is given, a first row is a header if it has words above numbers.
 */
export function readTable(text, hasHeader = null) {
  if (text.trim() === "") throw new TableError("The table is empty.");
  if (text.includes("\0")) throw new TableError(NOT_TEXT);
  const delimiter = delimiterOf(text);
  const rows = rowsOf(text, delimiter);

  const someCells = rows.slice(0, ROWS_TO_JUDGE_BY).flatMap((row) => row.cells);
  const usualMark = decimalMarkOf(someCells, delimiter === ";" ? "," : ".");
  const columns = range(rows[0].cells.length).map((index) => columnOf(rows, index, usualMark));
  const rowNumbers = rows.map((row) => row.number);
  if (hasHeader ?? columns.some(startsWithWords)) {
    return { columns: columns.map(withHeading), rowNumbers: rowNumbers.slice(1), hasHeader: true };
  }
  return { columns, rowNumbers, hasHeader: false };
}
