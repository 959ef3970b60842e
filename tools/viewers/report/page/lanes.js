// The rows of the timeline.

import { themeColour } from "./dom.js";

/** @typedef {import("./chart.js").Chart} Chart */
/**
 * @typedef {object} Lane
 * @property {string} label
 * @property {number} height
 * @property {(context: CanvasRenderingContext2D, top: number) => void} draw
 */

/**
 * Bars of command counts, in a lane for each source or kind. The commands that the filters leave
 * out are pale. The lanes have one scale, whose top is `scale.most`.
 * @param {Chart} chart @param {Replay} replay @param {number[]} cells @param {boolean} byKind
 * @param {{most: number, ticksPerBar: number}} scale
 * @returns {Lane[]}
 */
export function countLanes(chart, { activity, firstTick }, cells, byKind, scale) {
  const { view } = chart;
  const { ticksPerBin, sources, kinds } = activity;
  const { ticksPerBar } = scale;
  const [source, kind] = [view.get("source"), view.get("kind")];
  /** @type {Map<number, {all: number, matching: number}>[]} By the bar's first tick. */
  const bars = (byKind ? kinds : sources).map(() => new Map());
  for (let index = 0, offset = 0; index < cells.length; index += 4) {
    offset += cells[index] * ticksPerBin;
    const tick = firstTick + offset - (offset % ticksPerBar);
    if (tick + ticksPerBar <= view.from || tick >= view.from + view.span) continue;
    const lane = bars[cells[index + (byKind ? 2 : 1)]];
    const bar = lane.get(tick) ?? { all: 0, matching: 0 };
    lane.set(tick, bar);
    bar.all += cells[index + 3];
    if (
      (!source || source === sources[cells[index + 1]]) &&
      (!kind || kind === kinds[cells[index + 2]])
    )
      bar.matching += cells[index + 3];
    scale.most = Math.max(scale.most, bar.all);
  }
  const height = 22;
  return (byKind ? kinds : sources)
    .map((label, number) => ({
      label,
      height,
      /** @type {Lane["draw"]} */
      draw(context, top) {
        for (const [tick, { all, matching }] of bars[number]) {
          const left = Math.round(chart.xOf(tick));
          const width = Math.max(Math.round(chart.xOf(tick + ticksPerBar)) - left - 1, 2);
          for (const [count, alpha] of [
            [all, 0.25],
            [matching, 1],
          ]) {
            const size = count === 0 ? 0 : Math.max((count / scale.most) * (height - 3), 3);
            context.globalAlpha = alpha;
            context.fillRect(left, top + height - size, width, size);
          }
        }
      },
    }))
    .sort((a, b) => a.label.localeCompare(b.label, "en", { numeric: true }));
}

/**
 * A button is filled while it is down. An axis goes up and down from its zero.
 * @param {Chart} chart @param {Replay} replay @param {ControlLane} control
 * @returns {Lane}
 */
export function controlLane(chart, { firstTick }, { source, name, isAxis, runs }) {
  const height = isAxis ? 28 : 15;
  return {
    label: `${source} ${name.replace(/^pad\./, "")}`,
    height,
    draw(context, top) {
      let [least, most] = [0, 0];
      for (let index = 0; index < runs.length; index += 4) {
        least = Math.min(least, runs[index + 2]);
        most = Math.max(most, runs[index + 3]);
      }
      const yOf = (/** @type {number} */ value) =>
        top + 3 + ((most - value) / (most - least)) * (height - 4);
      for (let index = 0, last = firstTick; index < runs.length; index += 4) {
        const left = chart.xOf(last + runs[index]);
        last += runs[index] + runs[index + 1];
        const right = chart.xOf(last + 1);
        if (right < chart.gutter || left > chart.gutter + chart.width) continue;
        const [low, high] = [Math.min(runs[index + 2], 0), Math.max(runs[index + 3], 0)];
        context.fillRect(
          left,
          yOf(high),
          Math.max(right - left, 0.5),
          Math.max(yOf(low) - yOf(high), 1),
        );
      }
    },
  };
}

/** @param {Chart} chart @param {Replay} replay @returns {Lane} */
export function markerLane(chart, { markers }) {
  return {
    label: "markers",
    height: 22,
    draw(context, top) {
      const ink = themeColour("ink");
      const colour = context.fillStyle;
      markers.forEach(([tick, name], index) => {
        const x = chart.xOf(tick + 0.5);
        const next = Math.min(
          markers[index + 1]?.[0] ?? Infinity,
          chart.view.from + chart.view.span,
        );
        context.fillStyle = colour;
        context.fillText("◆", x - 5, top + 12);
        context.fillStyle = ink;
        const room = chart.xOf(next) - x - 14;
        if (room > 0 && context.measureText(name).width < room)
          context.fillText(name, x + 7, top + 12);
      });
    },
  };
}
