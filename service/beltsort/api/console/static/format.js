// Figures and names as an operator reads them. Times are the browser's local ones.

export const MISSING = "–";

export const MODES = { sort: "Sort", observe: "Observe", stop: "Stop" };

export const REASONS = {
  model: "judged by the model",
  foreign: "foreign object",
  incomplete: "not seen whole",
  saturated: "too bright",
  oversize: "too large",
  uncalibrated: "no references",
  overload: "no time to judge",
  error: "fault in judging",
};

export function number(value, digits = 0) {
  if (!Number.isFinite(value)) return MISSING;
  return value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

/** Of a share from 0 to 1. */
export function percent(share, digits = 1) {
  return Number.isFinite(share) ? `${number(100 * share, digits)}%` : MISSING;
}

/** "1 kernel", "2,048 kernels". */
export function count(value, noun, plural = `${noun}s`) {
  return `${number(value)} ${value === 1 ? noun : plural}`;
}

export function duration(seconds) {
  if (!Number.isFinite(seconds)) return MISSING;
  if (seconds < 90) return `${number(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 90) return `${minutes} min`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return `${number(minutes / (24 * 60))} days`;
}

/** "14:03:07". */
export function clock(time) {
  return time ? new Date(time).toLocaleTimeString("en-GB") : MISSING;
}

/** "1 Mar 2026, 14:03". */
export function when(time) {
  const style = { dateStyle: "medium", timeStyle: "short" };
  return time ? new Date(time).toLocaleString("en-GB", style) : MISSING;
}

export function capital(words) {
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** The daemon's messages are clauses, and mark names as code. */
export function sentence(words) {
  return capital(words.replaceAll("`", "")).replace(/(?<![.!?…])$/, ".");
}
