// Recording from the running belt, for the scale and for trays.

import { send } from "../client/api.js";
import { follow } from "../client/polling.js";
import { button, el, notice, row, stack, update } from "../ui/dom.js";
import { count, number, sentence } from "../ui/format.js";
import { action, clearBelt } from "./parts.js";

/**
 * Shows `form` while nothing is being recorded, and the recording's progress in its place.
 * `onEnd` is called when one has ended. The element's `begin(path, body)` starts one.
 */
export function recorder(guide, form, onEnd) {
  const [words, bar, fault] = [
    el("p", { role: "status" }),
    el("progress", { "aria-label": "Recording" }),
    el("div"),
  ];
  const finish = action("Finish now", () => send("POST", "/v1/recording/finish"));
  const discard = button("Discard", () => send("DELETE", "/v1/recording").then(show), {
    needs: "operator",
  });
  const running = el("div", { class: "stack", hidden: true }, words, bar, row(finish, discard));
  const node = stack(form, running, fault);
  let watched = null;

  function show(recording) {
    const runs = recording?.state === "running";
    [form.hidden, running.hidden] = [runs, !runs];
    if (runs) showProgress(recording);
    else if (recording && recording.id === watched) end(recording);
  }

  function showProgress(recording) {
    watched = recording.id;
    update(fault);
    update(words, progressWords(recording));
    finish.disabled = recording.stage !== "recording";
    if (recording.stage === "recording" && recording.label)
      bar.value = recording.kernels / recording.wanted;
    else bar.removeAttribute("value");
  }

  function end({ failure }) {
    watched = null;
    update(
      fault,
      failure && notice("warn", el("strong", {}, "Nothing was kept. "), sentence(failure)),
    );
    guide.refresh();
    clearBelt(guide);
    onEnd();
  }

  const refresh = follow("/v1/recording", 300, show, guide.signal);
  node.begin = async (path, body) => {
    showProgress(await send("POST", path, body));
    await refresh();
  };
  return node;
}

function progressWords({ stage, label, kernels, wanted, megabytes }) {
  if (stage === "starting") return "Getting ready. What passes now is not recorded.";
  if (stage === "saving") return "Looking at what passed…";
  if (!label) return el("strong", {}, "Lay the disc on the belt now.");
  const tally = ` ${number(kernels)} of ${count(wanted, "kernel")}, ${number(megabytes)} MB`;
  return [el("strong", {}, `Recording “${label}”: feed them now.`), tally];
}
