// The state: one flat object of settings, from which everything on the screen follows.
// settings.json gives each setting's default and range, here and in Python.
import { clamp } from "./model/algebra.js";
import SETTINGS from "./settings.json" with { type: "json" };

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
  const fits = Array.isArray(value) && value.length >= 1 && value.length <= spec.shape[0];
  return fits && value.every(spec.shape[1] ? isPoint : isNumber);
}

/** `base` with the valid ones of the [name, value] entries, and a complaint about the rest. Trust nothing else. */
export function withValid(base, entries) {
  const valid = entries.filter(([name, value]) => specOf(name) && isValid(specOf(name), value));
  // Only our own names are repeated, so that a link cannot put its words on the page.
  const wrong = entries
    .filter((entry) => !valid.includes(entry))
    .map(([name]) => (specOf(name) ? name : "unknown ones"));
  const complaint = wrong.length ? `Some settings could not be used: ${[...new Set(wrong)].join(", ")}.` : undefined;
  return { state: { ...base, ...Object.fromEntries(valid) }, complaint };
}

/** The state after a user's edit, whose numbers are kept within range and short enough for an address. */
export function edited(state, changes) {
  const tidy = (value, spec) => {
    if (Array.isArray(value)) return value.map((each) => tidy(each, spec));
    if (typeof value !== "number") return value;
    const inside = clamp(value, spec.min, spec.max);
    return Number(spec.shape || spec.whole ? inside.toFixed(4) : inside.toPrecision(4));
  };
  const entries = Object.entries(changes).map(([name, value]) => [name, tidy(value, specOf(name))]);
  return withValid(state, entries).state;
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

const isList = (name) => Boolean(specOf(name)?.shape);

/**
 * The part of an address from "#" on. It names the settings that differ from `base`. Mail and chat programs cut long
 * links, and half a list would pass for a whole one, so an address with a list closes with "end".
 */
export function toAddress(state, base) {
  const changed = Object.keys(SETTINGS).filter((name) => asText(state[name]) !== asText(base[name]));
  const fields = changed.map((name) => `${name}=${asText(state[name])}`);
  return `#${[...fields, ...(changed.some(isList) ? ["end"] : [])].join("&")}`;
}

export function fromAddress(address, base) {
  const fields = new URLSearchParams(address.slice(1));
  if ([...fields.keys()].some(isList) && !fields.has("end")) {
    return { state: base, complaint: "This link was cut short, so it was not used. It should close with “&end”." };
  }
  fields.delete("end");
  const entries = [...fields].map(([name, text]) => [name, fromText(specOf(name), text)]);
  return withValid(base, entries);
}
