import { byId, element, grouped, sideTag, surfaceOf, updater } from "./dom.js";
import { cached, unpack, unpackBytes } from "./packing.js";
import { describeSample, describeThinning } from "./samples.js";
import { covers, drawShape, hasLabel, placeOf } from "./shapes.js";
import { lastUpTo } from "./sorted.js";

/** Shows one side's latest picture at or before the cursor. */
class PictureFigure {
  #canvas = element("canvas", { role: "img" });
  #when = element("span", {});
  #pointed = element("p", { className: "pointed" });
  #labels = element("ul", {});
  #legend = element("details", {}, element("summary", {}, "What is in it"), this.#labels);
  /** @type {Shape[]} */
  #labelled = [];
  #scale = 1;
  #drawn = "";
  /** @type {[x: number, y: number] | null} Where the reader points, in the canvas's pixels. */
  #pointer = null;

  /** @param {Pictures} pictures @param {string} label @param {number} side */
  constructor(pictures, label, side) {
    this.side = side;
    this.pictures = pictures;
    this.firsts = pictures.segments.map((segment) => segment.first);
    /** @type {(number: number) => Promise<Picture[]>} */
    this.segment = cached((number) => unpack(pictures.segments[number].pictures), 4);
    /** @type {(number: number) => Promise<Uint8Array>} */
    this.pixels = cached((number) => unpackBytes(pictures.images[number].rgb), 8);
    this.image = cached((number) => this.#loadImage(number), 2);
    this.figure = element(
      "figure",
      {},
      element("figcaption", {}, sideTag(label, side), this.#when),
      this.#canvas,
      this.#pointed,
      this.#legend,
    );
    this.#legend.ontoggle = () => this.#listLabels();
    this.#canvas.onpointermove = this.#canvas.onpointerdown = (event) => {
      this.#pointer = [event.offsetX, event.offsetY];
      this.#describePointed();
    };
    this.#canvas.onpointerleave = (event) => {
      this.#pointer = null;
      // A finger leaves as soon as it has tapped, and its label stays until the next picture.
      if (event.pointerType !== "touch") this.#describePointed();
    };
  }

  /** @param {number} number */
  async #loadImage(number) {
    const { width, height, base } = this.pictures.images[number];
    const rgb = await this.pixels(number);
    const baseRgb = base === null ? new Uint8Array(rgb.length) : await this.pixels(base);
    const image = new ImageData(width, height);
    const rgba = image.data.fill(255);
    for (let from = 0, to = 0; from < rgb.length; ++to) {
      for (const end = from + 3; from < end; ++from) rgba[to++] = rgb[from] ^ baseRgb[from];
    }
    const canvas = element("canvas", { width, height });
    canvas.getContext("2d")?.putImageData(image, 0, 0);
    return canvas;
  }

  /** @param {import("./view.js").View} view */
  async show(view) {
    const sample = Math.max(lastUpTo(this.pictures.ticks, view.tick), 0);
    const caption = describeSample(this.pictures, sample, view, this.side);
    const wanted = `${sample} ${this.figure.clientWidth}`;
    if (wanted !== this.#drawn) {
      const number = lastUpTo(this.firsts, sample);
      const picture = (await this.segment(number))[sample - this.firsts[number]];
      this.#draw(picture, picture[3] === null ? null : await this.image(picture[3]));
      this.#drawn = wanted;
    }
    this.#when.textContent = caption;
    this.#canvas.ariaLabel = `The game at ${caption}`;
  }

  /** @param {Picture} picture @param {HTMLCanvasElement | null} image */
  #draw([width, height, shapes], image) {
    const scale = (this.#scale = Math.min(this.figure.clientWidth / width, 420 / height));
    const context = surfaceOf(
      this.#canvas,
      Math.max(width * scale, 1),
      Math.max(height * scale, 1),
    );
    this.#canvas.style.width = `${width * scale}px`;
    context.imageSmoothingEnabled = image !== null && image.width > this.#canvas.width;
    if (image) context.drawImage(image, 0, 0, width * scale, height * scale);
    context.textAlign = "center";
    context.lineWidth = 2;
    for (const shape of shapes) drawShape(context, shape, scale);
    this.#labelled = shapes.filter(hasLabel);
    this.#describePointed();
    this.#legend.hidden = this.#labelled.length === 0;
    this.#listLabels();
  }

  #listLabels() {
    this.#labels.replaceChildren(
      ...(this.#legend.open ? this.#labelled : []).map((shape) =>
        element("li", {}, `${shape[6]}, ${placeOf(shape)}`),
      ),
    );
  }

  #describePointed() {
    const [x, y] = (this.#pointer ?? [NaN, NaN]).map((pixels) => pixels / this.#scale);
    const here = this.#labelled.filter((shape) => covers(shape, x, y));
    this.#pointed.textContent = here.map((shape) => shape[6]).join("; ");
  }
}

/** @param {PageData} data @param {import("./view.js").View} view */
export function showPictures({ sides, finding }, view) {
  const figures = sides.flatMap(({ pictures, label }, side) =>
    pictures ? [new PictureFigure(pictures, label, side)] : [],
  );
  const mostShapes = sides.find((side) => side.pictures?.mostShapes)?.pictures?.mostShapes;
  const notes = [
    ...new Set(sides.map((side) => side.drawNote)),
    describeThinning(
      sides.map((side) => side.pictures),
      "a picture",
      finding,
    ),
    mostShapes ? `Only the first ${grouped(mostShapes)} shapes of a picture are drawn.` : "",
  ]
    .join(" ")
    .trim();
  byId("picture").hidden = figures.length === 0 && notes === "";
  byId("picture").classList.toggle("wide", figures.length !== 1);
  byId("picture-notes").textContent = notes;
  byId("figures").append(...figures.map(({ figure }) => figure));
  const update = updater(async () => {
    await Promise.all(figures.map((figure) => figure.show(view)));
  });
  view.watch(["tick"], update);
  addEventListener("resize", update);
}
