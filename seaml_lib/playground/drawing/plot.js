// A picture: an SVG element that follows its size on the page, and shows a list of shapes.
import { box } from "./elements.js";
import { ring, shape } from "./shapes.js";

const NOTHING = { attributes: {}, children: [] };

export const svgElement = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);

function createNode(part) {
  if (typeof part === "string") return document.createTextNode(part);
  const node = svgElement(part.tag);
  updateNode(node, part, NOTHING);
  return node;
}

function updateAttributes(node, wanted, old) {
  for (const name in wanted) {
    if (wanted[name] !== old[name]) node.setAttribute(name, wanted[name]);
  }
  for (const name in old) {
    if (!(name in wanted)) node.removeAttribute(name);
  }
}

/** Turns a node that shows `old` into one that shows `wanted`. Touching only what differs spares the browser work. */
function updateNode(node, wanted, old) {
  updateAttributes(node, wanted.attributes, old.attributes);
  wanted.children.forEach((child, k) => {
    const oldChild = old.children[k];
    if (child === oldChild) return;
    if (oldChild === undefined) node.append(createNode(child));
    else if (child.tag && child.tag === oldChild.tag) updateNode(node.childNodes[k], child, oldChild);
    else node.childNodes[k].replaceWith(createNode(child));
  });
  for (let k = wanted.children.length; k < old.children.length; k++) node.lastChild.remove();
}

export class Plot {
  width = 300;
  height = 300;
  #shown = NOTHING;

  constructor(app, label) {
    this.app = app;
    this.label = label;
    this.svg = createNode(shape("svg", { role: "img", "aria-label": label }));
    this.node = box("plot", this.svg);
    new ResizeObserver(([entry]) => this.#resize(entry.contentRect)).observe(this.node);
  }

  show(...shapes) {
    const { picked } = this.app.focus;
    if (picked?.plot === this.label) shapes.push(ring("picked", picked.at, 24));
    const wanted = shape("svg", { viewBox: `0 0 ${this.width} ${this.height}` }, ...shapes);
    updateNode(this.svg, wanted, this.#shown);
    this.#shown = wanted;
  }

  #resize({ width, height }) {
    const isHidden = width === 0;
    if (isHidden) return;
    this.width = width;
    this.height = height;
    this.node.style.setProperty("--shape", width / height); // which a printed picture keeps
    this.app.redraw();
  }
}
