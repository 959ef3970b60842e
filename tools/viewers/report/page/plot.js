import { axisHeight, Chart } from "./chart.js";
import { byId, element, sideTag, themeColour, updater } from "./dom.js";
import { lastUpTo } from "./sorted.js";

/** @typedef {{ticks: number[], numbers: number[]}} Series */

const plotHeight = 150;

/**
 * The least and the most of the numbers that are in view.
 * @param {Series[]} all @param {Chart} chart
 */
function rangeOf(all, { view }) {
  const numbers = all.flatMap(({ ticks, numbers }) =>
    numbers.slice(
      Math.max(lastUpTo(ticks, view.from), 0),
      lastUpTo(ticks, view.from + view.span) + 2,
    ),
  );
  const known = numbers.filter(Number.isFinite);
  return known.length === 0 ? [0, 1] : [Math.min(...known), Math.max(...known)];
}

/**
 * A line through the samples, which have dots where there is room. The second side's is dashed.
 * @param {Chart} chart @param {Series[]} all
 */
function drawSeries(chart, all) {
  const [least, most] = rangeOf(all, chart);
  const [top, bottom] = [axisHeight + 10, plotHeight - 8];
  const yOf = (/** @type {number} */ number) =>
    least === most
      ? (top + bottom) / 2
      : bottom - ((number - least) / (most - least)) * (bottom - top);
  const context = chart.begin(plotHeight, 72);
  context.fillStyle = themeColour("ground");
  context.fillRect(chart.gutter, axisHeight + 2, chart.width, plotHeight);
  context.lineWidth = 2;
  context.lineJoin = "round";
  all.forEach(({ ticks, numbers }, side) => {
    context.fillStyle = context.strokeStyle = themeColour(`side${side}`);
    context.setLineDash(side === 0 ? [] : [6, 4]);
    context.beginPath();
    const first = Math.max(lastUpTo(ticks, chart.view.from), 0);
    const last = Math.min(lastUpTo(ticks, chart.view.from + chart.view.span) + 1, ticks.length - 1);
    for (let sample = first; sample <= last; ++sample) {
      if (!Number.isFinite(numbers[sample])) continue;
      const [x, y] = [chart.xOf(ticks[sample] + 0.5), yOf(numbers[sample])];
      const isJoined = sample > first && Number.isFinite(numbers[sample - 1]);
      if (isJoined) context.lineTo(x, y);
      else context.moveTo(x, y);
      if (!isJoined || x - chart.xOf(ticks[sample - 1] + 0.5) > 8)
        context.fillRect(x - 2, y - 2, 4, 4);
    }
    context.stroke();
  });
  chart.end(context);
  for (const number of new Set([least, most])) {
    context.fillText(String(Number(number.toPrecision(7))), 0, yOf(number), chart.gutter - 6);
  }
}

/**
 * The chart of one numeric field over time.
 * @param {PageData} data @param {(import("./state_track.js").StateTrack | null)[]} tracks
 * @param {import("./view.js").View} view
 * @param {string | null} firstField Is plotted until the reader chooses another.
 */
export function showPlot({ sides, finding }, tracks, view, firstField) {
  /** @type {Series[]} */
  let all = [];
  const canvas = /** @type {HTMLCanvasElement} */ (byId("plot"));
  const chart = new Chart(canvas, view, finding.tick, () => {
    if (all.length > 0) drawSeries(chart, all);
  });

  const describe = () => {
    byId("plot-values").replaceChildren(
      ...all.map(({ ticks, numbers }, side) => {
        const known = numbers.filter(Number.isFinite);
        const sample = Math.max(lastUpTo(ticks, view.tick), 0);
        const now = Number.isFinite(numbers[sample]) ? numbers[sample] : "none";
        return element(
          "span",
          {},
          sideTag(sides[side].label, side),
          side === 1 ? "(dashed) " : "",
          known.length === 0
            ? "no values"
            : `${now} at tick ${ticks[sample]}; ` +
                `least ${Math.min(...known)}, most ${Math.max(...known)}`,
        );
      }),
    );
  };
  view.watch(["tick"], describe);

  view.watch(
    ["plot"],
    updater(async () => {
      const path = view.get("plot") || firstField;
      const series =
        path === null
          ? []
          : await Promise.all(
              tracks.map(async (track) => ({
                ticks: track?.states.ticks ?? [],
                numbers: (await track?.series(path)) ?? [],
              })),
            );
      all = series.some(({ numbers }) => numbers.some(Number.isFinite)) ? series : [];
      byId("plot-frame").hidden = all.length === 0;
      byId("plotted").textContent =
        all.length > 0 ? path : "Choose a number in the tree to plot it.";
      byId("plotted").className = all.length > 0 ? "" : "hint";
      canvas.ariaLabel = `${path} over time`;
      describe();
      await chart.redraw();
    }),
  );
}
