// Why the line is not ready, and its alarms, each with what to do about it.

import { onStatus } from "../client/status.js";
import { card, el, empty, icon, notice, stack, update } from "../ui/dom.js";
import { sentence } from "../ui/format.js";
import { isMode, ofAlarm, ofReason } from "./advice.js";

export function attention(signal) {
  const list = stack();
  onStatus(({ reasons, alarms }) => {
    // A blind camera is both a reason and an alarm.
    const fresh = reasons.filter((reason) => !alarms.some(({ words }) => reason.startsWith(words)));

    // The mode comes last: nobody should be told to sort before the rest is mended.
    const items = [
      ...fresh.filter((reason) => !isMode(reason)).map((reason) => item("warn", ofReason(reason))),
      ...alarms.map((alarm) => item("alarm", ofAlarm(alarm))),
      ...fresh.filter(isMode).map((reason) => item("info", ofReason(reason))),
    ];
    update(list, items.length ? items : empty(icon("sort"), "Nothing needs attention."));
  }, signal);
  return card("What to do", list);
}

function item(tone, { words, advice }) {
  const inSetUp = /Set-up|a new (dark|white)/.test(advice);
  const way = inSetUp && [" ", el("a", { href: "#/setup", class: "nowrap" }, "Open Set-up")];
  return notice(tone, el("strong", {}, sentence(words)), el("p", {}, sentence(advice), way));
}
