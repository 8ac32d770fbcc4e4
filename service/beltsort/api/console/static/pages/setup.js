// The guided set-up. The daemon says which steps are done, so the page itself remembers nothing.

import { get } from "../client/api.js";
import { follow } from "../client/polling.js";
import { focus } from "../setup/focus.js";
import { live, observe } from "../setup/going-live.js";
import { report, train } from "../setup/model.js";
import { dark, white } from "../setup/references.js";
import { scale } from "../setup/scale.js";
import { bad, good } from "../setup/trays.js";
import { valves } from "../setup/valves.js";
import { card, el, fill, heading, icon, link, stack, update } from "../ui/dom.js";

/** Each has a `title`, the steps that it `needs` done, and `show(guide)`, which gives its content. */
const STEPS = { focus, dark, white, scale, good, bad, train, report, valves, observe, live };
const NAMES = Object.keys(STEPS);

const address = (name) => `#/setup?step=${name}`;

export async function show(main, { query, signal }) {
  const [checklist, status] = await Promise.all([
    get("/v1/checklist", { signal }),
    get("/v1/status", { signal }),
  ]);
  const name = chosenStep(query.get("step"), checklist);
  history.replaceState(null, "", address(name));
  const guide = guideOf(checklist, status, signal);
  const count = el("span");
  guide.onChecklist(({ done }) => {
    update(count, `${NAMES.filter((one) => done[one]).length} of ${NAMES.length} steps done`);
  });
  const steps = el("div", { class: "guide" }, stepList(name, guide), stepCard(name, guide));
  fill(main, heading("Set-up", { note: count }), steps);
}

function chosenStep(asked, { done }) {
  return NAMES.includes(asked) ? asked : (NAMES.find((name) => !done[name]) ?? NAMES.at(-1));
}

/** What a step is handed. `staging` is the simulator's when the step was opened, or null. */
function guideOf(checklist, status, signal) {
  const listeners = [];
  const guide = { signal, checklist, staging: status.acquisition.staging, steps: STEPS, address };
  guide.onChecklist = (listener) => {
    listeners.push(listener);
    listener(guide.checklist);
  };
  const tell = (latest) => {
    guide.checklist = latest;
    for (const listener of listeners) listener(latest);
  };
  guide.refresh = follow("/v1/checklist", 1000, tell, signal);
  return guide;
}

function stepList(current, guide) {
  const list = el("ol");
  const item = (done) => (name, index) => {
    const mark = el("span", { class: "mark" }, done[name] ? icon("accept") : index + 1);
    const { title } = STEPS[name];
    const attributes = {
      href: address(name),
      title,
      class: done[name] && "done",
      "aria-current": name === current && "step",
      "aria-label": done[name] ? `${title}, done` : title,
    };
    return el("li", {}, el("a", attributes, mark, el("span", { class: "name" }, title)));
  };
  guide.onChecklist(({ done }) => update(list, NAMES.map(item(done))));
  return el("nav", { class: "steps", "aria-label": "Steps" }, list);
}

function stepCard(name, guide) {
  const step = STEPS[name];
  const [content, missing, foot] = [stack(), el("div"), el("div", { class: "actions foot" })];
  const next = NAMES[NAMES.indexOf(name) + 1];
  guide.onChecklist(({ done }) => {
    const first = step.needs?.find((one) => !done[one]);
    const way = first && link(address(first), STEPS[first].title);
    update(
      missing,
      first && el("div", { class: "empty" }, el("p", {}, "Another step comes first: ", way)),
    );
    content.hidden = Boolean(first);
    content.classList.toggle("done", done[name]);
    const onward = { class: done[name] ? "button primary" : "button", href: address(next) };
    update(foot, next && el("a", onward, done[name] ? "Next" : "Skip", icon("next")));
  });
  const node = card(step.title, missing, fill(content, step.show(guide)), foot);
  node.classList.add("step");
  return node;
}
