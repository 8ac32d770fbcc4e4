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

/** What a product may set besides its model. `usual` is what holds if it does not. */
export const SETTINGS = {
  threshold: {
    name: "Threshold",
    unit: "",
    usual: "the model's own",
    min: 0,
    max: 1,
    hint: "Lower rejects more.",
  },
  belt_speed_mm_s: {
    name: "Belt speed",
    unit: "mm/s",
    usual: "the line's usual",
    min: 0.1,
    max: 100_000,
    hint: "It does not drive the belt.",
  },
  exposure_ms: {
    name: "Exposure",
    unit: "ms",
    usual: "the line's usual",
    min: 0.001,
    max: 10_000,
    hint: "A change needs new references.",
  },
  margin_ms: {
    name: "Air margin",
    unit: "ms",
    usual: "the line's usual",
    min: 0,
    max: 10_000,
    hint: "Before and after a reject.",
  },
  min_pulse_ms: {
    name: "Shortest pulse",
    unit: "ms",
    usual: "the line's usual",
    min: 0.001,
    max: 10_000,
  },
};

export const sum = (values) => values.reduce((total, one) => total + one, 0);

export function number(value, digits = 0) {
  if (!Number.isFinite(value)) return MISSING;
  return value.toLocaleString("en", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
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

/** "1 Mar". */
export function day(time) {
  return new Date(time).toLocaleDateString("en-GB", { day: "numeric", month: "short" });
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
