import { isNode } from "./platform.js";

/**
 * @typedef {object} Transport
 * @property {AsyncIterable<string> | Iterable<string>} lines The requests.
 * @property {(line: string) => void} send Takes each answer, without a line break.
 */

/**
 * Lets `--model 'exec:node game.js'` use `game`, and resolves when that has ended. In a page it
 * resolves at once, unless `replay` has opened that page.
 * @param {import("./game.js").Game} game
 * @param {Transport} [transport] Carries the protocol's lines, in place of this process's streams.
 * @returns {Promise<void>}
 */
export async function serve(game, transport) {
  if (transport) {
    const answer = await open(game);
    for await (const request of transport.lines) answer(request, (line) => transport.send(line));
  } else if (isNode || Symbol.for("libreplay.page") in globalThis) {
    // There is one `replay` to serve. The mark is global, since a bundle has its own modules.
    /** @type {any} */
    const shared = globalThis;
    await (shared[Symbol.for("libreplay.serving")] ??= serveReplay(game));
  }
}

/** @param {import("./game.js").Game} game */
async function open(game) {
  return (await import("./server.js")).openServer(game);
}

/** @param {import("./game.js").Game} game */
async function serveReplay(game) {
  let mayPlay = false;
  guard(game, () => mayPlay);
  const openGuarded = async () => {
    const answer = await open(game);
    /** @type {typeof answer} */
    const guarded = (request, send) => {
      mayPlay = true;
      answer(request, send);
      mayPlay = false;
    };
    return guarded;
  };
  if (Symbol.for("libreplay.page") in globalThis) {
    return (await import("./serving/page.js")).serveInPage(openGuarded());
  }
  await (await import("./node/serve.js")).serveProcess(await openGuarded());
  mayPlay = true;
}

/**
 * After a forgotten `await`, the game's own loop would play it between the requests, and a replay
 * would be judged or blessed on that.
 * @param {any} game
 * @param {() => boolean} mayPlay
 */
function guard(game, mayPlay) {
  for (const name of ["start", "step", "load"]) {
    const play = game?.[name];
    if (typeof play !== "function") continue;
    // An instance gets no new field, since it may be its own state.
    let holder = game;
    while (holder && !Object.hasOwn(holder, name)) holder = Object.getPrototypeOf(holder);
    /** @this {unknown} @param {unknown[]} given */
    const checked = function (...given) {
      if (mayPlay() || (holder !== game && this !== game)) return play.apply(this, given);
      const error = new Error(
        `${name} was called while the game is served; write await serve(game)`,
      );
      // `replay` shows only the last lines of a process that has failed.
      throw Object.assign(error, { stack: error.stack?.split("\n", 3).join("\n") });
    };
    if (holder) Reflect.set(holder, name, checked);
  }
}
