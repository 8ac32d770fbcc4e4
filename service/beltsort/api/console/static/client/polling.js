// Following a route that has no event stream.

import { complain } from "../ui/dialogs.js";
import { get } from "./api.js";

const FRESH_MS = 2000;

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

/** Runs `refresh` now, and then every two seconds while the page is looked at. */
export async function keepFresh(refresh, signal) {
  await refresh();
  (async () => {
    for (await pause(FRESH_MS); !signal.aborted; await pause(FRESH_MS)) {
      if (!document.hidden) await refresh().catch(unlessLost);
    }
  })();
}

/** The banner says that the line is lost. Any other failure leaves old figures, and must be said. */
function unlessLost(error) {
  if (error.status !== 0) complain(error);
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
