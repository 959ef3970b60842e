import { axisHeight, Chart } from "./chart.js";
import { byId, counted, element, sideTag, themeColour, updater } from "./dom.js";
import { differenceOf, extremesOf } from "./numbers.js";
import { breakablePath } from "./paths.js";
import { lastUpTo } from "./sorted.js";

/** @typedef {{ticks: number[], numbers: (string | null)[]}} Series */

const plotHeight = 180;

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
  return extremesOf(numbers) ?? ["0", "1"];
}

/**
 * A line through the samples, which have dots where there is room. The second side's is dashed.
 * @param {Chart} chart @param {Series[]} all
 */
function drawSeries(chart, all) {
  const [least, most] = rangeOf(all, chart);
  const [top, bottom] = [axisHeight + 22, plotHeight - 20];
  const range = differenceOf(most, least);
  const yOf = (/** @type {string} */ number) =>
    bottom - (range === 0 ? 0.5 : differenceOf(number, least) / range) * (bottom - top);
  const context = chart.begin(plotHeight, 0);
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
      const number = numbers[sample];
      if (number === null) continue;
      const [x, y] = [chart.xOf(ticks[sample] + 0.5), yOf(number)];
      const isJoined = sample > first && numbers[sample - 1] !== null;
      if (isJoined) context.lineTo(x, y);
      else context.moveTo(x, y);
      if (!isJoined || x - chart.xOf(ticks[sample - 1] + 0.5) > 8)
        context.fillRect(x - 2, y - 2, 4, 4);
    }
    context.stroke();
  });
  chart.end(context);
  // Above and below the line, there is room for every digit.
  context.fillText(most, 4, yOf(most) - 10);
  if (range !== 0) context.fillText(least, 4, yOf(least) + 11);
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
        const extremes = extremesOf(numbers);
        const among =
          ticks.length <= view.last - view.first
            ? ` of the ${counted(ticks.length, "tick")} on the page`
            : "";
        const sample = Math.max(lastUpTo(ticks, view.tick), 0);
        return element(
          "span",
          {},
          sideTag(sides[side].label, side),
          side === 1 ? "(dashed) " : "",
          extremes === null
            ? "no values"
            : `${numbers[sample] ?? "none"} at tick ${ticks[sample]}; ` +
                `least ${extremes[0]}, most ${extremes[1]}${among}`,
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
      all = series.some(({ numbers }) => numbers.some((number) => number !== null)) ? series : [];
      byId("plot-frame").hidden = all.length === 0;
      byId("plotted").replaceChildren(
        ...(all.length > 0
          ? breakablePath(path ?? "")
          : ["Choose a number in the tree to plot it."]),
      );
      byId("plotted").className = all.length > 0 ? "" : "hint";
      canvas.ariaLabel = `${path} over time`;
      describe();
      await chart.redraw();
    }),
  );
}
