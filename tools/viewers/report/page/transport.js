import { byId, counted, inputById, selectById } from "./dom.js";

/** @typedef {import("./view.js").View} View */

/** @param {View} view */
function listenToGoTo(view) {
  const box = inputById("go-to");
  box.placeholder = view.clock.isKnown ? "Tick or time, as 1:30" : "Tick";
  byId("go-to-form").onsubmit = (event) => {
    event.preventDefault();
    const tick = view.clock.parse(box.value);
    if (tick !== null) view.moveTo(tick);
    const forms = view.clock.isKnown ? "a tick, as 1800, or a time, as 1:30" : "a tick, as 1800";
    byId("go-to-problem").textContent =
      tick === null
        ? `Type ${forms}.`
        : tick === view.tick
          ? ""
          : `The replay runs from ${view.clock.describe(view.first)} to ` +
            `${view.clock.describe(view.last)}.`;
  };
  view.watch(["tick"], () => (byId("go-to-problem").textContent = ""));
}

/** @param {View} view @param {number} ticksPerPicture */
function listenToPlay(view, ticksPerPicture) {
  const { clock } = view;
  const button = byId("play");
  const speed = selectById("speed");
  // Pictures that are far apart are played faster, or they would seem to stand still.
  const pause =
    clock.microsecondsAt(view.first + ticksPerPicture) - clock.microsecondsAt(view.first);
  speed.value = [...speed.options].find(({ value }) => pause / +value <= 250_000)?.value ?? "64";

  /** @type {number | null} */
  let frame = null;
  const stop = () => {
    if (frame !== null) cancelAnimationFrame(frame);
    frame = null;
    button.textContent = "Play";
  };
  const start = () => {
    if (view.tick === view.last) view.moveTo(view.first);
    /** @type {number | null} */
    let before = null;
    let tick = NaN;
    let time = 0;
    const advance = (/** @type {number} */ now) => {
      // The reader may move the cursor while it plays.
      if (tick !== view.tick) time = clock.microsecondsAt(view.tick);
      time += Math.min(now - (before ?? now), 250) * 1000 * Number(speed.value);
      before = now;
      if (clock.tickAt(time) > view.tick) view.moveTo(clock.tickAt(time));
      tick = view.tick;
      frame = requestAnimationFrame(advance);
      if (tick === view.last) stop();
    };
    frame = requestAnimationFrame(advance);
    button.textContent = "Pause";
  };
  button.onclick = () => (frame === null ? start() : stop());
}

/** @param {View} view @param {Replay[]} replays @param {string[]} prefixes */
function listMarkers(view, replays, prefixes) {
  const menu = selectById("markers");
  const total = replays.reduce((sum, replay) => sum + replay.markerCount, 0);
  menu.hidden = total === 0;
  menu.append(new Option(counted(total, "marker"), ""));
  replays.forEach(({ markers, markerCount }, side) => {
    for (const [tick, name] of markers) {
      menu.append(new Option(`${prefixes[side]}${name}, ${view.clock.describe(tick)}`, `${tick}`));
    }
    const unlisted = markerCount - markers.length;
    if (unlisted > 0) menu.append(new Option(`${prefixes[side]}and ${unlisted} more`, ""));
  });
  menu.onchange = () => menu.value !== "" && view.moveTo(Number(menu.value));
  view.watch(["tick"], () => {
    if (menu.value !== String(view.tick)) menu.selectedIndex = 0;
  });
}

/**
 * The bar that moves the cursor.
 * @param {PageData} data @param {View} view @param {string[]} prefixes Name the replays.
 */
export function showTransport({ replays, sides }, view, prefixes) {
  const slider = Object.assign(inputById("scrubber"), { min: view.first, max: view.last });
  slider.oninput = () => view.moveTo(slider.valueAsNumber);
  byId("back").onclick = () => view.moveTo(view.tick - 1);
  byId("forward").onclick = () => view.moveTo(view.tick + 1);
  view.watch(["tick"], () => {
    slider.valueAsNumber = view.tick;
    byId("moment").textContent = slider.ariaValueText = view.clock.describe(view.tick);
  });
  listenToGoTo(view);
  listenToPlay(view, sides.at(-1)?.pictures?.spacing ?? 1);
  listMarkers(view, replays, prefixes);
}
