// Following a route that has no event stream.

import { get } from "./api.js";

/**
 * Calls back with each answer until `signal` aborts. Returns a function that asks again at once.
 * It outlasts a lost daemon in silence, since the banner says so.
 */
export function follow(path, everyMs, callback, signal) {
  let asked = 0;

  async function ask() {
    const turn = ++asked;
    try {
      const answer = await get(path, { signal });
      if (turn === asked) callback(answer);
    } catch (error) {
      if (error.name !== "Problem") throw error;
    }
  }

  (async () => {
    while (!signal.aborted) await ask().then(() => pause(everyMs));
  })();
  return ask;
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
