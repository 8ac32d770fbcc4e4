// A stored kernel, as the gallery and the teach-in show it. Its rules are in pages/kernels.css.

import { picture } from "../client/api.js";
import { badge, el, fill, isCancelled } from "../ui/dom.js";

/** So that a speck does not look as large as a kernel. */
const MOST_ZOOM = 5;

/** A frame that fills itself when the picture comes. */
export function kernelPicture(id, signal) {
  const frame = el("span", { class: "kernel-picture" });
  picture(`/v1/kernels/${id}/picture.png`, { signal }).then(
    (src) => fill(frame, el("img", { src, alt: `Kernel ${id}`, draggable: "false", onload })),
    (error) =>
      isCancelled(error) || fill(frame, el("small", { title: error.message }, "No picture")),
  );
  return frame;
}

function onload({ target }) {
  target.style.maxWidth = `${MOST_ZOOM * target.naturalWidth}px`;
}

/** A link to its page. */
export function kernelTile(id, signal, ...caption) {
  const words = el("span", { class: "caption" }, caption);
  return el("a", { class: "kernel", href: `#/kernels/${id}` }, kernelPicture(id, signal), words);
}

const SHORT = {
  incomplete: "not whole",
  saturated: "too bright",
  oversize: "too large",
  error: "fault",
};

/** What the kernel was taken for, or why the model had no say. */
export function nameOf({ reason, label }) {
  return reason === "model" ? label : (SHORT[reason] ?? reason);
}

/** The decision by its shape, and the name. */
export function ruling(verdict) {
  const node = badge(el("span", {}, nameOf(verdict)), verdict.decision);
  node.title = verdict.decision === "accept" ? "Accepted" : "Rejected";
  return node;
}

export function taughtMark(taught) {
  return (
    taught && Object.assign(badge(el("span", {}, taught), "taught", "teach"), { title: "Labelled" })
  );
}
