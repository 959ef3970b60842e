// The package's types, as a game in TypeScript uses them. This is only compiled.

import { type Command, type Game, Reader, Recorder, referee, verify } from "libreplay";

type Move = { by: number };

class Counter implements Game<Move, { total: number }> {
  name = "counter";
  total = 0;
  start(seed: number) {
    this.total = seed;
  }
  step(commands: Command<Move>[]) {
    for (const { command } of commands) this.total += command.by;
  }
  state() {
    return { total: this.total };
  }
}

const recorder = await Recorder.open("counter.rply", new Counter(), { seed: 7, history: true });
recorder.add("p1", { by: 1 });
// @ts-expect-error: that is no Move.
recorder.add("p1", { bye: 1 });
// @ts-expect-error: there is no such option.
await Recorder.open("counter.rply", new Counter(), { histroy: true });

const file = new Blob([await recorder.pack()]);
export const ok: boolean = (await verify(file, new Counter())).ok;
export const ticks: number[] = [...(await Reader.open(file))].map((tick) => tick.number);
export const { values } = await referee(file, new Counter(), { seed: 7, values: ["total"] });
