import { surfaceOf, themeColour, updater } from "./dom.js";
import { clamp } from "./sorted.js";

/** @typedef {import("./view.js").View} View */

export const axisHeight = 30;

/**
 * A canvas with time running across it. It has the axis and the cursor, and lets the reader move,
 * pan and zoom. All charts show the same span of ticks.
 */
export class Chart {
  /** The room for labels on the left, and the width beside it. */
  gutter = 0;
  width = 1;

  /**
   * @param {HTMLCanvasElement} canvas @param {View} view @param {number | null} findingTick
   * @param {() => void} draw Calls begin(), draws, and calls end().
   */
  constructor(canvas, view, findingTick, draw) {
    this.canvas = canvas;
    this.view = view;
    this.findingTick = findingTick;
    this.cursor = /** @type {HTMLElement} */ (canvas.nextElementSibling);
    this.redraw = updater(draw);
    this.#listenToPointer();
    this.#listenToKeys();
    view.watch(["span"], this.redraw);
    view.watch(["tick"], () => this.#placeCursor());
    addEventListener("resize", this.redraw);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", this.redraw);
  }

  /** @param {number} tick */
  xOf(tick) {
    return this.gutter + ((tick - this.view.from) / this.view.span) * this.width;
  }

  /** @param {number} x */
  #tickAt(x) {
    return this.view.from + ((x - this.gutter) / this.width) * this.view.span;
  }

  /**
   * Returns a context that is clipped to the part right of the labels.
   * @param {number} height @param {number} gutter
   */
  begin(height, gutter) {
    this.gutter = gutter;
    this.width = Math.max(this.canvas.clientWidth - gutter, 1);
    const context = surfaceOf(this.canvas, gutter + this.width, height);
    context.save();
    context.rect(gutter, 0, this.width, height);
    context.clip();
    return context;
  }

  /**
   * Draws the axis, and leaves the context ready for labels.
   * @param {CanvasRenderingContext2D} context
   */
  end(context) {
    this.#drawAxis(context);
    if (this.findingTick !== null) {
      context.strokeStyle = themeColour("bad");
      context.lineWidth = 4;
      context.setLineDash([5, 3]);
      context.beginPath();
      context.moveTo(this.xOf(this.findingTick + 0.5), axisHeight - 3);
      context.lineTo(this.xOf(this.findingTick + 0.5), this.canvas.height);
      context.stroke();
    }
    context.restore();
    context.fillStyle = themeColour("ink");
    this.#placeCursor();
  }

  /** Each mark has its tick, and its time below that. @param {CanvasRenderingContext2D} context */
  #drawAxis(context) {
    const { from, span, clock, last } = this.view;
    const widthOf = (/** @type {string[]} */ lines) =>
      Math.max(...lines.map((line) => context.measureText(line).width));
    const widest = widthOf([String(last), clock.timeOf(last).replace(/(\.\d\d)?$/, ".00")]);
    const least = Math.max((span * Math.max(widest + 8, this.width / 14)) / this.width, 1);
    const power = 10 ** Math.floor(Math.log10(least));
    const factors = power === 1 ? [1, 2, 4, 5] : [1, 2, 2.5, 4, 5];
    const step = (factors.find((factor) => factor * power >= least) ?? 10) * power;
    context.fillStyle = themeColour("faint");
    const labelled = [];
    for (let tick = Math.ceil(from / step) * step; tick < from + span; tick += step) {
      const lines = [String(tick), clock.timeOf(tick)];
      const x = Math.round(this.xOf(tick));
      context.fillRect(x, 2, 1, axisHeight);
      if (x + 4 + widthOf(lines) >= this.gutter + this.width) continue;
      lines.forEach((line, row) => context.fillText(line, x + 4, 8 + 13 * row));
      labelled.push(clock.describe(tick));
    }
    // A canvas's content is for readers who cannot see it.
    this.canvas.textContent = labelled.join(", ");
  }

  /** The cursor is an element of its own, so that moving it draws nothing again. */
  #placeCursor() {
    const x = this.xOf(this.view.tick + 0.5);
    this.cursor.hidden = x < this.gutter || x > this.gutter + this.width;
    this.cursor.style.left = `${x - 1}px`;
  }

  #listenToKeys() {
    const { view } = this;
    this.canvas.onkeydown = (event) => {
      if (event.altKey || event.ctrlKey || event.metaKey) return;
      const stride = event.shiftKey ? Math.ceil(view.span / 20) : 1;
      const step = { ArrowLeft: -stride, ArrowRight: stride, Home: -1e18, End: 1e18 }[event.key];
      const factor = { "+": 0.5, "=": 0.5, "-": 2 }[event.key];
      if (step) view.moveTo(view.tick + step);
      if (factor) view.zoom(factor);
      if (step || factor) event.preventDefault();
    };
  }

  #listenToPointer() {
    const { canvas, view } = this;
    /** @type {{x: number, from: number, isDrag: boolean} | null} */
    let grip = null;
    canvas.onpointerdown = (event) => {
      grip = { x: event.offsetX, from: view.from, isDrag: false };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!grip) return;
      grip.isDrag ||= Math.abs(event.offsetX - grip.x) > 3;
      const moved = this.#tickAt(event.offsetX) - this.#tickAt(grip.x);
      if (grip.isDrag) view.showSpan(grip.from - moved, view.span);
    };
    canvas.onpointerup = (event) => {
      const isClick = grip && !grip.isDrag && event.offsetX >= this.gutter;
      if (isClick) view.moveTo(this.#tickAt(event.offsetX));
      grip = null;
    };
    canvas.onpointercancel = () => (grip = null);
    // The wheel alone scrolls the page. A pinch on a touch pad also comes with the Ctrl key.
    canvas.addEventListener(
      "wheel",
      (event) => {
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        view.zoom(2 ** clamp(event.deltaY / 200, -1, 1), this.#tickAt(event.offsetX));
      },
      { passive: false },
    );
  }
}
