// One request to the daemon. Whatever goes wrong with it is a `Problem`, in words for a person.

import { sentence } from "../ui/format.js";

export class Problem extends Error {
  name = "Problem";

  /** `status` is the reply's, or 0 if there was none. */
  constructor(detail, status = 0) {
    super(sentence(detail));
    this.status = status;
  }
}

// Relative to this file, so that a proxy may serve the line under any path.
const ROOT = new URL("../..", import.meta.url);

/** `body` is a form, a file, or anything to send as JSON. */
export async function request(path, { token, body, ...options }) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  if (body != null && !(body instanceof FormData || body instanceof Blob)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const address = new URL(`.${path}`, ROOT);
  const reply = await heard(fetch(address, { ...options, headers, body }));
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({}));
  throw new Problem(problem.detail ?? `the line answered with error ${reply.status}`, reply.status);
}

/** A signal for a question that is asked again anyway: a dead link can stay silent for minutes. */
export const soon = () => AbortSignal.timeout(5000);

/** Waits for a reply, or for a part of one. */
export async function heard(promise) {
  try {
    return await promise;
  } catch (error) {
    throw error.name === "AbortError" ? error : new Problem("the line does not answer");
  }
}
