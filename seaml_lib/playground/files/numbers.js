// Numbers as spreadsheets write them: 1234.5, 1,234.5, 1234,5, 1.234,5 or 1 234,5.

const MISSING = /^(|na|n\/a|#n\/a|nan|null|none|\?|-)$/i;
const SPACE_BETWEEN_THOUSANDS = /(?<=\d)[\s'’](?=\d{3}(\D|$))/g;
const FORMATS = {
  ".": { thousands: ",", pattern: /^[+-]?(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?(e[+-]?\d+)?$/i },
  ",": { thousands: ".", pattern: /^[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?(e[+-]?\d+)?$/i },
};

export const isMissing = (cell) => MISSING.test(cell);

/** The number in a cell, given the decimal mark "." or ",". NaN if there is none. */
export function numberOf(cell, mark) {
  const { thousands, pattern } = FORMATS[mark];
  const text = cell.replace("−", "-").replace(SPACE_BETWEEN_THOUSANDS, "");
  if (text === "" || !pattern.test(text)) return Number.NaN;
  const number = Number(text.replaceAll(thousands, "").replace(mark, "."));
  return Number.isFinite(number) ? number : Number.NaN;
}

export function countNumbers(cells, mark) {
  return cells.filter((cell) => !Number.isNaN(numberOf(cell, mark))).length;
}

/** The decimal mark under which more of the cells are numbers. Cells such as 12 and 1,234 leave it at `otherwise`. */
export function decimalMarkOf(cells, otherwise) {
  const withPoint = countNumbers(cells, ".");
  const withComma = countNumbers(cells, ",");
  if (withPoint === withComma) return otherwise;
  return withPoint > withComma ? "." : ",";
}
