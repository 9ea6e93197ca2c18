// The state: one flat object of settings, from which everything on the screen follows.
// settings.json gives each setting's default and range, here and in Python.
import { clamp } from "../model/algebra.js";
import SETTINGS from "../settings.json" with { type: "json" };

export const MOST_CLASSES = SETTINGS.class_names.names;
const LONGEST_NAME = 80;
const UNPRINTABLE = /[\p{Cc}\p{Cs}\ufffe\uffff]/gu; // an SVG file cannot hold these

export const SETTING_NAMES = Object.keys(SETTINGS);
export const DEFAULTS = Object.fromEntries(SETTING_NAMES.map((name) => [name, SETTINGS[name].default]));

/** The names of the settings that hold each view's points. */
export const DATA_SETTINGS = {
  bounds: { preset: "data", points: "points", heldOut: "held_out", classes: "class_names", columns: "column_names" },
  trace_ratio: {
    preset: "data_3d",
    points: "points_3d",
    heldOut: "held_out_3d",
    classes: "class_names_3d",
    columns: "column_names_3d",
  },
};

export const specOf = (name) => (Object.hasOwn(SETTINGS, name) ? SETTINGS[name] : null);
export const isSame = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);
export const picked = (state, names) => Object.fromEntries(names.map((name) => [name, state[name]]));

/** The state in which a step of the tour opens. */
export const tourScene = (step) => ({ ...DEFAULTS, ...SETTINGS.tour.scenes[step], tour: step });

/** The names of the settings that hold a user's own data. An edited preset keeps its held-out points, so it has none. */
export function ownSettings(state) {
  const own = Object.values(DATA_SETTINGS).filter(({ heldOut }) => state[heldOut] !== null);
  return own.flatMap(({ preset }) => SETTINGS[preset].replaces);
}

/** Any text as the name of a class or a column. */
export function asName(text) {
  const letters = [...text.replace(UNPRINTABLE, " ")];
  return letters.slice(0, LONGEST_NAME).join("");
}

function isListOf(value, most, isEntry) {
  return Array.isArray(value) && value.length >= 1 && value.length <= most && value.every(isEntry);
}

function isValid(spec, value) {
  const isName = (entry) => typeof entry === "string" && entry === asName(entry);
  const isNumber = (entry) => Number.isFinite(entry) && entry >= spec.min && entry <= spec.max;
  const isClass = (entry) => Number.isInteger(entry) && entry >= 0 && entry < MOST_CLASSES;

  if (value === null) return spec.default === null;
  if (spec.choices) return spec.choices.includes(value);
  if (spec.names) return isListOf(value, spec.names, isName);
  if (spec.whole) return isNumber(value) && Number.isInteger(value);
  if (!spec.shape) return isNumber(value);

  const [most, width] = spec.shape;
  const isPoint = (row) => isListOf(row, width, isNumber) && isClass(row[width - 1]);
  return isListOf(value, most, width ? isPoint : isNumber);
}

/** `base` with the valid ones of the [name, value] entries, and a complaint about the rest. */
export function withValid(base, entries) {
  const state = { ...base };
  const wrong = new Set();
  for (const [name, value] of entries) {
    const spec = specOf(name);
    if (!spec)
      wrong.add("unknown ones"); // so that a link cannot put its words into our message
    else if (!isValid(spec, value)) wrong.add(name);
    else state[name] = value;
  }
  if (wrong.size === 0) return { state };
  return { state, complaint: `Some settings could not be used: ${[...wrong].join(", ")}.` };
}

/** Keeps numbers within their range, and short enough for an address. */
function tidied(value, spec) {
  if (Array.isArray(value)) return value.map((entry) => tidied(entry, spec));
  if (typeof value !== "number") return value;
  const inside = clamp(value, spec.min, spec.max);
  return Number(spec.shape || spec.whole ? inside.toFixed(4) : inside.toPrecision(4));
}

/** The state after a user's edit. */
export function edited(state, changes) {
  const entries = Object.entries(changes).map(([name, value]) => [name, tidied(value, specOf(name))]);
  return withValid(state, entries).state;
}
