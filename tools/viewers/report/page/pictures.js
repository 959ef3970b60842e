import { byId, element, grouped, sideTag, surfaceOf, updater } from "./dom.js";
import { cached, unpack, unpackBytes } from "./packing.js";
import { describeSample, describeThinning } from "./samples.js";
import { lastUpTo } from "./sorted.js";

const shapeKinds = { rect: 0, circle: 1, line: 2, text: 3 };

/** @param {CanvasRenderingContext2D} context @param {Shape} shape @param {number} scale */
function drawShape(context, shape, scale) {
  const [kind, , , , , colour, label] = shape;
  const [x, y, width, height] = [shape[1], shape[2], shape[3], shape[4]].map((n) => n * scale);
  context.fillStyle = context.strokeStyle = `#${colour.toString(16).padStart(6, "0")}`;
  context.beginPath();
  if (kind === shapeKinds.rect) {
    context.fillRect(x, y, width, height);
  } else if (kind === shapeKinds.circle) {
    context.ellipse(
      x + width / 2,
      y + height / 2,
      Math.abs(width / 2),
      Math.abs(height / 2),
      0,
      0,
      2 * Math.PI,
    );
    context.fill();
  } else if (kind === shapeKinds.line) {
    context.moveTo(x, y);
    context.lineTo(x + width, y + height);
    context.stroke();
  } else if (height >= 5) {
    const font = `bold ${Math.round(Math.min(height, 1000) * 0.85)}px monospace`;
    if (context.font !== font) context.font = font;
    context.fillText(label, x + width / 2, y + height * 0.55);
  }
}

/** Shows one side's latest picture at or before the cursor. */
class PictureFigure {
  #canvas = element("canvas", { role: "img" });
  #when = element("span", {});
  #labels = element("ul", {});
  #legend = element("details", {}, element("summary", {}, "What is in it"), this.#labels);
  /** @type {Shape[]} */
  #labelled = [];
  #scale = 1;
  #drawn = "";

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
      this.#legend,
    );
    this.#legend.ontoggle = () => this.#listLabels();
    this.#canvas.onpointermove = this.#canvas.onpointerdown = (event) =>
      this.#describe(event.offsetX / this.#scale, event.offsetY / this.#scale);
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
    // A single letter is a glyph on some other shape, and says nothing by itself.
    this.#labelled = shapes.filter(
      ([kind, , , , , , label]) => label.length > (kind === shapeKinds.text ? 1 : 0),
    );
    this.#legend.hidden = this.#labelled.length === 0;
    this.#listLabels();
  }

  #listLabels() {
    this.#labels.replaceChildren(
      ...(this.#legend.open ? this.#labelled : []).map(([, x, y, , , , label]) =>
        element("li", {}, `${label}, at ${x}, ${y}`),
      ),
    );
  }

  /** @param {number} atX @param {number} atY */
  #describe(atX, atY) {
    const here = this.#labelled.filter(
      ([, x, y, width, height]) =>
        (atX - x) * (atX - x - width) <= 0 && (atY - y) * (atY - y - height) <= 0,
    );
    byId("pointed").textContent = here.map((shape) => shape[6]).join("; ");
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
