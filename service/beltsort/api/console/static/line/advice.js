// The daemon's reasons and alarms in an operator's words: each as {words, advice}.

import { sentence } from "../ui/format.js";

const ENGINEER = "call whoever looks after the line";

/** [the daemon's reason, what it means if that needs saying, what to do]. Others bring their own. */
const ADVICE = [
  [/^the mode is stop/, "The line is stopped.", "Choose Sort, above, when the machine is clear."],
  [
    /^the mode is observe/,
    "The line is only observing.",
    "Choose Sort, above, to blow off the rejects.",
  ],
  [
    /^there is no model/,
    "The line has no model to judge by.",
    "Train one in Set-up, or choose one under Models.",
  ],
  [/^there is no .* reference/, null, "Take the references in Set-up."],
  [/^the dark reference is being taken/, null, "Wait a moment."],
  [
    /^the belt at the nozzles/,
    null,
    `This passes as the belt moves on. If it stays, feed less and ${ENGINEER}.`,
  ],
  [/^rejects that will get no air/, null, "Wait until they have passed. Keep that product apart."],
  [
    /^the belt's look/,
    "The line is learning what the bare belt looks like.",
    "Let the belt run, empty or thinly fed.",
  ],
  [/^no camera has said hello/, "No camera is connected.", "Check the camera's power and cable."],
  [
    /^the camera is sending no lines/,
    null,
    "Check the camera's power and cable, and that the belt runs.",
  ],
  [
    /^the camera's stream has ended/,
    "The camera has stopped.",
    "Start the camera's program again.",
  ],
  [/^the sender's clock/, "The camera's computer has only just connected.", "Wait a few seconds."],
  [
    /^the inspector is far behind/,
    "The computer cannot keep up.",
    "Feed less, and close other programs on it.",
  ],
  [
    /^the encoder shows no movement/,
    "The belt seems to stand still.",
    "Start it. If it runs, check the encoder.",
  ],
  [/`belt_running` is low/, "The belt is not running at speed.", "Start the belt."],
  [/`air_ok` is low/, "The air pressure is too low.", "Check the compressor and the air supply."],
  [
    /`permit` is low/,
    "The plant does not permit sorting.",
    "Check the guards, and clear the stop at the plant's panel.",
  ],
  [
    /^the actuator takes over/,
    "The valves' controller answers too slowly.",
    `Check its network, or ${ENGINEER}.`,
  ],
  [
    /^the actuator|^the .* at \S+ (cannot be reached|does not answer|closed)/,
    null,
    "Check its power and cable. The line keeps trying.",
  ],
  [/^the \w+ is not running/, null, `It restarts by itself. If this stays, ${ENGINEER}.`],
  [
    /^the daemon is stopping/,
    "The sorter's program is shutting down.",
    "Wait for it to start again.",
  ],
];

/** For the alarms whose own advice is written for an engineer. */
const KEEP_APART = `Keep what was accepted meanwhile apart, and ${ENGINEER}.`;
const ALARM_ADVICE = {
  missed: KEEP_APART,
  unseen_passed: KEEP_APART,
  overload: "Feed less, and close other programs on the line's computer.",
  model_error: `Go back to an earlier model under Models, or ${ENGINEER}.`,
};

export const isMode = (reason) => reason.startsWith("the mode is");

export function ofReason(reason) {
  const [words, ...mend] = reason.split("; ");
  const [, meaning, advice] = ADVICE.find(([pattern]) => pattern.test(reason)) ?? [];
  return {
    words: meaning ?? words,
    advice: advice ?? (mend.join("; ") || `if this stays, ${ENGINEER}`),
  };
}

export function ofAlarm({ code, words, advice }) {
  return { words, advice: ALARM_ADVICE[code] ?? advice };
}

/** Of a line that was told to sort, so the mode is no reason. */
export function whyNotReady({ reasons }) {
  const causes = reasons.filter((reason) => !isMode(reason));
  return causes.map((reason) => sentence(ofReason(reason).words)).join(" ");
}
