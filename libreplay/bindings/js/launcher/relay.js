// Passes the line protocol between standard input and output and a page in a browser.

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { relative } from "node:path";
import { json } from "node:stream/consumers";
import { forEachLine } from "../node/lines.js";
import { Stacks } from "../node/stacks.js";
import { watchMath } from "../serving/math_watch.js";
import { startBrowser } from "./browser.js";
import { mathSettings } from "./math_settings.js";
import { carryMessages, joinLauncher } from "./prelude.js";
import { Site } from "./site.js";

const NEVER_SERVES =
  "it has loaded, but does not serve a game; let it call `await serve(game)` before it waits " +
  "for anything, or name a module whose default export is the game";

/** One load of the game's page. */
class Visit {
  /** @type {import("node:http").ServerResponse | undefined} */
  events;
  isReady = false;
  /** @type {string[]} The requests that wait for it to be ready. */
  requests = [];
  /** @type {string[]} The paths that it asked for in vain. */
  missing = [];
  /** @type {string | undefined} The first file that it asked for which no browser can run. */
  unbuilt;

  /** @param {number} port */
  constructor(port) {
    // The host's name is the token. It also gives each visit a storage of its own.
    this.host = `${randomBytes(16).toString("hex")}.localhost:${port}`;
  }

  /** @param {object} event */
  send(event) {
    this.events?.write(`data: ${JSON.stringify(event)}\n\n`);
  }

  flush() {
    if (!this.isReady || !this.events) return;
    for (const request of this.requests.splice(0)) this.send({ request });
  }
}

class Relay {
  #hasGreeted = false;
  #site;
  #port;
  #visit;
  #stacks;
  #giveUp;

  /**
   * @param {Site} site
   * @param {Stacks} stacks
   * @param {number} port
   * @param {(why: string) => never} giveUp
   */
  constructor(site, stacks, port, giveUp) {
    this.#site = site;
    this.#port = port;
    this.#giveUp = giveUp;
    this.#visit = new Visit(port);
    this.#stacks = stacks;
  }

  get url() {
    return `http://${this.#visit.host}${this.#site.page}`;
  }

  /** @param {string} why */
  fail(why) {
    if (!this.#hasGreeted) this.#giveUp(why);
    console.error(why);
    process.exit(1);
  }

  /** @param {string} line */
  onRequest(line) {
    if (line !== '{"op":"renew"}') {
      this.#visit.requests.push(line);
      return this.#visit.flush();
    }
    const old = this.#visit;
    this.#visit = new Visit(this.#port);
    old.send({ next: this.url });
  }

  /**
   * @param {import("node:http").IncomingMessage} request
   * @param {import("node:http").ServerResponse} response
   */
  async onHttp(request, response) {
    const visit = this.#visit;
    if (request.headers.host !== visit.host) return void response.writeHead(403).end();
    const [path] = (request.url ?? "").split("?");
    if (path === "/@replay/messages") {
      const messages = /** @type {object[]} */ (await json(request));
      response.writeHead(204).end();
      if (visit === this.#visit) this.#onMessages(messages);
    } else if (path === "/@replay/events") {
      visit.events = response.writeHead(200, { "content-type": "text/event-stream" });
      response.on("close", () => {
        if (visit === this.#visit) this.fail("the page has crashed, or has left its address");
      });
      visit.flush();
    } else {
      const file = this.#fileAt(path);
      if (!file && path !== "/favicon.ico") visit.missing.push(path);
      if (/\.(m?ts|[jt]sx|vue|svelte)$/.test(path)) visit.unbuilt ??= path;
      response.writeHead(file ? 200 : 404, { "content-type": file?.type ?? "" }).end(file?.body);
    }
  }

  /** @param {string} path */
  #fileAt(path) {
    const type = "text/javascript";
    if (path === "/@replay/courier.js") return { type, body: `(${carryMessages})()` };
    if (path === "/@replay/prelude.js") {
      const math = mathSettings();
      const watch = math ? `(${watchMath})(${JSON.stringify(math)});` : "";
      return { type, body: `${watch}(${joinLauncher})()` };
    }
    const file = this.#site.read(path);
    if (!file || path !== this.#site.page) return file;
    const script = '<script src="/@replay/prelude.js"></script>';
    const body = `${file.body}`.replace(
      /^(?:\s*(?:<!--[^]*?-->\s*)*<!doctype[^>]*>)?/i,
      `$&${script}`,
    );
    return { type: file.type, body };
  }

  /** @param {Record<string, any>[]} messages */
  #onMessages(messages) {
    let lines = "";
    for (const { answer, log, failure, isReady } of messages) {
      if (log !== undefined) console.error("%s", log);
      if (failure !== undefined) this.fail(this.#whyNotServing(failure));
      if (isReady && !this.#visit.isReady) {
        this.#visit.isReady = true;
        if (this.#hasGreeted) lines += '{"renewed":true}\n';
        this.#visit.flush();
      }
      if (answer === undefined) continue;
      const line = this.#stacks.lineOf(answer);
      lines += `${this.#hasGreeted ? line : `{"renews":true,${line.slice(1)}`}\n`;
      this.#hasGreeted = true;
    }
    process.stdout.write(lines);
  }

  /** @param {{text: string, stack: string} | null} error */
  #whyNotServing(error) {
    const [frame] = this.#stacks.framesOf(error?.stack ?? "");
    const place = frame ? `${relative(".", frame.file)}:${frame.line}: ` : "";
    // The token is left out, since it would differ in every run.
    const why = error
      ? place + error.text.replaceAll(`http://${this.#visit.host}`, "")
      : NEVER_SERVES;
    const { missing, unbuilt } = this.#visit;
    if (unbuilt) return `${unbuilt} needs a build; name what that makes, such as dist/index.html`;
    if (missing.length > 0)
      return `${why}; the game's folder has no ${missing.slice(0, 3).join(", ")}`;
    const isImport = /module|specifier/.test(error?.text ?? "");
    const remedy = "; it has no network and no Node, so bundle the game if it needs a build";
    return isImport ? why + remedy : why;
  }
}

/**
 * Serves the game at `entry` until standard input ends.
 * @param {import("./browser.js").BrowserName} browser
 * @param {string} entry
 * @param {(why: string) => never} giveUp Is told why the game did not start.
 */
export async function relayToBrowser(browser, entry, giveUp) {
  const site = new Site(entry);
  const server = createServer({ keepAliveTimeout: 0, requestTimeout: 0 }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const stacks = await Stacks.create((url) =>
    URL.canParse(url) ? site.fileAt(new URL(url).pathname) : undefined,
  );
  const relay = new Relay(site, stacks, port, giveUp);
  server.on("request", (request, response) => {
    relay.onHttp(request, response).catch(() => response.destroy());
  });
  startBrowser(browser, relay.url, (why) => relay.fail(why));
  await forEachLine(process.stdin, (line) => relay.onRequest(line));
  process.exit(0);
}
