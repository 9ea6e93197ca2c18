// Shades each place of the points' picture by the class that its three neighbours vote for.
import { minus, range } from "../model/algebra.js";
import { classifier } from "../model/neighbours.js";
import { CLASSES } from "./classes.js";

const STRIDE = 3; // every third cell votes first, and those between them only where these disagree
const OPACITY = 42; // of 255

// Each class's four bytes of colour as one number, so that a cell is painted in one step.
const TINTS = new Uint32Array(Uint8Array.from(CLASSES.flatMap(({ colour }) => [...colour, OPACITY])).buffer);

/** The function (column, row) => label, for an image that is stretched over a picture of this size. */
function voterOf(scene, camera, size, image) {
  const predict = classifier(scene.points, scene.solution.metric);
  const cellWidth = size.width / image.width;
  const cellHeight = size.height / image.height;
  const centreOf = (column, row) => camera.pointAt([(column + 0.5) * cellWidth, (row + 0.5) * cellHeight]);
  const first = centreOf(0, 0);
  const right = minus(centreOf(1, 0), first);
  const down = minus(centreOf(0, 1), first);
  return (column, row) => {
    const x = first[0] + column * right[0] + row * down[0];
    const y = first[1] + column * right[1] + row * down[1];
    return predict(x, y);
  };
}

function fillWithVotes(image, vote) {
  const coarseRow = (row) => range(Math.ceil(image.width / STRIDE) + 1).map((k) => vote(STRIDE * k, STRIDE * row));
  const coarse = range(Math.ceil(image.height / STRIDE) + 1).map(coarseRow);
  const cells = new Uint32Array(image.data.buffer);
  for (let row = 0; row < image.height; row++) {
    const above = coarse[Math.floor(row / STRIDE)];
    const below = coarse[Math.floor(row / STRIDE) + 1];
    for (let column = 0; column < image.width; column++) {
      const k = Math.floor(column / STRIDE);
      const cornersAgree = above[k] === above[k + 1] && above[k] === below[k] && above[k] === below[k + 1];
      const label = cornersAgree ? above[k] : vote(column, row);
      cells[row * image.width + column] = TINTS[label];
    }
  }
}

/** Paints one pixel of the canvas for each cell of `cellSize` pixels in the picture. */
export function paintRegions(canvas, scene, camera, size, cellSize) {
  const image = new ImageData(Math.ceil(size.width / cellSize), Math.ceil(size.height / cellSize));
  if (canvas.width !== image.width) canvas.width = image.width;
  if (canvas.height !== image.height) canvas.height = image.height;
  if (scene.solution) fillWithVotes(image, voterOf(scene, camera, size, image));
  canvas.getContext("2d").putImageData(image, 0, 0);
}
