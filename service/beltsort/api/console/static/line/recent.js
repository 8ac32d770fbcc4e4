// The status counts from the daemon's start. This gives what has happened of late.

import { onStatus } from "../client/status.js";

const KEPT_S = 60;

/**
 * Calls back with each status and with `over(seconds)`, which gives {seconds, gain}: `gain(count)`
 * is by how much `count(status)` grew in that time, or in as much of it as the page has been open.
 */
export function onRecent(callback, signal) {
  let history = [];
  onStatus((status) => {
    const now = performance.now() / 1000;
    const restarted = history.length && exposures(status) < exposures(history.at(-1).status);
    history = restarted ? [] : history.filter(({ at }) => now - at <= KEPT_S);
    history.push({ at: now, status });
    callback(status, (seconds) => {
      const then = history.find(({ at }) => now - at <= seconds);
      return { seconds: now - then.at, gain: (count) => count(status) - count(then.status) };
    });
  }, signal);
}

export const exposures = ({ inspector }) => inspector.lines_inspected + inspector.lines_lost;
