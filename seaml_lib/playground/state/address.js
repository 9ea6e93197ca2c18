// A state as the part of an address from "#" on. links.py reads the same format, and old links must keep opening.
//
// Commas part numbers, underscores part points, and names are a JSON list.
import { DEFAULTS, isSame, ownSettings, SETTING_NAMES, specOf, tourScene, withValid } from "./settings.js";

// Mail and chat programs cut long links, and half a list would pass for a whole one. So this closes a link with lists.
const END = "end";
const LEFT_OUT = "own_points_left_out";
const CUT_SHORT = "This link was cut short, so it was not used. It should close with “&end”.";

function isList(name) {
  const spec = specOf(name);
  return Boolean(spec?.shape || spec?.names);
}

function asField(name, value) {
  if (value === null) return `${name}=none`;
  if (specOf(name).names) return new URLSearchParams({ [name]: JSON.stringify(value) }).toString();
  if (Array.isArray(value[0])) return `${name}=${value.join("_")}`;
  return `${name}=${value}`;
}

const numberIn = (text) => (text.trim() === "" ? Number.NaN : Number(text));
const numbersIn = (text) => text.split(",").map(numberIn);

function namesIn(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text; // which is no list, so withValid complains of it
  }
}

function valueIn(text, spec) {
  if (text === "none") return null;
  if (!spec || spec.choices) return text;
  if (spec.names) return namesIn(text);
  if (!spec.shape) return numberIn(text);
  const isPoints = spec.shape.length === 2;
  return isPoints ? text.split("_").map(numbersIn) : numbersIn(text);
}

/** The settings that an address must name, if it is to open both on a page saved at `start` and on a plain one. */
function namesToWrite(state, start) {
  const differs = (base, name) => !isSame(state[name], base[name]);
  if (state.tour === null) return SETTING_NAMES.filter((name) => differs(start, name) || differs(DEFAULTS, name));
  const scene = tourScene(state.tour);
  return ["tour", ...SETTING_NAMES.filter((name) => differs(scene, name))];
}

/** A user's own points and names go into an address only `withOwnPoints`. */
export function toAddress(state, start, { withOwnPoints = false } = {}) {
  const leftOut = withOwnPoints ? [] : ownSettings(state);
  const names = namesToWrite(state, start).filter((name) => !leftOut.includes(name));
  const fields = names.map((name) => asField(name, state[name]));
  if (leftOut.length > 0) fields.push(LEFT_OUT);
  if (names.some(isList)) fields.push(END);
  return `#${fields.join("&")}`;
}

/** The `state` of an address on a page saved at `start`, any `complaint`, and whether it `lacksOwnPoints`. */
export function fromAddress(address, start) {
  const fields = new URLSearchParams(address.slice(1));
  if ([...fields.keys()].some(isList) && !fields.has(END)) return { state: start, complaint: CUT_SHORT };
  const lacksOwnPoints = fields.has(LEFT_OUT);
  fields.delete(END);
  fields.delete(LEFT_OUT);

  const steps = specOf("tour").choices;
  if (fields.get("tour") === "") fields.set("tour", steps[0]);
  const base = steps.includes(fields.get("tour")) ? tourScene(fields.get("tour")) : start;
  const entries = [...fields].map(([name, text]) => [name, valueIn(text, specOf(name))]);
  return { ...withValid(base, entries), lacksOwnPoints };
}
