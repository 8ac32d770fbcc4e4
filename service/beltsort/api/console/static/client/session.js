// Who is signed in. The token stays in this browser until they sign out.

import { ask } from "../ui/dialogs.js";
import { field } from "../ui/widgets.js";
import { Problem, heard, request, soon } from "./request.js";

const KEY = "beltsort-token";
const changes = new EventTarget();
let session = { token: null, holder: null, reads_need_token: false };
let asking = null;

export const token = () => session.token;
/** {name, role}, or null. */
export const holder = () => session.holder;
export const mayRead = () => Boolean(session.holder) || !session.reads_need_token;

/** Calls back with the holder, now and whenever it changes. */
export function onHolder(callback, signal) {
  changes.addEventListener("change", () => callback(holder()), { signal });
  callback(holder());
}

/** Takes up the stored token, if the line still knows it. */
export async function resume() {
  const stored = localStorage.getItem(KEY);
  const found = await lookUp(stored);
  if (stored === localStorage.getItem(KEY)) adopt(found); // or someone signed in or out meanwhile
}

export async function signInWith(token) {
  const found = /^[!-~]+$/.test(token) && (await lookUp(token));
  if (!found?.holder) throw new Problem("this line knows no such token");
  localStorage.setItem(KEY, token);
  adopt(found);
}

export function signOut() {
  localStorage.removeItem(KEY);
  adopt({ ...session, token: null, holder: null });
}

function tokenField() {
  const input = { name: "token", type: "password", required: true, autofocus: true };
  return field(
    "Token",
    input,
    "Quality gives each person one. This browser keeps it until you sign out.",
  );
}

/** Resolves to null if the person does not. */
export function signIn(text = "Changes are recorded under your name.") {
  const submit = ({ token }) => signInWith(token.trim());
  const question = { title: "Sign in", text, fields: tokenField(), action: "Sign in", submit };
  return (asking ??= ask(question).finally(() => (asking = null)));
}

/** Returns once someone who may act in this role is signed in. Otherwise the act is cancelled. */
export async function permit(role = "operator") {
  if (!holder()) await signIn();
  if (role === "quality" && holder()?.role === "operator") {
    await signIn(
      `Only quality may do this, and ${holder().name} is signed in as an operator. ` +
        "Ask someone from quality to sign in here, and to sign out afterwards.",
    );
  }
  if (!holder() || (role === "quality" && holder().role !== role)) {
    throw new DOMException("Nobody who may do this signed in.", "AbortError");
  }
}

async function lookUp(token) {
  const reply = await request("/console/access", { token, signal: soon() });
  const access = await heard(reply.json());
  return { ...access, token: access.holder && token };
}

function adopt(found) {
  session = found;
  document.body.dataset.role = holder()?.role ?? "";
  changes.dispatchEvent(new Event("change"));
}

// Signing out in one tab must not leave the others signed in.
addEventListener("storage", ({ key, newValue }) => {
  if (key === KEY) newValue ? resume() : signOut();
});
