// One stream's belt, as a row of square canvases. Each is painted once and then only slid along,
// which leaves the processor to the line. The belt runs from left to right, with sample 0 on top.

import { el } from "../ui/elements.js";

const SIDE_PX = 512;
/** Tiles overlap by this much, or a hairline would show between them. */
const LAP_PX = 2;
/** The picture runs this far behind the newest line, so that it never has to wait for the next. */
const BEHIND_S = 0.45;
const MOST_TILES_BEHIND = 2;

export class Track {
  #tiles = new Map();
  #shown = null;
  #linesPerS = 0;

  constructor(parent, { stream, samples, sample_mm, line_mm }) {
    Object.assign(this, { parent, stream, samples, newest: 0 });
    this.pxPerSample = SIDE_PX / samples;
    // Before set-up, the belt's speed and the field of view may be far from true.
    const aspect = Math.min(Math.max(line_mm / sample_mm, 1 / 8), 8);
    this.linesPerTile = samples / aspect;
  }

  /** The belt has reached this line. */
  advance(line) {
    this.newest = Math.max(this.newest, line);
    for (const [index, tile] of this.#tiles) {
      if (index >= this.#oldestTile()) continue;
      tile.remove();
      this.#tiles.delete(index);
    }
  }

  /** Calls `draw(context, x)` for each tile near these lines; `x(line)` is a place on it. */
  paint(firstLine, lastLine, draw) {
    const tileOf = (line, marginPx) => Math.floor(line / this.linesPerTile + marginPx / SIDE_PX);
    const first = Math.max(tileOf(firstLine, -20), this.#oldestTile());
    for (let index = first; index <= tileOf(lastLine, 20); index++) {
      const context = this.#tile(index).getContext("2d");
      context.save();
      draw(context, (line) => (index + 1 - line / this.linesPerTile) * SIDE_PX);
      context.restore();
    }
  }

  /** Follows the newest line like a damped spring, so that lines which come in bursts flow evenly. */
  slide(seconds) {
    const behind = this.newest - (this.#shown ?? -Infinity);
    if (behind > MOST_TILES_BEHIND * this.linesPerTile) this.#shown = this.newest;
    else
      this.#linesPerS +=
        (behind / BEHIND_S - this.#linesPerS) * Math.min((4 * seconds) / BEHIND_S, 1);
    this.#shown = Math.min(this.#shown + this.#linesPerS * seconds, this.newest);
    for (const [index, tile] of this.#tiles) {
      const sides = this.#shown / this.linesPerTile - index - 1;
      tile.style.translate = `${(100 * sides * SIDE_PX) / (SIDE_PX + LAP_PX)}%`;
    }
  }

  clear() {
    for (const tile of this.#tiles.values()) tile.remove();
  }

  #oldestTile() {
    const inView = Math.ceil(this.parent.clientWidth / this.parent.clientHeight) || 0;
    return Math.floor(this.newest / this.linesPerTile) - inView - MOST_TILES_BEHIND - 1;
  }

  #tile(index) {
    if (!this.#tiles.has(index)) {
      const size = { width: SIDE_PX + LAP_PX, height: SIDE_PX };
      this.#tiles.set(index, el("canvas", { ...size, style: { translate: "-100%" } }));
      this.parent.prepend(this.#tiles.get(index));
    }
    return this.#tiles.get(index);
  }
}
