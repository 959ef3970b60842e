// Text from a replay reaches the page only as text nodes or through a canvas, never as markup.

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));
/** @param {string} id */
export const selectById = (id) => /** @type {HTMLSelectElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties).append(...children);
  return made;
}

/** Nodes for parts of a text, which may break between them. @param {string[]} parts */
export const breakable = (parts) => parts.flatMap((part) => [element("wbr", {}), part]).slice(1);

/** @param {number} number */
export const grouped = (number) => String(number).replace(/\B(?=(\d{3})+$)/g, ",");

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/** The name of a side, in that side's colour. @param {string} label @param {number} side */
export function sideTag(label, side) {
  return element("span", { className: `tag side${side}`, hidden: label === "" }, label);
}

/** A colour of the style sheet, for a canvas. @param {string} name */
export function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/**
 * Clears a canvas, and returns a context that draws on it sharply in CSS pixels.
 * @param {HTMLCanvasElement} canvas @param {number} width @param {number} height
 */
export function surfaceOf(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  canvas.style.height = `${height}px`;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "12px system-ui, sans-serif";
  context.textBaseline = "middle";
  return context;
}

let runningUpdates = 0;

/**
 * Returns a function that runs `update`. Calls that come while it runs make it run once more, so a
 * part of the page skips the moments that it is too slow for, and always ends on the latest.
 * @param {() => Promise<void> | void} update
 */
export function updater(update) {
  let isRunning = false;
  let isStale = false;
  return async () => {
    isStale = true;
    if (isRunning) return;
    isRunning = true;
    document.body.ariaBusy = String(++runningUpdates > 0);
    try {
      while (isStale) {
        await null; // One action may change several things.
        isStale = false;
        await update();
      }
    } finally {
      isRunning = false;
      document.body.ariaBusy = String(--runningUpdates > 0);
      // The benchmark and the browser's profiler read how long the page took to open from this.
      if (runningUpdates === 0 && performance.getEntriesByName("shown").length === 0) {
        performance.mark("shown");
      }
    }
  };
}
