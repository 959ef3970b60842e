// Plays the example's page in a real browser, as a person would.

import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { processesWith, waitUntil } from "./support.js";

const launcher = pathToFileURL(join(process.env.REPLAY_JS_PACKAGE, "launcher/"));
const { startBrowserIn } = await import(new URL("browser.js", launcher));
const { Site } = await import(new URL("site.js", launcher));

async function playInPage() {
  const post = (name, body) => fetch(`/report/${name}`, { method: "POST", body });
  globalThis.onerror = (message) => post("error", message);
  const { default: game } = await import("/game.js");
  const step = game.step;
  let ticks = 0;
  game.step = (commands) => {
    step(commands);
    const click = new MouseEvent("click", { clientX: 200 + ticks });
    if (++ticks % 50 === 0) setTimeout(() => document.querySelector("canvas").dispatchEvent(click));
    if (ticks % 10 === 0) post("ticks", ticks);
    if (ticks === 180) setTimeout(() => document.querySelector("button").click());
  };
  HTMLAnchorElement.prototype.click = async function () {
    post("saved", await (await fetch(this.href)).blob());
  };
}

async function recoverInPage() {
  const { storedRecording, storedRecordings } = await import("/node_modules/libreplay/index.js");
  const [{ name }] = await storedRecordings();
  fetch("/report/stored", { method: "POST", body: await storedRecording(name) });
}

/** A browser with one profile, and the server of a game's folder. */
export class Player {
  #reports = new Map();
  #profile = fs.mkdtempSync(join(tmpdir(), "player-"));
  #server;
  #name;

  constructor(name, folder) {
    this.#name = name;
    const site = new Site(join(folder, "index.html"));
    const script = (run) => `<script type="module">await (${run})()</script>`;
    this.#server = createServer(async (request, response) => {
      const [, report] = request.url.split("/report/");
      if (report)
        this.#reports.set(report, await buffer(request).catch(() => this.#reports.get(report)));
      let file = site.read(request.url);
      if (request.url === "/index.html") file.body += script(playInPage);
      if (request.url === "/recover") file = { type: "text/html", body: script(recoverInPage) };
      response.writeHead(200, { "content-type": file?.type ?? "text/plain" }).end(file?.body);
    }).listen(0, "127.0.0.1");
  }

  /** Plays for three seconds, and gives the file that the button saves. The game goes on. */
  async play() {
    await this.#open("/index.html");
    return this.#report("saved");
  }

  /** Kills all of the browser in mid-game. Gives the ticks that were played, and what is stored. */
  async killAndRecover() {
    await waitUntil(() => Number(this.#reports.get("ticks")) >= 300);
    await this.#kill();
    await this.#open("/recover");
    return { stored: await this.#report("stored"), played: Number(this.#reports.get("ticks")) };
  }

  async close() {
    await this.#kill();
    this.#server.close().closeAllConnections();
    fs.rmSync(this.#profile, { recursive: true, force: true, maxRetries: 5 });
  }

  async #open(path) {
    if (!this.#server.listening) await once(this.#server, "listening");
    const url = `http://game.localhost:${this.#server.address().port}${path}`;
    startBrowserIn(this.#name, this.#profile, url).stderr.resume();
  }

  async #report(name) {
    await waitUntil(() => this.#reports.has(name) || this.#reports.has("error"));
    if (this.#reports.has("error")) throw new Error(`${this.#reports.get("error")}`);
    return this.#reports.get(name);
  }

  // Only the processes that were started here know the profile's random name.
  #kill() {
    return waitUntil(() => {
      const ids = processesWith(this.#profile);
      for (const id of ids) {
        try {
          process.kill(Number(id), "SIGKILL");
        } catch {
          // It has ended with its parent.
        }
      }
      return ids.length === 0;
    });
  }
}
