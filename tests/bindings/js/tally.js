// The JavaScript side of ../cases_test.py.

import { execFileSync } from "node:child_process";
import { openSync, readFileSync, writeFileSync } from "node:fs";

const { Recorder, referee, serve, verify } = await import(
  `${process.env.REPLAY_JS_PACKAGE}/index.js`
);

const traits = new Set(process.env.TRAITS.split(" "));
const boom = new Error("boom");
let recorder;

function throwIf(isDue) {
  if (isDue) throw boom;
}

class Tally {
  name = "tally";
  version = 3;
  tickRate = 30;
  content = traits.has("nocontent") ? "" : "mods";
  now = { total: 0 };
  reads = 0;

  constructor() {
    if (traits.has("noload")) this.load = undefined;
    if (traits.has("nochannels")) this.channels = undefined;
    if (traits.has("ownhash")) this.ownHash = () => this.now.total * 1000 + this.now.ticks;
  }

  start(seed, config) {
    throwIf(traits.has("startthrows"));
    this.now = { ticks: 0, time: 0, total: config.from ?? 0 };
  }

  step(commands, microseconds = 0) {
    const rejections = {};
    this.now.ticks++;
    this.now.time += microseconds;
    const slip = Number(this.nowHas("slips"));
    commands.forEach(({ command }, index) => {
      if (command < 0) rejections[index] = "only upwards";
      else this.now.total += command;
    });
    this.now.total += slip;
    throwIf(this.nowHas("throws"));
    if (this.nowHas("closes")) recorder.close();
    const markers = this.now.ticks === 21 ? ["twenty"] : [];
    return { rejections, markers, brokenInvariant: this.now.total > 1000 ? "too much" : "" };
  }

  nowHas(trait) {
    const isExcused = traits.has("ifwrong") && this.now.total === 21;
    return traits.has(trait) && this.now.ticks === 21 && !isExcused;
  }

  state() {
    this.reads++;
    return this.nowHas("spoils") ? new WeakMap() : this.now;
  }

  channels() {
    return { sum: this.nowHas("spoilspart") ? new WeakMap() : this.now.total };
  }

  load(state) {
    throwIf(traits.has("loadthrows"));
    this.now = { ...state, ...(traits.has("forgets") && { total: 0 }) };
  }

  createAi() {
    return () => [1];
  }
}

const game = new Tally();
const options = {};
const saves = {};

async function open(to) {
  recorder = await Recorder.open(to, game, { ...options, spareGame: new Tally(), onFailure() {} });
}

const changes = {
  set(path, value) {
    const [, group, name] = /^(?:(\w+)\.)?(.*)/.exec(path);
    if (group) (options[group] ??= {})[name] = JSON.parse(value);
    else options[name.replace(/_(.)/g, (_, letter) => letter.toUpperCase())] = JSON.parse(value);
  },
  open,
  stream(path) {
    const file = openSync(path, "w");
    return open((bytes) => writeFileSync(file, bytes));
  },
  save: (slot) => (saves[slot] = { ...game.now }),
  load: (slot) => game.load(saves[slot]),
  add: (source, command) => recorder.add(source, Number(command)),
  step: (microseconds) => recorder.step(microseconds && Number(microseconds)),
  mark: (name) => recorder.mark(name),
  attach: (name, data) => recorder.attach(name, data),
  rewind: (tick) => recorder.rewind(Number(tick)),
  confirm: (tick) => recorder.confirm(Number(tick)),
  desync: (tick) => recorder.reportDesync(Number(tick)),
  finish: () => recorder.finish(),
  close: () => recorder.close(),
  limit: (size) => execFileSync("prlimit", [`--pid=${process.pid}`, `--fsize=${size}:`]),
  serve: () => serve(game),
};

const questions = {
  verify: async (path) => (await verify(path, game)).verdict,
  left: () => recorder.ticksLeftOut,
  async referee(path, field) {
    const ruling = await referee(path, game, { ...options, values: [field], maxTicks: 40 });
    return `${ruling.verdict},${ruling.refused},${ruling.values[field] ?? ""}`;
  },
};

async function run(call, ...words) {
  if (call in questions) return questions[call](...words);
  await changes[call](...words);
  return recorder?.failure?.message ?? "";
}

for (const line of readFileSync("script", "utf8").trim().split("\n")) {
  const [outcome, text] = await run(...line.split(" ")).then(
    (answer) => ["ok", answer],
    (error) => [error === boom ? "threw" : "refused", error.message],
  );
  console.log(["RESULT", outcome, game.now.total, game.reads, text].join("\t"));
}
