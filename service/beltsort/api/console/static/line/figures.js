// Throughput, rejects, decision time, unseen belt and the open lot.

import { get } from "../client/api.js";
import { el, tile, tiles } from "../ui/dom.js";
import { count, number, percent, sum } from "../ui/format.js";
import { exposures } from "./recent.js";

const OVER_S = 10;
const LOT_EVERY_MS = 3000;

const rejected = ({ inspector }) => sum(Object.values(inspector.rejected));
const kernels = (status) => status.inspector.accepted + rejected(status);

export function figures(recent, signal) {
  const labels = ["Throughput", "Rejected", "Decision time", "Unseen belt"];
  const [throughput, rejects, latency, unseen] = labels.map((label) => tile(label));
  const lot = lotTile(signal);
  recent((status, over) => {
    const { seconds, gain } = over(OVER_S);
    const lost = gain(({ inspector }) => inspector.lines_lost);
    const lines = `${number(gain(exposures) / seconds)} lines/s`;
    throughput.set(number(gain(kernels) / seconds), { unit: "kernels/s", note: lines });
    rejects.set(percent(gain(rejected) / gain(kernels)), { note: `in the last ${OVER_S} s` });
    const [time, unit] = slowest(status, gain);
    latency.set(time, { unit, note: "for 99 in 100" });
    unseen.set(percent(lost / gain(exposures)), {
      note: `in the last ${OVER_S} s`,
      tone: lost ? "warn" : null,
    });
    lot.follow(status.recorder.lot);
  });
  return tiles(throughput, rejects, latency, unseen, lot);
}

/** The 99th percentile, as near as the histogram tells it, and its unit. */
function slowest(status, gain) {
  const { counts, bounds_ms } = status.inspector.latencies;
  const lately = counts.map((_, bucket) =>
    gain(({ inspector }) => inspector.latencies.counts[bucket]),
  );
  if (!sum(lately)) return [];
  const bound = bounds_ms.find(
    (_, bucket) => sum(lately.slice(0, bucket + 1)) >= 0.99 * sum(lately),
  );
  const [sign, ms] = bound ? ["≤", bound] : [">", bounds_ms.at(-1)];
  return ms < 1000 ? [sign + ms, "ms"] : [sign + ms / 1000, "s"];
}

function lotTile(signal) {
  const figure = tile("Open lot");
  const node = el("a", { class: "lot", href: "#/lots" }, figure);
  let asked = { name: null, at: 0 };

  async function refresh(name) {
    const {
      items: [lot],
    } = await get("/v1/lots", { signal, query: { name, limit: 1 } });
    if (name !== asked.name) return;
    node.href = lot ? `#/lots/${lot.id}` : "#/lots";
    if (name.startsWith("auto-challenge-"))
      return figure.set("Challenge test", { note: "The lot counts nothing", tone: "warn" });
    const note = [lot?.hold && "On hold", lot?.product, count(lot?.kernels ?? 0, "kernel")];
    const details = { note: note.filter(Boolean).join(" · "), tone: lot?.hold ? "warn" : null };
    figure.set(lot?.opened_by ? name : "Automatic", details);
  }

  node.follow = (name) => {
    if (!name || (name === asked.name && performance.now() - asked.at < LOT_EVERY_MS)) return;
    asked = { name, at: performance.now() };
    refresh(name).catch((error) => error.name === "Problem" && figure.set(name));
  };
  return node;
}
