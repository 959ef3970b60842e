// The files of this folder are joined into one module. Text from a replay reaches the page only as
// text nodes or through a canvas, never as markup.

const byId = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const palette = ["#2f6fde", "#e8821e", "#1f9d6b", "#9257d1", "#d9488f", "#16a5bf", "#9a6b3f",
                 "#a3a821", "#5c6b84", "#7fb0f5", "#f0b866", "#78cba4", "#c3a2ec", "#ef9fc4"];
const colourOf = (number) => palette[number] ?? `hsl(${(number * 137) % 360} 55% 32%)`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; ++index) bytes[index] = text.charCodeAt(index);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

/** How many of `items` come before the first for which `isBefore` is false. */
function countBefore(items, isBefore) {
  let low = 0;
  for (let high = items.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (isBefore(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Seconds of game time at the start of `tick`; null if the replay has no clock. */
function secondsAt({ times }, tick) {
  if (times.length < 2) return null;
  const after = clamp(countBefore(times, ([at]) => at <= tick), 1, times.length - 1);
  const [[tickA, timeA], [tickB, timeB]] = times.slice(after - 1, after + 1);
  return Math.max(0, timeA + ((tick - tickA) * (timeB - timeA)) / (tickB - tickA)) / 1e6;
}

function formatSeconds(seconds) {
  const whole = Math.floor(seconds + 1e-4);
  const two = (number) => String(number % 60).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes)}`}:${two(whole)}`;
}

function describeTick(replay, tick) {
  const seconds = secondsAt(replay, tick);
  return `tick ${tick}${seconds === null ? "" : ` (${formatSeconds(seconds)})`}`;
}

/** Clears a canvas, and returns a context that draws on it sharply in CSS pixels. */
function surfaceOf(canvas, width, height, density = devicePixelRatio) {
  canvas.width = Math.round(width * density);
  canvas.height = Math.round(height * density);
  canvas.style.height = `${height}px`;
  const context = canvas.getContext("2d");
  context.scale(density, density);
  context.textBaseline = "middle";
  return context;
}

/** The tick that all parts of the page show. */
class Cursor {
  #listeners = [];

  constructor(replays) {
    this.first = Math.min(...replays.map((replay) => replay.firstTick));
    this.last = Math.max(this.first, ...replays.map((each) => each.firstTick + each.ticks - 1));
    this.tick = this.first;
  }

  onMove(listener) {
    this.#listeners.push(listener);
  }

  /** `mover` is the part of the page that moved the cursor. It is passed on to the listeners. */
  moveTo(tick, mover = null) {
    this.tick = clamp(Math.floor(tick), this.first, this.last);
    for (const listener of this.#listeners) listener(mover);
  }
}
