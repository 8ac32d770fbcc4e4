// A stored kernel, as the gallery and the teach-in show it. Its rules are in pages/kernels.css.

import { picture } from "./api.js";
import { badge, el, fill, isCancelled } from "./dom.js";

/** A frame that fills itself when the picture comes. */
export function kernelPicture(id, signal) {
  const frame = el("span", { class: "kernel-picture" });
  picture(`/v1/kernels/${id}/picture.png`, { signal }).then(
    (src) => fill(frame, el("img", { src, alt: `Kernel ${id}`, draggable: "false" })),
    (error) => isCancelled(error) || fill(frame, el("small", { title: error.message }, "No picture")),
  );
  return frame;
}

/** A link to its page. */
export function kernelTile(id, signal, ...caption) {
  const words = el("span", { class: "caption" }, caption);
  return el("a", { class: "kernel", href: `#/kernels/${id}` }, kernelPicture(id, signal), words);
}

const SHORT = { incomplete: "not whole", saturated: "too bright", oversize: "too large", error: "fault" };

/** The decision by its shape, and what the kernel was taken for. */
export function ruling({ decision, reason, label }) {
  const node = badge(el("span", {}, reason === "model" ? label : (SHORT[reason] ?? reason)), decision);
  node.title = decision === "accept" ? "Accepted" : "Rejected";
  return node;
}

export function taughtMark(taught) {
  return taught && Object.assign(badge(el("span", {}, taught), "taught", "teach"), { title: "Labelled" });
}
