import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { Reader, Recorder, serve, verify } from "libreplay";
import { dice, gameOf, newPath, record, replay } from "./support.js";

class Unit {
  x = 1.5;
  name = "Zoë 🦊";
}
class Tower {
  x = 1.5;
  name = "Zoë 🦊";
}
const classes = { Unit, Tower };
const many = (make) => Array.from({ length: 100 }, (_, index) => make(index));

async function lastKeyframe(state) {
  const bytes = await record(gameOf(() => state, { classes, load() {} }));
  return [...(await Reader.open(bytes, { classes }))].at(-1);
}

const hashOf = async (state) => Buffer.from((await lastKeyframe(state)).hashes[""]).toString("hex");

function randomValue(roll, depth) {
  const scalars = [
    0,
    -0,
    NaN,
    -Infinity,
    0.1,
    1e21,
    2 ** 53,
    2 ** 60,
    5e-324,
    -7,
    true,
    false,
    null,
  ];
  const texts = [
    "",
    "NaN",
    '"$Set',
    "\0\\",
    "é\u2028😀",
    "$Map",
    "$$Map",
    "__proto__",
    "7",
    "x",
    "y",
  ];
  const list = (most) => Array.from({ length: roll(most) }, () => randomValue(roll, depth - 1));
  const makers = [
    () => scalars[roll(scalars.length)],
    () => texts[roll(texts.length)],
    () => -(3n ** BigInt(roll(60))),
    () => new Date(roll(1e6)),
    () => new Float32Array([0.1, NaN, -0, roll(9)]),
    () => new BigUint64Array([2n ** 64n - 1n, 1n]),
    () => new Int16Array([1, -2, 3]).subarray(roll(4)),
    () => new Uint8Array([roll(256)]).buffer,
    () => Object.assign(new Unit(), { x: scalars[roll(scalars.length)] }),
    () => many((id) => ({ id, x: scalars[roll(roll(2) ? 9 : 1)], on: id > 3 })).slice(roll(100)),
    () => list(12),
    () => new Set(list(4)),
    () => new Map(list(4).map((key) => [key, randomValue(roll, depth - 1)])),
    () =>
      Object.fromEntries(
        list(5).map((each) => [texts[roll(texts.length)], roll(9) ? each : undefined]),
      ),
  ];
  return makers[roll(depth > 0 ? makers.length : 10)]();
}

test("a random state comes back exactly, and the program reads it", async () => {
  for (let seed = 1; seed <= 30; seed++) {
    const roll = dice(seed);
    const state = { b: randomValue(roll, 3), a: [randomValue(roll, 3), randomValue(roll, 2)] };
    const { keyframe } = await lastKeyframe(state);
    assert.deepEqual(keyframe.state, state);
    assert.deepEqual(Object.keys(keyframe.state), ["b", "a"]);
    assert.equal(await hashOf(keyframe.state), await hashOf(state));
  }
  const path = newPath();
  const state = { scores: new Map([["p1", 2]]), units: many((id) => ({ id })) };
  writeFileSync(path, await record(gameOf(() => state)));
  const printed = replay("state", path, "--stored").state;
  assert.deepEqual(printed, { scores: { $Map: [{ id: "p1", value: 2 }] }, units: state.units });
});

test("a hash does not depend on what was packed before", async () => {
  const stateAt = (tick) => randomValue(dice(tick + 1), 3);
  const bytes = await record(gameOf(stateAt, { classes }), 60, {
    hashBits: 64,
    keyframeInterval: 1,
  });
  for (const { number, hashes } of await Reader.open(bytes)) {
    assert.equal(Buffer.from(hashes[""]).toString("hex"), await hashOf(stateAt(number + 1)));
  }
});

test("states that differ hash differently", async () => {
  const states = [
    ...[0, -0, NaN, 0n, "0", false, null, undefined, [], {}, new Set(), new Map()].map((x) => ({
      x,
    })),
    ...[{ y: 0 }, {}, new Unit(), new Tower(), { ...new Unit() }, new Set([1, 2]), new Set([2, 1])],
    ...[new Int8Array(4), new Uint8Array(4), new Int32Array(1), new ArrayBuffer(4), [0, 0, 0, 0]],
    many(() => ({ wood: 1 })),
    many(() => ({ stone: 1 })),
    many((index) => (index < 99 ? { wood: 1 } : { wood: 1, stone: 0 })),
    many((index) => (index < 99 ? { wood: 1 } : { wood: true })),
    many(() => new Unit()),
    many((index) => (index < 99 ? new Unit() : new Tower())),
  ];
  assert.equal(new Set(await Promise.all(states.map(hashOf))).size, states.length);
});

test("the order of keys, the bits of a NaN and the context do not change a hash", async () => {
  const withNaN = (bits) => {
    const doubles = new Float64Array(new BigUint64Array([bits]).buffer);
    const floats = new Float32Array(new Uint32Array([Number(bits >> 32n)]).buffer);
    return { doubles, floats, list: [doubles[0]], rows: many(() => ({ x: doubles[0] })) };
  };
  assert.equal(
    await hashOf(withNaN(0xfff8_0001_0000_0001n)),
    await hashOf(withNaN(0x7ff8n << 48n)),
  );
  assert.equal(
    await hashOf(many((x) => (x % 3 ? { x, y: 2 } : { y: 2, x }))),
    await hashOf(many((x) => ({ x, y: 2 }))),
  );
  const source = "({ a: new Map([[1, [new Int8Array(2), new Date(5), { b: new Set() }]]]) })";
  assert.equal(await hashOf(runInNewContext(source)), await hashOf(runInNewContext(source)));
});

test("a value that cannot be stored is named with its path", async () => {
  class Purse {
    #gold = 0;
    earn() {
      return ++this.#gold;
    }
  }
  class Dealer {
    #roll = dice(1);
    deal() {
      return this.#roll(6);
    }
  }
  const __privateGet = (object, field) => field.get(object);
  const _gold = new WeakMap();
  class CompiledPurse {
    get gold() {
      return __privateGet(this, _gold);
    }
  }
  const loop = { next: {} };
  loop.next.back = loop;
  const cases = [
    [() => {}, " is a function"],
    [Symbol(), " is a symbol"],
    [new WeakMap(), " is of the type WeakMap"],
    [/a/, " is of the type RegExp"],
    [[1, undefined], "[1] is undefined"],
    [new Array(3), "[0] is undefined"],
    [new Map([["a b", { f() {} }]]), '["a b"].f is a function'],
    [new (class extends Purse {})(), " has the private field #gold"],
    [new Dealer(), " has the private field #roll"],
    [new CompiledPurse(), " has the private field _gold"],
    [Object.assign(new Uint8Array(2), { turn: 2 }), " has the property turn"],
    [new DataView(new ArrayBuffer(1)), " is of the type DataView"],
    [[new Unit(), new Tower()], "[1] is of the class Tower, which has the same fields as Unit"],
    [[Object.create({ hp: 1 }), Object.create({ hp: 2 })], "[1] is of the class {hp: 2}"],
    [{ [Symbol("id")]: 1 }, " has the key Symbol(id)"],
    [Object.defineProperty({}, "hp", { value: 1 }), " has the property hp, which is not"],
    [Object.assign([1], { turn: 2 }), " has the property turn"],
    [Object.assign(new Set(), { turn: 2 }), " has the property turn"],
    ["\ud83d", " holds half of a surrogate pair"],
    [loop, ".next.back refers back"],
  ];
  for (const [bad, cause] of cases) {
    const stateAt = (tick) => ({
      units: many((id) => ({ id, ai: tick > 0 && id === 0 ? bad : 0 })),
    });
    const isNamed = (error) => error.message.includes(`state.units[0].ai${cause}`);
    await assert.rejects(record(gameOf(stateAt), 20), isNamed, cause);
    await assert.rejects(record(gameOf(() => stateAt(1))), isNamed, cause);
  }
  const purses = gameOf(() => [new Purse()], { standIn: () => "a purse" });
  assert.equal((await verify(await record(purses), purses)).verdict, "ok");
});

test("a class may have static private fields and private methods", async () => {
  class Ship {
    static #count = 0;
    id = this.#nextId();
    #nextId() {
      return ++Ship.#count;
    }
  }
  const ships = [new Ship()];
  const game = gameOf(() => ships);
  assert.equal((await verify(await record(game), game)).verdict, "ok");
});

test("a hidden part of a large state is found at the start, and later by a check", async () => {
  const makers = [
    () => ({ [Symbol("hp")]: 1 }),
    () => Object.assign(new Array(100).fill(0), { head: 1 }),
    () => Object.assign(new Float32Array(5000), { width: 50 }),
  ];
  for (const make of makers) {
    const stateAt = (tick) => [...many(() => many((id) => ({ id }))), tick > 2 ? make() : {}];
    await assert.rejects(record(gameOf(() => stateAt(3))), /state\[100\] has the/);
    const { ok, cause } = await verify(await record(gameOf(stateAt), 5), gameOf(stateAt));
    assert.equal(ok, false);
    assert.match(cause, /state\[100\] has the/);
  }
});

test("channels do not keep a recorder from looking at each object in turn", async () => {
  const stateAt = (tick) => many((id) => (tick > 0 && id === 90 ? { id, [Symbol()]: 1 } : { id }));
  const game = gameOf(stateAt, { channels: () => ({ small: {} }) });
  await assert.rejects(record(game, 20), /state\[90\] has the key/);
});

test("a command reaches the game as the replay will give it, or is refused", async () => {
  const given = [];
  const game = gameOf(() => 0, { classes, step: (commands) => void given.push(...commands) });
  const recorder = await Recorder.open(newPath(), game);
  const command = { z: -0, a: [NaN, 2n ** 70n], unit: new Unit(), keys: new Set(["w"]) };
  assert.throws(() => recorder.add("p1", { go() {} }), /command\.go is a function/);
  assert.throws(() => recorder.add("p\0", 1), /zero character/);
  recorder.add("p1", command);
  recorder.step();
  await recorder.finish();
  assert.deepEqual(given, [{ source: "p1", command }]);
  assert.notEqual(given[0].command, command);
});

test("a stranger's command that only looks like a typed array stays an object", async () => {
  const given = [];
  const game = gameOf(() => 0, { step: (commands) => void given.push(commands[0].command) });
  const command = { $Float64Array: { length: 1e9 } };
  const step = { op: "step", firstTick: 0, steps: [[{ source: "p1", command }]] };
  await serve(game, { lines: ['{"op":"start","seed":0}', JSON.stringify(step)], send() {} });
  assert.deepEqual(given, [command]);
});

test("any number is printed as the native program does it", async () => {
  const roll = dice(5);
  const { buffer } = Uint8Array.from({ length: 16000 }, () => roll(256));
  const decimals = many((power) => many((digits) => digits * 10 ** (power - 50))).flat();
  const floats = Float32Array.of(...new Float32Array(buffer), ...decimals, 7.038531e-26);
  const state = { doubles: [...new Float64Array(buffer), ...decimals], floats };
  const { keyframe } = await lastKeyframe(state);
  assert.deepEqual(
    [keyframe.state.doubles, [...keyframe.state.floats]],
    [state.doubles, [...floats]],
  );
  const path = newPath();
  writeFileSync(path, await record(gameOf(() => state, { load() {} })));
  const printed = execFileSync(process.env.REPLAY_PROGRAM, ["state", path, "--stored", "--json"]);
  const unquoted = `${printed}`.replace(/"(NaN|-?Infinity)"/g, "$1");
  assert.ok(unquoted.includes(new TextDecoder().decode(keyframe.save)));
});
