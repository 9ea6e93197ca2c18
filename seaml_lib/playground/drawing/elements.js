// HTML elements. Text only ever enters the page as text nodes.

/** An attribute such as `onclick` becomes a listener. The children are nodes or strings. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

export const box = (className, ...children) => element("div", { class: className }, ...children);

export function button(label, onclick, attributes = {}) {
  return element("button", { type: "button", onclick, ...attributes }, label);
}

export const option = (value, title) => element("option", { value }, title);

/** A window over the playground, which exists only while it is open. */
export function showDialog(root, title, ...children) {
  const close = button("Close", () => dialog.close());
  const heading = box("row spread", element("h2", {}, title), close);
  const dialog = element("dialog", { "aria-label": title, onclose: () => dialog.remove() }, heading, ...children);
  root.append(dialog);
  dialog.showModal();
  return dialog;
}

export const hasFinger = () => matchMedia("(pointer: coarse)").matches;
