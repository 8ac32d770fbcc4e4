// One poll of `/v1/status`, shared by the frame and the page.

import { get } from "./api.js";
import { pause } from "./polling.js";
import { soon } from "./request.js";
import { mayRead, resume } from "./session.js";

const EVERY_MS = 500;
/** A frozen daemon keeps its connections open, so only its silence shows. */
const LOST_AFTER_MS = 1500;

const news = new EventTarget();
let status = null;
let contact = { lost: false, heardAt: null };

/** Calls back with the latest status, if there is one, and with each new one. */
export function onStatus(callback, signal) {
  news.addEventListener("status", () => callback(status), { signal });
  if (status && !signal?.aborted) callback(status);
}

/** Calls back with {lost, heardAt} when the daemon is lost, and when it is back. */
export function onContact(callback, signal) {
  news.addEventListener("contact", () => callback(contact), { signal });
}

export async function keepPolling() {
  for (;;) {
    const silence = setTimeout(() => setLost(true), LOST_AFTER_MS);
    // A token that was revoked is refused, and that is an answer.
    const answered = await poll().then(
      () => true,
      (error) => error.status > 0 && !mayRead(),
    );
    clearTimeout(silence);
    if (answered) contact.heardAt = new Date();
    setLost(!answered);
    await pause(EVERY_MS);
  }
}

async function poll() {
  // After a loss it may be another daemon, which knows other tokens.
  if (!contact.heardAt || contact.lost || !mayRead()) await resume();
  if (!mayRead()) return void (status = null);
  status = await get("/v1/status", { signal: soon() });
  news.dispatchEvent(new Event("status"));
}

function setLost(lost) {
  if (lost === contact.lost) return;
  contact = { ...contact, lost };
  news.dispatchEvent(new Event("contact"));
}
