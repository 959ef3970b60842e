// Carries the protocol between this process and the `replay` program that has started it.

import { nodeModule } from "../platform.js";
import { instrument } from "../serving/instrument.js";
import { forEachLine } from "./lines.js";
import { Stacks } from "./stacks.js";

/**
 * Connects to that program, if it listens. What a wrapper such as npm prints then does no harm.
 * @returns {Promise<import("node:net").Socket | undefined>}
 */
async function connectToHost() {
  const { REPLAY_PORT: port = "", REPLAY_TOKEN: token } = process.env;
  if (!/^\d+$/.test(port) || Number(port) > 65535 || token === undefined) return undefined;
  /** @type {typeof import("node:net")} */
  const net = await nodeModule("net");
  return new Promise((resolve) => {
    const socket = net.connect({ host: "127.0.0.1", port: Number(port), noDelay: true }, () => {
      socket.write(`${JSON.stringify({ token })}\n`);
      resolve(socket);
    });
    socket.on("error", () => resolve(undefined));
  });
}

/** Takes standard output for good. Whatever else the process prints goes to standard error. */
async function claimOutput() {
  /** @type {typeof import("node:fs")} */
  const fs = await nodeModule("fs");
  process.stdout.write = process.stderr.write.bind(process.stderr);
  const pause = new Int32Array(new SharedArrayBuffer(4));
  // A stream might hold an answer back, and a crash or a hang would then get the wrong tick.
  return (/** @type {string} */ text) => {
    for (let rest = Buffer.from(text); rest.length > 0; ) {
      try {
        rest = rest.subarray(fs.writeSync(1, rest));
      } catch (/** @type {any} */ error) {
        if (error.code !== "EAGAIN") throw error;
        Atomics.wait(pause, 0, 0, 1);
      }
    }
  };
}

/** A bundle lacks the module that watches Math. */
async function preloadUrl() {
  const url = import.meta.url.replace(/node\/serve\.js$/, "launcher/preload.js");
  return url !== import.meta.url && (await nodeModule("fs")).existsSync(new URL(url))
    ? url
    : undefined;
}

/** @param {import("../server.js").Answer} answer */
export async function serveProcess(answer) {
  const socket = await connectToHost();
  const write = socket ? (/** @type {string} */ text) => socket.write(text) : await claimOutput();
  const stacks = await Stacks.create();
  const respond = instrument(answer, await preloadUrl());
  await forEachLine(socket ?? process.stdin, (request) =>
    respond(request, (each) => write(`${stacks.lineOf(each)}\n`)),
  );
}
