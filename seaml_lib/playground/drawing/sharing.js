// Copies the state as a link, or as Python.
import { asPython } from "../files/python.js";
import { ownSettings } from "../state/settings.js";
import { box, button, element, showDialog } from "./elements.js";

const LINK_WITH_POINTS =
  "A link can carry your points, with the names of their classes and columns. Anyone who gets it can then read " +
  "them. Without them, it carries the rule and the other settings, and opens on a preset.";
const CODE_WITH_POINTS = " It holds your training points and their names.";
const COPY_IT_YOURSELF = "This browser would not copy it, so select the text and copy it yourself.";

/** Whether the text was copied. A browser may withhold its clipboard. */
async function tryToCopy(text) {
  if (!navigator.clipboard) return false;
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch (error) {
    if (error.name !== "NotAllowedError") throw error;
    return false;
  }
}

function showText(root, title, message, text) {
  const field = element("textarea", { readonly: "", rows: 18, wrap: "off", "aria-label": title }, text);
  showDialog(root, title, element("p", {}, message), field);
}

async function copyAddress(app, root, withOwnPoints) {
  const link = app.host.linkTo(app.state, { withOwnPoints });
  if (await tryToCopy(link)) app.tell(`Copied the link. ${app.host.linkAdvice}`);
  else showText(root, "The link", `${COPY_IT_YOURSELF} ${app.host.linkAdvice}`, link);
}

export function copyLink(app, root) {
  if (ownSettings(app.state).length === 0) {
    copyAddress(app, root, false);
    return;
  }
  const choice = (label, withOwnPoints) => {
    return button(label, () => {
      dialog.close();
      copyAddress(app, root, withOwnPoints);
    });
  };
  const choices = box("row", choice("Copy without my points", false), choice("Copy with my points", true));
  const dialog = showDialog(root, "Copy link", element("p", {}, LINK_WITH_POINTS), choices);
}

export async function copyPython(app, root) {
  const code = asPython(app.state, app.scene);
  let message = (await tryToCopy(code)) ? "Copied." : COPY_IT_YOURSELF;
  message += " This code needs seaml_lib, and computes the metric M that is on the screen.";
  if (ownSettings(app.state).length > 0) message += CODE_WITH_POINTS;
  showText(root, "Python code", message, code);
}
