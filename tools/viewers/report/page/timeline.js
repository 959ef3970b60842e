import { axisHeight, Chart } from "./chart.js";
import { byId, counted, selectById, themeColour } from "./dom.js";
import { controlLane, countLanes, markerLane } from "./lanes.js";
import { unpack } from "./packing.js";

/** @param {CanvasRenderingContext2D} context @param {string} label @param {number} width */
function fitted(context, label, width) {
  let kept = label.length;
  const cut = () => `${label.slice(0, Math.floor(kept / 2))}…${label.slice(-Math.ceil(kept / 2))}`;
  if (context.measureText(label).width <= width) return label;
  while (kept > 2 && context.measureText(cut()).width > width) --kept;
  return cut();
}

/**
 * The chart of commands over time.
 * @param {PageData} data @param {import("./view.js").View} view
 * @param {string[]} prefixes Name the replays.
 */
export async function showTimeline({ replays, finding }, view, prefixes) {
  /** @type {number[][]} */
  const cells = await Promise.all(replays.map(({ activity }) => unpack(activity.cells)));
  /** @type {ControlLane[][]} */
  const controls = await Promise.all(
    replays.map((each) => (each.controls ? unpack(each.controls.lanes) : [])),
  );
  const hasControls = controls.some((lanes) => lanes.length > 0);
  const menu = selectById("lanes");
  menu.append(
    ...(hasControls
      ? [new Option("Lanes by control", ""), new Option("Lanes by source", "source")]
      : [new Option("Lanes by source", "")]),
    new Option("Lanes by kind", "kind"),
  );
  view.bind("lanes", menu);
  byId("zoom-in").onclick = () => view.zoom(1 / 2);
  byId("zoom-out").onclick = () => view.zoom(2);
  byId("zoom-all").onclick = () => view.showSpan(view.first, Infinity);

  /** @param {number} side @param {{most: number, ticksPerBar: number}} scale */
  const lanesOf = (side, scale) => {
    const replay = replays[side];
    const shown = view.get("lanes") === "" ? controls[side] : [];
    const source = view.get("source");
    return [
      ...shown
        .filter((control) => !source || control.source === source)
        .map((control) => controlLane(chart, replay, control)),
      ...countLanes(chart, replay, cells[side], view.get("lanes") === "kind", scale).filter(
        ({ label }) => shown.length === 0 || !replay.controls?.sources.includes(label),
      ),
      ...(replay.markers.length > 0 ? [markerLane(chart, replay)] : []),
    ].map((lane) => ({ ...lane, label: prefixes[side] + lane.label, side }));
  };

  /** @param {{most: number, ticksPerBar: number}} scale */
  const describeScale = ({ most, ticksPerBar }) => {
    const span = `Ticks ${view.ticksInSpan.join(" to ")}.`;
    if (!hasControls || view.get("lanes") !== "") {
      const bar = `${counted(most, "command")} in ${counted(ticksPerBar, "tick")}`;
      return `${span} A full bar is ${bar}.`;
    }
    const blur = Math.max(...replays.map((replay) => replay.controls?.ticksPerBin ?? 1));
    const isPartial = replays.some((replay) => replay.controls?.isPartial);
    return (
      `${span} ${
        isPartial
          ? "Only the first controls have a lane"
          : "A control that is never used has no lane"
      }.` + (blur > 1 ? ` To keep the page small, changes within ${blur} ticks run together.` : "")
    );
  };

  const canvas = /** @type {HTMLCanvasElement} */ (byId("timeline"));
  const chart = new Chart(canvas, view, finding.tick, () => {
    const ticksPerBin = Math.max(...replays.map(({ activity }) => activity.ticksPerBin));
    const bins = (view.span * 4) / Math.max(canvas.clientWidth, 1) / ticksPerBin;
    const scale = { most: 1, ticksPerBar: Math.ceil(bins) * ticksPerBin };
    const lanes = replays.flatMap((_, side) => lanesOf(side, scale));
    // On a phone, each lane's name stands above it, so that the axis has the whole width.
    const [gutter, nameHeight] = canvas.clientWidth < 500 ? [0, 18] : [150, 0];
    const tops = [axisHeight + nameHeight];
    for (const lane of lanes) tops.push(tops[tops.length - 1] + lane.height + nameHeight);

    const context = chart.begin(tops[lanes.length] - nameHeight + 1, gutter);
    const [ground, ...colours] = ["ground", "side0", "side1"].map(themeColour);
    lanes.forEach((lane, index) => {
      context.fillStyle = ground;
      context.fillRect(chart.gutter, tops[index] + 2, chart.width, lane.height - 2);
      context.fillStyle = colours[lane.side];
      lane.draw(context, tops[index]);
    });
    chart.end(context);
    lanes.forEach(({ label, height }, index) =>
      context.fillText(
        fitted(context, label, (gutter || chart.width) - 6),
        0,
        tops[index] + (gutter ? height / 2 + 1 : -4),
      ),
    );
    canvas.ariaLabel = `Commands over time: ${lanes.map((lane) => lane.label).join(", ")}`;
    byId("span").textContent = describeScale(scale);
  });
  view.watch(["lanes", "source", "kind"], chart.redraw);
}
