// Saves a picture as an SVG or a PNG file.
import { box, button, element } from "./elements.js";
import { svgElement } from "./plot.js";

const PNG_ZOOM = 4; // a picture of 480 pixels then fills a slide's width
const PAINT = ["fill", "fill-opacity", "stroke", "stroke-opacity", "stroke-width", "stroke-dasharray", "paint-order"];
// Text goes without its halo, which some programs would paint over the letters.
const LETTERING = ["fill", "font-size", "font-weight", "text-anchor"];

/** A copy of an SVG node that needs no style sheet. */
function withOwnStyle(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.cloneNode();
  const copy = node.cloneNode(false);
  const style = getComputedStyle(node);
  const isText = node.matches("text, tspan");
  if (!node.matches("svg")) {
    for (const name of isText ? LETTERING : PAINT) copy.setAttribute(name, style.getPropertyValue(name));
  }
  copy.append(...[...node.childNodes].map(withOwnStyle));
  return copy;
}

function created(tag, attributes) {
  const node = svgElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function svgText(plot) {
  const { width, height } = plot;
  const file = created("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": "sans-serif" });
  file.append(created("rect", { width, height, fill: getComputedStyle(plot.node).backgroundColor }));
  if (plot.backdrop) {
    const image = created("image", { width, height, preserveAspectRatio: "none" });
    image.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", plot.backdrop().toDataURL());
    file.append(image);
  }
  file.append(...[...plot.svg.children].map(withOwnStyle));
  return new XMLSerializer().serializeToString(file);
}

async function pngBlob(plot) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svgText(plot))}`;
  await image.decode();
  const canvas = element("canvas", {
    width: Math.round(PNG_ZOOM * plot.width),
    height: Math.round(PNG_ZOOM * plot.height),
  });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((done) => canvas.toBlob(done, "image/png"));
}

function offerFile(app, blob, name) {
  // A server that sandboxes its pages, as JupyterLab's does, stops their downloads without a word.
  const isSandboxed = window.origin === "null" && location.protocol !== "file:";
  if (isSandboxed) app.tell("If no file arrives, this server forbids downloads. Open playground.html from your disk.");
  const address = URL.createObjectURL(blob);
  element("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000); // by when the browser has read it
}

/** Two buttons, which save the plot as `stem`.svg and `stem`.png. */
export function downloadButtons(plot, stem) {
  const saveSvg = () => offerFile(plot.app, new Blob([svgText(plot)], { type: "image/svg+xml" }), `${stem}.svg`);
  const savePng = async () => offerFile(plot.app, await pngBlob(plot), `${stem}.png`);
  const labelled = (format) => {
    const label = `Download ${plot.label} as ${format}`;
    return { "aria-label": label, title: label };
  };
  return box("downloads", button("↓ SVG", saveSvg, labelled("SVG")), button("PNG", savePng, labelled("PNG")));
}
