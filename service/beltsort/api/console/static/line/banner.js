// The top of every page: which line this is, what it is doing, and who is signed in.

import { mayRead, onHolder, signIn, signOut } from "../client/session.js";
import { onContact, onStatus } from "../client/status.js";
import { ask, badge, button, el, fill, icon, link, update } from "../ui/dom.js";
import { MODES, capital, clock, count } from "../ui/format.js";
import { whyNotReady } from "./advice.js";
import { chosenMode } from "./mode.js";

export function showBanner(header) {
  const state = el("div", { class: "state", role: "status" });
  const line = el("dl", { class: "line" });
  const marks = el("div", { class: "marks" });
  const person = el("div", { class: "person" });
  fill(header, state, marks, line, person);

  function showState({ tone, shape, word, why }) {
    header.className = tone ?? "";
    update(state, icon(shape), el("strong", {}, word), el("span", { title: why }, why));
  }

  onStatus((status) => {
    showState(stateOf(status));
    update(line, namesOf(status));
    update(marks, marksOf(status));
    document.title = `${stateOf(status).word} · ${status.name} · beltsort`;
  });
  onContact(({ lost, heardAt }) => {
    document.body.classList.toggle("lost", lost);
    if (!lost) return;
    const since = heardAt ? `Nothing heard since ${clock(heardAt)}. What is shown is old. ` : "";
    showState({ tone: "alarm", shape: "lost", word: "No contact", why: `${since}Trying again…` });
    document.title = "No contact · beltsort";
  });
  onHolder((holder) => {
    update(
      person,
      holder ? holderButton(holder) : button("Sign in", () => signIn(), { icon: "person" }),
    );
    if (mayRead()) return;
    showState({ shape: "lock", word: "Signed out", why: "Sign in to see this line." });
    [line, marks].forEach((node) => fill(node));
    document.title = "beltsort";
  });
}

/** A mode that a person chose is no fault. A stop that the PLC forces is. */
function stateOf(status) {
  const { ready, mode } = status;
  if (ready) return { shape: "sort", word: "Sorting", why: "Ready for product." };
  if (mode !== "sort" && mode === chosenMode(status)) {
    const word = mode === "stop" ? "Stopped" : "Observing";
    return { shape: mode, word, why: "Not ready for product: nothing is blown off." };
  }
  return { tone: "warn", shape: "warn", word: "Not ready", why: whyNotReady(status) };
}

function namesOf({ name, mode }) {
  const pair = (term, value) =>
    el("div", {}, el("dt", {}, term), el("dd", { title: value }, value));
  return [pair("Line", name), pair("Mode", MODES[mode])];
}

function marksOf({ alarms, inspector, acquisition, model }) {
  const line = inspector.simulated || acquisition.source === "simulator";
  const simulated = [line && "line", model?.simulated && "model"].filter(Boolean).join(" and ");
  return [
    alarms.length > 0 && link("#/", badge(count(alarms.length, "alarm"), "alarm")),
    simulated && badge(`Simulated ${simulated}`, "simulated"),
  ];
}

function holderButton({ name, role }) {
  const text = `${name} is signed in, with the role ${role}. Changes are recorded under that name.`;
  const leave = () => ask({ title: "Sign out?", text, action: "Sign out", submit: signOut });
  const words = el("span", {}, el("b", {}, name), el("small", {}, capital(role)));
  return button(words, leave, { icon: "person", kind: "quiet", title: "Sign out" });
}
