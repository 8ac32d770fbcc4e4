// The REST API, with the token of whoever is signed in. Paths begin with `/v1`.

import { el } from "../ui/elements.js";
import { Problem, heard, request } from "./request.js";
import { permit, resume, token } from "./session.js";

/** `query` is an object, whose null and empty values are left out. */
export async function get(path, { signal, query } = {}) {
  return content(await call(path + queryOf(query), { signal }));
}

/** Changes something. If nobody will sign in, it throws an AbortError. `options` are `fetch`'s. */
export async function send(method, path, body, options) {
  await permit();
  return content(await call(path, { ...options, method, body }));
}

/** An address for an <img>, good until `signal` aborts. */
export async function picture(path, { signal } = {}) {
  const blob = await inTurn(async () => heard((await call(path, { signal })).blob()));
  const address = URL.createObjectURL(blob);
  signal?.addEventListener("abort", () => URL.revokeObjectURL(address));
  return address;
}

/** Saves the reply as a file, by default under the name that the daemon gives it. */
export async function download(path, name) {
  const reply = await call(path);
  const given = /filename="?([^";]+)/.exec(reply.headers.get("Content-Disposition"))?.[1];
  const href = URL.createObjectURL(await heard(reply.blob()));
  el("a", { href, download: name ?? given ?? path.split("/").pop() }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Yields each event's data, parsed. It does not connect again by itself. */
export async function* events(path, signal) {
  const reader = (await call(path, { signal })).body
    .pipeThrough(new TextDecoderStream())
    .getReader();
  try {
    for (let rest = "", part; !(part = await heard(reader.read())).done;) {
      const blocks = (rest + part.value).split("\n\n");
      rest = blocks.pop();
      yield* blocks.map(dataOf).filter(Boolean);
    }
  } finally {
    reader.cancel().catch(() => {}); // a broken stream refuses, and is closed already
  }
}

export function queryOf(values = {}) {
  const given = Object.entries(values).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

async function call(path, options) {
  try {
    return await request(path, { ...options, token: token() });
  } catch (error) {
    if (![401, 403].includes(error.status)) throw error;
    await resume();
    throw token()
      ? error
      : new Problem("your token is no longer valid. Sign in again", error.status);
  }
}

function content(reply) {
  return reply.status === 204 ? null : heard(reply.json());
}

function dataOf(block) {
  const data = /^data: ?(.*)$/m.exec(block)?.[1];
  return data && JSON.parse(data);
}

// A browser opens six connections to a host. If pictures took them all, the status would wait
// behind them and the line would seem lost.
const lanes = Array.from({ length: 3 }, () => Promise.resolve());

function inTurn(work) {
  const done = lanes.shift().then(work);
  lanes.push(done.catch(() => {})); // its caller hears of the failure
  return done;
}
