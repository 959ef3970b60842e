import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { Reader, Recorder, ReplayError, serve, verify } from "libreplay";
import { dice, gameOf, newPath, record, replay } from "./support.js";

function herd(count = 3, slipsAt = -1) {
  return {
    name: "herd",
    start(seed) {
      this.now = { tick: 0, cows: Array.from({ length: count }, (_, id) => ({ id, x: seed / 3 })) };
    },
    step(commands) {
      for (const cow of this.now.cows) cow.x += commands.length + cow.id / 7;
      if (this.now.tick++ === slipsAt) this.now.cows[1].x = -1;
      return { rejections: commands.length > 1 ? { 1: "one at a time" } : {} };
    },
    state() {
      return this.now;
    },
    load(state) {
      this.now = state;
    },
  };
}

function play(recorder, ticks) {
  for (let tick = 0; tick < ticks; tick++) {
    recorder.add("p1", { moo: tick });
    recorder.add("p2", "moo");
    recorder.step();
  }
}

test("history names the tick and the field by default, also in a large state", async () => {
  const bytes = await record(herd(3000), 12, { seed: 7, keyframeInterval: 4 });
  assert.equal((await verify(new Blob([bytes]), herd(3000))).ok, true);
  const { failingTick, fieldsTick, fields } = await verify(bytes, herd(3000, 5));
  assert.deepEqual([failingTick, fieldsTick], [5, 5]);
  assert.deepEqual(
    fields.map(({ path, actual }) => [path, actual]),
    [["cows[id=1].x", -1]],
  );
});

test("pack gives what finish would, at any moment, and changes nothing", async () => {
  for (const options of [{}, { store: false }, { keepLastTicks: 8 }, { hashInterval: 7 }]) {
    const files = [];
    for (const packs of [false, true]) {
      const recorder = await Recorder.open(newPath(), herd(), options);
      play(recorder, 30);
      recorder.mark("bug");
      if (packs) {
        const bytes = await recorder.pack();
        assert.equal((await verify(bytes, herd())).verdict, "ok");
        const last = [...(await Reader.open(bytes))].at(-1);
        assert.deepEqual([last.number, last.markers[0].name], [29, "bug"]);
      }
      recorder.add("p1", "early");
      if (packs) {
        const bytes = await recorder.pack();
        const { verdict } = await verify(bytes, herd());
        assert.equal(verdict, options.hashInterval ? "unchecked" : "ok");
        assert.equal([...(await Reader.open(bytes))].at(-1).number, 29);
      }
      play(recorder, 10);
      const before = packs && (await recorder.pack());
      await recorder.finish();
      files.push(await recorder.pack());
      if (packs) assert.deepEqual(before, files[1]);
    }
    assert.deepEqual(files[0], files[1]);
  }
});

test("reportDesync warns if the file then lacks that tick's state", async () => {
  for (const recentStateTicks of [0, 10]) {
    const warnings = [];
    const onFailure = (failure) => warnings.push(failure.message);
    const options = { history: false, recentStateTicks, onFailure };
    const recorder = await Recorder.open(newPath(), herd(), options);
    play(recorder, 6);
    recorder.reportDesync(4);
    if (recentStateTicks === 0) assert.match(recorder.failure.message, /state is not stored/);
    assert.deepEqual(warnings, recentStateTicks === 0 ? [recorder.failure.message] : []);
    await recorder.finish();
  }
});

test("pack never gives another recorder's file", async () => {
  const path = newPath();
  const open = () => Recorder.open(path, herd(), { overwrite: true, onFailure() {} });
  const finished = await open();
  await finished.finish();
  const [replaced, last] = [await open(), await open()];
  await last.finish();
  await replaced.finish();
  for (const other of [finished, replaced]) await assert.rejects(other.pack(), /or replaced/);
  assert.deepEqual(await last.pack(), new Uint8Array(readFileSync(path)));
});

test("a recorder that ends leaves alone the one that has taken its name", async () => {
  for (const endsFirst of [false, true]) {
    const path = newPath();
    const old = await Recorder.open(path, herd(), { onFailure() {} });
    play(old, 3);
    const opening = Recorder.open(path, herd(), { overwrite: true });
    if (!endsFirst) await opening;
    await old.finish();
    const recorder = await opening;
    play(recorder, 5);
    await recorder.finish();
    const { verdict, ticks } = await verify(path, herd());
    assert.deepEqual([verdict, ticks, recorder.failure], ["ok", 5, undefined]);
  }
});

test("a reader gives the header, the ticks and the keyframes", async () => {
  const path = newPath();
  const game = gameOf((tick) => ({ tick }), { load() {}, tickRate: [1000, 33] });
  const start = { seed: 2n ** 64n - 1n, config: { map: "hill" }, metadata: { by: "Zoë" } };
  const recorder = await Recorder.open(path, game, { ...start, keyframeInterval: 10 });
  play(recorder, 25);
  recorder.attach("shot", new Uint16Array([1]));
  await recorder.finish();
  assert.deepEqual(readdirSync(dirname(path)), ["game.rply"]);

  const reader = await Reader.open(path);
  const { seed, config, metadata, tickRate } = reader.header;
  assert.deepEqual(
    [seed, config, metadata.by, tickRate],
    [start.seed, start.config, "Zoë", [1000, 33]],
  );
  assert.deepEqual([reader.tickCount(), reader.seek(22).state], [25, { tick: 20 }]);
  const ticks = [...reader];
  assert.deepEqual(ticks[0].commands[0], { source: "p1", command: { moo: 20 } });
  assert.deepEqual(ticks.at(-1).attachments, { shot: new Uint8Array([1, 0]) });
  assert.deepEqual([reader.isComplete(), reader.crash()], [true, undefined]);
  reader.close();
  assert.throws(() => reader.tickCount(), /closed/);
});

test("a killed process leaves the tick that it was in, and a crash its cause", async () => {
  const ends = {
    kill: 'process.kill(process.pid, "SIGKILL")',
    step: 'throw new RangeError("no gold")',
    later: 'setTimeout(() => { throw new RangeError("no gold"); })',
  };
  for (const [name, end] of Object.entries(ends)) {
    const path = newPath();
    writeFileSync(
      `${dirname(path)}/game.js`,
      `import { Recorder } from "libreplay";
      let n = 0;
      const game = { name: "values", start() {}, state: () => n, step() { ++n < 5 || end(); } };
      const end = () => { ${end}; };
      const recorder = await Recorder.open(process.argv[2], game);
      while (n < 5) recorder.add("p1", n), recorder.step();`,
    );
    assert.notEqual(spawnSync(process.execPath, [`${dirname(path)}/game.js`, path]).status, 0);
    const reader = await Reader.open(path);
    assert.equal([...reader].at(-1).commands[0].command, 4);
    const { crash, survivedCrash } = replay("inspect", path);
    assert.deepEqual([reader.crash(), survivedCrash], [crash, undefined]);
    if (name === "kill") continue;
    const [{ file, line }] = crash.stack;
    assert.deepEqual(
      [crash.type, crash.message, crash.tick, line],
      ["RangeError", "no gold", 4, 4],
    );
    assert.match(file, /^[^/].*game\.js$|^game\.js$/);
  }
});

test("whatever a game throws reaches its caller, and the package stays usable", async () => {
  const recurse = () => recurse() + 1;
  const faults = [
    () => recurse(),
    () => Promise.resolve(),
    ...[undefined, Object.create(null), "a\0b"].map((value) => () => {
      throw value;
    }),
  ];
  for (const step of faults) {
    const game = gameOf(() => 1, { step });
    const recorder = await Recorder.open(newPath(), game, { onFailure() {} });
    assert.throws(
      () => recorder.step(),
      (error) => !(error instanceof ReplayError),
    );
    await recorder.finish();
    assert.equal((await verify(await recorder.pack(), game)).verdict, "crashed");
  }
  assert.equal((await verify(await record(herd()), herd())).verdict, "ok");
});

test("a file that is missing, damaged or too large gives a clear error", async () => {
  const path = newPath();
  await assert.rejects(Reader.open(path), /game\.rply: cannot open it: .*check the path/);
  await assert.rejects(Recorder.open(`${path}/a.rply`, herd()), /check the path/);
  const bytes = await record(herd(), 40);
  const roll = dice(1);
  for (let round = 0; round < 40; round++) {
    const damaged = bytes.slice();
    damaged[roll(bytes.length)] ^= 1 << roll(8);
    assert.match((await verify(damaged, herd())).verdict, /corrupt|incomplete/);
  }
  writeFileSync(path, bytes);
  truncateSync(path, 2 ** 32 + bytes.length);
  await assert.rejects(verify(path, herd()), /game\.rply: it is too large for .* 32 bits/);
  await assert.rejects(Reader.open(path), /too large/);
  truncateSync(path, bytes.length);
  assert.equal((await verify(path, herd())).verdict, "ok");
});

test("it reads the native program's files", async () => {
  const path = newPath();
  replay("record", "-o", path, "--seed", "7", "--ticks", "300", "--ai", "2");
  const commands = [...(await Reader.open(readFileSync(path)))].flatMap((tick) => tick.commands);
  assert.equal(commands.length, replay("inspect", path).commands);
  assert.equal(typeof commands[0].command, "object");
});

test("overwriting a private file keeps it private", async () => {
  const path = newPath();
  writeFileSync(path, "old", { mode: 0o600 });
  await (await Recorder.open(path, herd(), { overwrite: true })).finish();
  assert.equal(statSync(path).mode & 0o777, 0o600);
});

test("it serves over a caller's transport", async () => {
  const requests = [
    { op: "start", seed: 3 },
    { op: "step", firstTick: 0, steps: [[], []] },
    { op: "call", name: "double", arguments: 21 },
  ];
  const answers = [];
  const game = { ...herd(), call: (name, number) => (name === "double" ? 2 * number : undefined) };
  const lines = requests.map((each) => JSON.stringify(each));
  await serve(game, { lines, send: (line) => answers.push(JSON.parse(line)) });
  assert.deepEqual([answers[2].tick, game.now.tick, answers[3].result], [1, 2, 42]);
});

test("what a served game prints does not reach the protocol, on either route", async () => {
  const path = newPath();
  const script = `${dirname(path)}/game.js`;
  writeFileSync(path, await record(herd(), 20));
  writeFileSync(
    script,
    `import { serve } from "libreplay";
    const game = (${herd})();
    function step(commands) { console.log("{}"); return game.step.call(this, commands); }
    await serve({ ...game, step });`,
  );
  for (const prefix of ["", "env REPLAY_PORT= "]) {
    assert.equal(replay("verify", path, "--model", `exec:${prefix}node ${script}`).verdict, "ok");
  }
});

test("the limit on work can be set", async () => {
  const bytes = await record(herd(), 4000);
  assert.match((await verify(bytes, herd(), { maxExpansion: 1 })).cause, /max_expansion/);
  assert.equal((await verify(bytes, herd(), { maxExpansion: Infinity })).verdict, "ok");
  const reader = await Reader.open(bytes, { maxExpansion: 1 });
  assert.throws(() => [...reader], /max_expansion/);
});
