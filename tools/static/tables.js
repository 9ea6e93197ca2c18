// On a narrow screen, show each row of a table that does not fit as a card, with the headings above its cells.

// The cells of some rows by position, with a spanning cell repeated wherever it reaches.
function grid(rows) {
  const places = rows.map(() => []);
  rows.forEach((row, top) => {
    let left = 0;
    for (const cell of row.cells) {
      while (places[top][left]) left++;
      for (const line of places.slice(top, top + cell.rowSpan)) {
        for (let step = 0; step < cell.colSpan; step++) line[left + step] = cell;
      }
    }
  });
  return places;
}

// Cards have no columns, so each cell carries its heading, and each row its own copy of a cell that spans rows.
function label(table) {
  const all = [...table.rows];
  const depth = table.tHead ? table.tHead.rows.length : 1;
  const headings = grid(all.slice(0, depth));
  const rows = all.slice(depth);
  if (!table.tHead) table.createTHead().append(all[0]);
  grid(rows).forEach((cells, number) => {
    const own = cells.map((cell) => (cell.parentNode === rows[number] ? cell : cell.cloneNode(true)));
    own.forEach((cell, column) => {
      cell.rowSpan = 1;
      cell.dataset.heading = headings.map((line) => line[column]?.textContent ?? "").join(" ").trim();
      cell.classList.toggle("blank", !cell.textContent.trim() && !cell.querySelector("img"));
    });
    rows[number].replaceChildren(...own);
  });
  table.dataset.labelled = "yes";
}

function fitTables() {
  const tables = [...document.querySelectorAll("article table:not(.gallery table)")];
  tables.forEach((table) => table.classList.remove("stacked"));
  if (!matchMedia("(max-width: 46em)").matches) return;
  for (const table of tables.filter((each) => each.offsetWidth > each.parentElement.clientWidth + 1)) {
    if (!table.dataset.labelled) label(table);
    table.classList.add("stacked");
  }
}

addEventListener("load", () => {
  fitTables();
  window.MathJax?.Hub?.Queue(fitTables); // typesetting changes the widths
});
addEventListener("resize", fitTables);
addEventListener("toggle", fitTables, true); // a folded table has no width until it is opened
