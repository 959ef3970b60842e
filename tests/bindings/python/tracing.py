"""Asks a game for traces over the line protocol, as `replay blame` does."""

import json
import textwrap

from support import PROJECT, Case

START = {"op": "start", "seed": 7}
STEP = {"op": "step", "firstTick": 0, "steps": [[]]}
TAKE = {"op": "call", "name": "takeTrace", "arguments": {}}


def trace_call(*fields, **more):
    return {"op": "call", "name": "trace", "arguments": {"fields": fields, **more}}


class ScriptCase(Case):
    """A subclass gives the game's `interpreter` and `script`, and the source's `head` and `tail`."""

    head = tail = ""

    def setUp(self):
        super().setUp()
        self.env["LUA_PATH"] = f"{PROJECT}/libreplay/bindings/lua/?.lua;;"

    def write(self, source):
        self.source = self.head + textwrap.dedent(source) + self.tail
        (self.folder / self.script).write_text(self.source)


class TracingCase(ScriptCase):
    def ask(self, *requests):
        ran = self.run_here(self.interpreter, self.script,
                            input="".join(json.dumps(each) + "\n" for each in requests))
        return [json.loads(line) for line in ran.stdout.splitlines()]

    def trace(self, source, *fields, **more):
        """It also checks that tracing changes nothing, and gives the same in another process."""
        self.write(source)
        requests = START, trace_call(*fields, **more), STEP, TAKE
        answers = self.ask(*requests)
        self.assertEqual(answers[2], self.ask(START, STEP)[1])
        self.assertTrue(answers == self.ask(*requests))
        self.result = answers[3]["result"]
        return self.result

    def calls_that_run(self, source, *texts):
        """Watches the lines with those texts for a start and four steps, for two runs each."""
        self.write(source)
        lines = [line.strip() for line in self.source.splitlines()]
        file = str((self.folder / self.script).resolve())
        places = [{"file": file, "line": lines.index(text) + 1} for text in texts]
        watch = {"op": "call", "name": "watchLines", "arguments": {"places": places, "most": 2}}
        answers = self.ask(watch, START, {**STEP, "steps": [[]] * 4},
                           {**TAKE, "name": "takeLineRuns"})
        return answers[-1]["result"]["calls"]

    def text_at(self, frame):
        return self.source.splitlines()[self.result["frames"][frame]["line"] - 1].strip()

    def values(self, kind="line"):
        """Each value with the text of its line, in order."""
        return [(self.text_at(event["frame"]), value["name"],
                 *([value["before"]] if kind == "write" else []), value["after"])
                for event in self.result["events"] if event["kind"] == kind
                for value in event.get("values", [])]

    def functions_at(self, text):
        frame = next(event["frame"] for event in self.result["events"]
                     if self.text_at(event["frame"]) == text)
        names = []
        while frame is not None:
            self.assertEqual(self.result["frames"][frame]["file"], str(self.folder / self.script))
            names.append(self.result["frames"][frame]["function"])
            frame = self.result["frames"][frame].get("caller")
        return names
