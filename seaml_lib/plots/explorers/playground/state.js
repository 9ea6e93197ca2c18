// The state: one flat object of settings, from which everything on the screen follows.
// settings.json gives each setting's default and range, here and in Python.
import { clamp } from "./model/algebra.js";
import SETTINGS from "./settings.json" with { type: "json" };

export const MOST_ROWS = 400;
export const DEFAULTS = Object.fromEntries(Object.entries(SETTINGS).map(([name, spec]) => [name, spec.default]));
export const specOf = (name) => (Object.hasOwn(SETTINGS, name) ? SETTINGS[name] : null);

function isValid(spec, value) {
  if (spec.choices) return spec.choices.includes(value);
  if (value === null) return spec.default === null;
  const isNumber = (each) => Number.isFinite(each) && each >= spec.min && each <= spec.max;
  if (!spec.shape) return isNumber(value) && (!spec.whole || Number.isInteger(value));
  const isPoint = (row) =>
    Array.isArray(row) &&
    row.length === spec.shape[1] &&
    row.every(isNumber) &&
    [0, 1, 2, 3, 4, 5].includes(row.at(-1));
  const isList = Array.isArray(value) && value.length >= 1 && value.length <= MOST_ROWS;
  return isList && value.every(spec.shape[1] ? isPoint : isNumber);
}

/** `base` with the valid ones of the [name, value] entries, and how many were not. Trust nothing else. */
export function withValid(base, entries) {
  const valid = entries.filter(([name, value]) => specOf(name) && isValid(specOf(name), value));
  return { state: { ...base, ...Object.fromEntries(valid) }, ignored: entries.length - valid.length };
}

/** The state after a user's edit, whose numbers are kept within range and short enough for an address. */
export function edited(state, changes) {
  const tidy = (value, spec) => {
    if (Array.isArray(value)) return value.map((each) => tidy(each, spec));
    if (typeof value !== "number") return value;
    const inside = clamp(value, spec.min, spec.max);
    return Number(spec.shape || spec.whole ? inside.toFixed(4) : inside.toPrecision(4));
  };
  return withValid(
    state,
    Object.entries(changes).map(([name, value]) => [name, tidy(value, specOf(name))]),
  ).state;
}

// In an address, commas part numbers and underscores part points. Neither needs escaping.
const asText = (value) => (Array.isArray(value?.[0]) ? value.join("_") : String(value ?? "none"));

function fromText(spec, text) {
  if (!spec || spec.choices) return text;
  if (text === "none") return null;
  const numbers = (list) => list.split(",").map((each) => (each.trim() ? Number(each) : Number.NaN));
  if (spec.shape) return spec.shape[1] ? text.split("_").map(numbers) : numbers(text);
  return text.includes(",") ? Number.NaN : numbers(text)[0];
}

/** The part of an address from "#" on. It names the settings that differ from `base`. */
export function toAddress(state, base) {
  const changed = Object.keys(SETTINGS).filter((name) => asText(state[name]) !== asText(base[name]));
  return `#${changed.map((name) => `${name}=${asText(state[name])}`).join("&")}`;
}

export function fromAddress(address, base) {
  const fields = [...new URLSearchParams(address.slice(1))];
  return withValid(
    base,
    fields.map(([name, text]) => [name, fromText(specOf(name), text)]),
  );
}
