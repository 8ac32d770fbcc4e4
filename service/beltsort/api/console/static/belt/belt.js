// The moving belt, from `/v1/belt`. A page that shows it also names the sheet "belt".

import { events } from "../client/api.js";
import { pause } from "../client/polling.js";
import { el, update } from "../ui/elements.js";
import { hatch, markOf, outline } from "./marks.js";
import { Track } from "./track.js";

export { legend } from "./marks.js";

const SILENT_MS = 1500;
const RETRY_MS = 2000;
const NO_LINES = "No lines are coming from the camera.";

/**
 * An element as wide as its parent, and `--belt-height` high. Its `freeze(on)` holds the picture.
 * With `hatched: false`, belt that is not inspected looks like any other, as set-up wants it.
 */
export function belt({ signal, hatched = true }) {
  const veil = el("p", { class: "veil" }, "Waiting for the camera…");
  const tag = el("p", { class: "tag" });
  const node = el(
    "div",
    { class: "belt", role: "group", "aria-label": "The belt, live" },
    veil,
    tag,
  );
  let track = null;
  let frozen = false;
  let silence = null;

  node.freeze = (on) => {
    frozen = on;
    if (on) clearTimeout(silence);
    else awaitLines();
    update(tag, on && "Picture frozen: the line runs on");
  };

  async function show(event) {
    const pictures = await Promise.all(event.pictures.map(decoded));
    if (frozen) return;
    if (track?.stream !== event.stream) {
      track?.clear();
      track = new Track(node, event);
    }
    for (const { first_line, lines } of [...pictures, ...event.unseen])
      track.advance(first_line + lines);
    for (const picture of pictures) paintPicture(track, picture);
    for (const unseen of hatched ? event.unseen : []) paintUnseen(track, unseen);
    for (const kernel of event.kernels) paintKernel(track, kernel);
    update(tag, !event.calibrated && "Raw picture: there are no references yet");
    if (!pictures.length) return;
    update(veil);
    awaitLines();
  }

  function awaitLines() {
    clearTimeout(silence);
    silence = setTimeout(() => update(veil, NO_LINES), SILENT_MS);
  }

  function fail(problem) {
    clearTimeout(silence);
    update(veil, problem.message);
  }

  eachFrame((seconds) => frozen || track?.slide(seconds), signal);
  follow(show, fail, signal);
  return node;
}

/** A page that is out of sight lets go, so that the line stops filming for it. */
async function follow(show, fail, signal) {
  while (!signal.aborted) {
    try {
      for await (const event of document.hidden ? [] : events("/v1/belt", signal)) {
        if (document.hidden) break;
        await show(event);
      }
    } catch (error) {
      if (signal.aborted) return;
      if (error.name !== "Problem") throw error;
      fail(error);
    }
    await pause(document.hidden ? RETRY_MS / 4 : RETRY_MS);
  }
}

function eachFrame(step, signal, before = performance.now()) {
  requestAnimationFrame((now) => {
    if (signal.aborted) return;
    step(Math.max(now - before, 0) / 1000);
    eachFrame(step, signal, now);
  });
}

async function decoded({ jpeg, ...extent }) {
  const bytes = Uint8Array.from(atob(jpeg), (letter) => letter.charCodeAt(0));
  return { ...extent, bitmap: await createImageBitmap(new Blob([bytes])) };
}

/** A picture's rows are lines, so it is turned on its side. */
function paintPicture(track, { first_line, lines, bitmap }) {
  track.paint(first_line, first_line + lines, (context, x) => {
    const [left, right] = [x(first_line + lines), x(first_line)].map(Math.round);
    context.setTransform(0, 1, -1, 0, right, 0);
    context.drawImage(bitmap, 0, 0, context.canvas.height, right - left);
  });
  bitmap.close();
}

/** A camera's pause has no lines, and is drawn as a thin bar. */
function paintUnseen(track, { first_line, lines }) {
  track.paint(first_line, first_line + lines, (context, x) => {
    const [left, right] = [x(first_line + lines), x(first_line)].map(Math.round);
    hatch(context, left, lines ? right : left + 12);
  });
}

function paintKernel(track, kernel) {
  const lines = kernel.outline.map(([line]) => line);
  track.paint(Math.min(...lines), Math.max(...lines), (context, x) => {
    const place = ([line, sample]) => [x(line + 0.5), (sample + 0.5) * track.pxPerSample];
    const centre = place([kernel.centroid_line, kernel.centroid_sample]);
    outline(context, markOf(kernel), kernel.outline.map(place), centre);
  });
}
