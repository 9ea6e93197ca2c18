// How the classes look. Each has a shape as well as a colour, and the colours read on a light and on a dark ground.
import { caption, marks, POLYGONS } from "./shapes.js";

export const CLASSES = [
  { colour: [117, 96, 214], glyph: "●", polygon: POLYGONS.circle },
  { colour: [221, 98, 124], glyph: "■", polygon: POLYGONS.square },
  { colour: [38, 166, 145], glyph: "◆", polygon: POLYGONS.diamond },
  { colour: [186, 160, 36], glyph: "▼", polygon: POLYGONS.triangleDown },
  { colour: [70, 150, 220], glyph: "▲", polygon: POLYGONS.triangle },
  { colour: [140, 140, 140], glyph: "⬟", polygon: POLYGONS.pentagon },
];
const LETTER_WIDTH = 7.5; // in pixels, generously
const LONGEST_IN_LEGEND = 28;

export const colourOf = (label) => `rgb(${CLASSES[label].colour})`;

function classMarks(className, places, label, radius) {
  return marks({ class: className, fill: colourOf(label) }, places, CLASSES[label].polygon, radius);
}

/** Held-out points faintly, and training points over them. `place(point)` gives a point's pixel. */
export function cloud({ points, heldOut }, place) {
  function layer(className, rows, radius) {
    return CLASSES.map((_, label) => {
      const members = rows.filter((point) => point[2] === label);
      return classMarks(className, members.map(place), label, radius);
    });
  }
  return [...layer("held-out", heldOut, 1.6), ...layer("training", points, 4.2)];
}

export function shortened(name, most) {
  const letters = [...name];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : name;
}

/** The classes' names beside their marks, in lines along the top of a picture. */
export function legend(names, width) {
  const shapes = [];
  let x = 14;
  let y = 15;
  names.forEach((name, label) => {
    const text = shortened(name, LONGEST_IN_LEGEND);
    const length = 24 + LETTER_WIDTH * text.length;
    if (label > 0 && x + length > width) {
      x = 14;
      y += 17;
    }
    shapes.push(classMarks("key", [[x, y]], label, 4.2), caption("note", [x + 9, y + 4], text));
    x += length;
  });
  return shapes;
}
