// A side has a state or a picture for some ticks only. These say which one is shown, and why.

import { counted } from "./dom.js";

/** @type {Record<string, string>} */
const originNames = { h: "from the history", m: "re-simulated", k: "from a keyframe" };

/**
 * Such as "tick 64 (0:03.20), re-simulated; 6 ticks before the cursor".
 * @param {Samples} samples @param {number} sample @param {import("./view.js").View} view
 * @param {number} side
 */
export function describeSample({ ticks, origins }, sample, view, side) {
  const clock = view.clocks[side] ?? view.clock;
  const distance = view.tick - ticks[sample];
  return (
    `${clock.describe(ticks[sample])}, ${originNames[origins[sample]]}` +
    (distance === 0
      ? ""
      : `; ${counted(Math.abs(distance), "tick")} ${distance > 0 ? "before" : "after"} the cursor`)
  );
}

/** @param {(Samples | null)[]} all @param {string} noun @param {Finding} finding */
export function describeThinning(all, noun, finding) {
  const spacing = Math.max(...all.map((samples) => samples?.spacing ?? 1));
  if (spacing === 1) return "";
  return (
    `To keep the page small, it has ${noun} for about one tick in ${spacing}` +
    `${finding.tick === null ? "" : `, and more around tick ${finding.tick}`}.`
  );
}
