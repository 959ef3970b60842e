
/** A chart of commands over time. Lanes are sources and colours are kinds, or the reverse. */
class Timeline {
  static gutter = 110;
  static axisHeight = 20;
  static laneHeight = 26;
  static barWidth = 3;

  #canvas = byId("timeline");

  constructor(replays, findingTick, cursor) {
    Object.assign(this, { replays, findingTick, cursor });
    this.#listenToControls();
    this.#listenToPointer();
    cursor.onMove(() => {
      const { from, span } = this;
      const isInView = cursor.tick >= from && cursor.tick < from + span;
      this.#show(isInView ? from : cursor.tick - span / 2, span);
    });
    this.#show(cursor.first, Infinity);
  }

  static async load(replays, findingTick, cursor) {
    for (const { activity } of replays) activity.cells = await unpack(activity.cells);
    return new Timeline(replays, findingTick, cursor);
  }

  get #width() {
    return Math.max(this.#canvas.clientWidth - Timeline.gutter, 1);
  }

  #xOf(tick) {
    return Timeline.gutter + ((tick - this.from) / this.span) * this.#width;
  }

  #tickAt(x) {
    return this.from + ((x - Timeline.gutter) / this.#width) * this.span;
  }

  #show(from, span) {
    const whole = this.cursor.last - this.cursor.first + 1;
    this.span = clamp(span, Math.min(20, whole), whole);
    this.from = clamp(from, this.cursor.first, this.cursor.first + whole - this.span);
    this.#draw();
  }

  #zoom(factor, around) {
    this.#show(around - (around - this.from) * factor, this.span * factor);
  }

  #listenToControls() {
    byId("zoom-in").onclick = () => this.#zoom(1 / 2, this.cursor.tick);
    byId("zoom-out").onclick = () => this.#zoom(2, this.cursor.tick);
    byId("zoom-all").onclick = () => this.#show(this.cursor.first, Infinity);
    byId("lanes").onchange = () => this.#draw();
    addEventListener("resize", () => this.#draw());
    this.#canvas.onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (step) this.cursor.moveTo(this.cursor.tick + step);
    };

    const menu = byId("markers");
    const total = this.replays.reduce((sum, replay) => sum + replay.markerCount, 0);
    menu.hidden = total === 0;
    menu.append(new Option(counted(total, "marker"), ""));
    for (const { markers, markerCount, prefix } of this.replays) {
      for (const [tick, name] of markers) menu.append(new Option(`${prefix}${name} (${tick})`, tick));
      const unlisted = markerCount - markers.length;
      if (unlisted > 0) menu.append(new Option(`${prefix}and ${unlisted} more, not shown`, ""));
    }
    menu.onchange = () => {
      if (menu.value !== "") this.cursor.moveTo(Number(menu.value));
      menu.value = "";
    };
  }

  #listenToPointer() {
    const canvas = this.#canvas;
    let grip = null;
    canvas.onpointerdown = (event) => {
      grip = { x: event.offsetX, from: this.from, isDrag: false };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!grip) return;
      grip.isDrag ||= Math.abs(event.offsetX - grip.x) > 3;
      const moved = this.#tickAt(event.offsetX) - this.#tickAt(grip.x);
      if (grip.isDrag) this.#show(grip.from - moved, this.span);
    };
    canvas.onpointerup = (event) => {
      const isClick = grip && !grip.isDrag && event.offsetX >= Timeline.gutter;
      if (isClick) this.cursor.moveTo(this.#tickAt(event.offsetX));
      grip = null;
    };
    canvas.onpointercancel = () => (grip = null);
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.#zoom(2 ** clamp(event.deltaY / 200, -1, 1), this.#tickAt(event.offsetX));
    }, { passive: false });
  }

  /** For each lane, a map from the first tick of a bar to its counts by colour. */
  #lanesOf({ activity, firstTick, prefix }, colours) {
    const bySource = byId("lanes").value === "source";
    const { cells, ticksPerBin, sources, kinds } = activity;
    const ticksPerBar =
      Math.ceil((this.span * Timeline.barWidth) / this.#width / ticksPerBin) * ticksPerBin;
    const lanes = (bySource ? sources : kinds).map((name) => (
      { label: prefix + name, ticksPerBar, bars: new Map() }));
    const colourNumbers = (bySource ? kinds : sources).map((name) => colours.indexOf(name));
    for (let index = 0, offset = 0; index < cells.length; index += 4) {
      offset += cells[index] * ticksPerBin;
      const tick = firstTick + offset - (offset % ticksPerBar);
      if (tick + ticksPerBar <= this.from || tick >= this.from + this.span) continue;
      const { bars } = lanes[cells[index + (bySource ? 1 : 2)]];
      const colour = colourNumbers[cells[index + (bySource ? 2 : 1)]];
      if (!bars.has(tick)) bars.set(tick, { total: 0, counts: [] });
      const bar = bars.get(tick);
      bar.total += cells[index + 3];
      bar.counts[colour] = (bar.counts[colour] ?? 0) + cells[index + 3];
    }
    return lanes.sort((a, b) => a.label.localeCompare(b.label, "en", { numeric: true }));
  }

  #draw() {
    const { gutter, axisHeight, laneHeight } = Timeline;
    const coloured = byId("lanes").value === "source" ? "kinds" : "sources";
    const colours = [...new Set(this.replays.flatMap((replay) => replay.activity[coloured]))];
    const lanes = this.replays.flatMap((replay) => [
      ...this.#lanesOf(replay, colours),
      ...(replay.markers.length > 0 ? [{ label: `${replay.prefix}markers`, ...replay }] : []),
    ]);
    const totals = lanes.flatMap(({ bars }) => [...(bars?.values() ?? [])].map((bar) => bar.total));
    const tallest = totals.reduce((a, b) => Math.max(a, b), 1);
    const height = axisHeight + Math.max(lanes.length, 1) * laneHeight;
    const context = surfaceOf(this.#canvas, gutter + this.#width, height);
    context.font = "12px system-ui, sans-serif";

    lanes.forEach((lane, index) => {
      const bottom = axisHeight + (index + 1) * laneHeight;
      context.fillStyle = "#f3f5f8";
      context.fillRect(gutter, bottom - laneHeight + 2, this.#width, laneHeight - 2);
      if (lane.bars) this.#drawBars(context, lane, bottom, tallest);
      else this.#drawMarkers(context, lane.markers, bottom - laneHeight / 2 + 1);
    });
    this.#drawAxis(context);
    if (this.findingTick !== null) this.#drawLine(context, this.findingTick, "#c22b2b", 4, height);
    this.#drawLine(context, this.cursor.tick, "#1d2430", 1.5, height);
    context.clearRect(0, 0, gutter, height);
    context.fillStyle = "#1d2430";
    lanes.forEach(({ label }, index) => {
      const shown = label.length > 15 ? `${label.slice(0, 14)}…` : label;
      context.fillText(shown, 0, axisHeight + (index + 0.5) * laneHeight + 1, gutter - 6);
    });

    byId("legend").replaceChildren(...colours.map((name, number) =>
      element("span", {}, element("i", { style: `background: ${colourOf(number)}` }), name)));
    const last = Math.ceil(this.from + this.span) - 1;
    byId("span").value = `Ticks ${Math.floor(this.from)} to ${last}; a full bar is ` +
      `${counted(tallest, "command")} in ${counted(lanes[0]?.ticksPerBar ?? 1, "tick")}`;
  }

  #drawBars(context, { bars, ticksPerBar }, bottom, tallest) {
    for (const [tick, { total, counts }] of bars) {
      const left = Math.round(this.#xOf(tick));
      const width = Math.max(Math.round(this.#xOf(tick + ticksPerBar)) - left - 1, 2);
      const heightOfOne = Math.max((total / tallest) * (Timeline.laneHeight - 3), 3) / total;
      let top = bottom;
      counts.forEach((count, colour) => {
        top -= count * heightOfOne;
        context.fillStyle = colourOf(colour);
        context.fillRect(left, top, width, count * heightOfOne);
      });
    }
  }

  #drawMarkers(context, markers, y) {
    markers.forEach(([tick, name], index) => {
      const x = this.#xOf(tick + 0.5);
      const next = Math.min(markers[index + 1]?.[0] ?? Infinity, this.from + this.span);
      context.fillStyle = "#c98a00";
      context.fillText("◆", x - 5, y);
      context.fillStyle = "#1d2430";
      const fits = x + 14 + context.measureText(name).width < this.#xOf(next);
      if (fits) context.fillText(name, x + 7, y);
    });
  }

  #drawAxis(context) {
    const least = Math.max((this.span * 130) / this.#width, 1);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].find((factor) => factor * power >= least) * power;
    context.fillStyle = "#626c7c";
    for (let tick = Math.ceil(this.from / step) * step; tick < this.from + this.span; tick += step) {
      const label = describeTick(this.replays[0], tick).slice("tick ".length);
      const x = Math.round(this.#xOf(tick));
      context.fillRect(x, 4, 1, Timeline.axisHeight - 2);
      const fits = x + 4 + context.measureText(label).width < Timeline.gutter + this.#width;
      if (fits) context.fillText(label, x + 4, 10);
    }
  }

  #drawLine(context, tick, colour, width, height) {
    context.fillStyle = colour;
    context.fillRect(this.#xOf(tick + 0.5) - width / 2, Timeline.axisHeight - 3, width, height);
  }
}
