// The package in a page under a strict policy and in a worker, in each browser.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

const installed = process.env.REPLAY_JS_PACKAGE;
const { verify } = await import(pathToFileURL(join(installed, "index.js")));
const { startBrowser } = await import(pathToFileURL(join(installed, "launcher/browser.js")));

function newGame() {
  let tick;
  const odd = () => [0 / 0, -(0 / 0), Math.sqrt(-tick), Infinity - Infinity, -0, 2 ** 53, tick / 3];
  const state = () => ({
    rows: Array.from({ length: 100 }, (_, id) => ({ id, x: odd()[id % 7], name: "Zoë" })),
    lists: [odd(), new Float32Array(odd()), new Float64Array(odd()), new Map([[1n, new Set()]])],
  });
  return { name: "odd", start: () => (tick = 1), step: () => void tick++, state };
}

async function inPage() {
  const failureOf = (promise) => promise.then(() => "", String);
  const lib = await import("/package/index.js");
  async function record(name, options) {
    const recorder = await lib.Recorder.open(name, newGame(), { onFailure() {}, ...options });
    for (let tick = 0; tick < 30; tick++) recorder.step();
    await recorder.finish();
    return { bytes: [...(await recorder.pack())], failure: recorder.failure?.message };
  }
  if (!globalThis.document) return record("worker.rply");

  const open = IDBFactory.prototype.open;
  IDBFactory.prototype.open = () => {
    throw new DOMException("no", "SecurityError");
  };
  const refused = await record("refused.rply");
  IDBFactory.prototype.open = open;

  const put = IDBObjectStore.prototype.put;
  IDBObjectStore.prototype.put = function () {
    this.transaction.abort();
    throw new DOMException("full", "QuotaExceededError");
  };
  const full = await record("full.rply");
  IDBObjectStore.prototype.put = put;

  const kept = await record("kept.rply");
  const taken = await failureOf(record("kept.rply"));
  await record("kept.rply", { overwrite: true });
  const stored = [...(await lib.storedRecording("kept.rply"))];
  const { verdict } = await lib.verify("kept.rply", newGame());
  const worker = new Worker("/page.js", { type: "module" });
  const inWorker = await new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));
  await lib.deleteStoredRecording("worker.rply");

  const openAs = (name, seed) => lib.Recorder.open(name, newGame(), { seed, onFailure() {} });
  const rivals = await Promise.all([openAs("same.rply", 0), openAs("same.rply", 1)]);
  for (const rival of rivals) await rival.finish();
  const winner = (await lib.Reader.open("same.rply")).header.seed;
  const rivalry = [rivals[winner].failure?.message ?? "", rivals[1 - winner].failure?.message];
  const overwrite = { overwrite: true, onFailure() {} };
  const older = await lib.Recorder.open("same.rply", newGame(), overwrite);
  const newer = await lib.Recorder.open("same.rply", newGame(), { ...overwrite, seed: 2 });
  await older.finish();
  rivalry.push((await lib.Reader.open("same.rply")).header.seed);
  await newer.close();
  await lib.deleteStoredRecording("same.rply");

  const live = await openAs("live.rply", 0);
  await lib.deleteStoredRecording("live.rply");
  for (let tick = 0; tick < 5; tick++) live.step();
  await live.close();
  const afterDelete = (await lib.verify("live.rply", newGame())).ticks;
  await lib.deleteStoredRecording("live.rply");
  return {
    refused,
    full,
    kept,
    taken,
    stored,
    verdict,
    inWorker,
    rivalry,
    afterDelete,
    list: await lib.storedRecordings(),
  };
}

const script = `${newGame}
(${inPage})().catch((error) => ({ error: error + error.stack })).then((result) =>
  self.document
    ? fetch("/result", { method: "POST", body: JSON.stringify(result) })
    : postMessage(result));`;

async function resultIn(browser) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  return new Promise((resolve, reject) => {
    server.on("request", (request, response) => {
      const send = (type, body) => {
        const policy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
        response
          .writeHead(200, { "content-type": type, "content-security-policy": policy })
          .end(body);
      };
      const [, file] = /^\/package\/([\w/]+\.\w+)$/.exec(request.url) ?? [];
      if (file) send("text/javascript", readFileSync(join(installed, file)));
      else if (request.url === "/page.js") send("text/javascript", script);
      else if (request.url === "/result") json(request).then(resolve, reject);
      else send("text/html", '<!doctype html><script type="module" src="/page.js"></script>');
    });
    startBrowser(browser, `http://game.localhost:${server.address().port}/`, reject);
  });
}

// The browsers end with this process.
after(() => setTimeout(process.exit, 100));

for (const browser of ["chromium", "firefox"]) {
  test(`${browser} stores recordings, plays on if it cannot, and hashes as Node does`, async () => {
    const result = await resultIn(browser);
    assert.equal(result.error ?? result.inWorker.error, undefined);
    const { refused, full, kept, inWorker } = result;
    for (const { bytes } of [refused, full, kept, inWorker]) {
      const { verdict, hashesChecked } = await verify(Uint8Array.from(bytes), newGame());
      assert.deepEqual([verdict, hashesChecked], ["ok", 30]);
    }
    assert.match(refused.failure, /storage does not take it \(SecurityError/);
    assert.match(full.failure, /storage does not take it \(QuotaExceededError/);
    assert.deepEqual([result.rivalry[0], result.rivalry[2]], ["", 2]);
    assert.match(result.rivalry[1], /another recorder has taken the name/);
    assert.equal(result.afterDelete, 5);
    assert.match(result.taken, /kept\.rply: cannot create it.*overwrite/);
    assert.deepEqual([kept.failure, result.verdict, result.stored], [undefined, "ok", kept.bytes]);
    assert.deepEqual(
      result.list.map(({ name, size, isFinished }) => [name, size, isFinished]),
      [["kept.rply", kept.bytes.length, true]],
    );
  });
}
