"""The Python side of ../cases_test.py."""

import json
import os
import pickle
import warnings

import libreplay

TRAITS = os.environ["TRAITS"].split()
BOOM = LookupError("boom")


def throw_if(is_due):
    if is_due:
        raise BOOM


class Tally:
    name, version, tick_rate = "tally", 3, 30
    content = "" if "nocontent" in TRAITS else "mods"
    now, reads = {"total": 0}, 0

    def start(self, seed, config):
        throw_if("startthrows" in TRAITS)
        self.now = {"ticks": 0, "time": 0, "total": config.get("from", 0)}

    def step(self, commands, microseconds=0):
        self.now["ticks"] += 1
        self.now["time"] += microseconds
        self.now["total"] += sum(max(each.command, 0) for each in commands) + self.now_has("slips")
        throw_if(self.now_has("throws"))
        if self.now_has("closes"):
            recorder._close()
        return libreplay.Outcome(
            {index: "only upwards" for index, each in enumerate(commands) if each.command < 0},
            ["twenty"] * (self.now["ticks"] == 21), "too much" * (self.now["total"] > 1000))

    def now_has(self, trait):
        is_excused = "ifwrong" in TRAITS and self.now["total"] == 21
        return trait in TRAITS and self.now["ticks"] == 21 and not is_excused

    def state(self):
        self.reads += 1
        return {1j} if self.now_has("spoils") else self.now

    def create_ai(self, source, style, seed):
        return lambda tick: [1]

    if "nochannels" not in TRAITS:
        def channels(self):
            return {"sum": {1j} if self.now_has("spoilspart") else self.now["total"]}

    if "noload" not in TRAITS:
        def load(self, state):
            throw_if("loadthrows" in TRAITS)
            self.now = state | ({"total": 0} if "forgets" in TRAITS else {})

    if "ownhash" in TRAITS:
        def own_hash(self):
            return self.now["total"] * 1000 + self.now["ticks"]


def run(call, first=None, second=None):
    global recorder
    if call == "set":
        group, name = first.split(".", 1) if "." in first else ("", first)
        value = json.loads(second)
        into = options.setdefault(group, {}) if group else options
        into[name] = value.encode() if group == "attachments" else value
    elif call in ("open", "stream"):
        recorder = libreplay.Recorder(first if call == "open" else open(first, "wb", 0).write, game,
                                      **options)
    elif call == "verify":
        return libreplay.verify(first, game).verdict
    elif call == "referee":
        ruling = libreplay.referee(first, game, values=[second], max_ticks=40, **options)
        return f"{ruling.verdict},{ruling.refused},{ruling.values.get(second, '')}"
    elif call == "save":
        saves[first] = pickle.dumps(game.now)
    elif call == "load":
        game.load(pickle.loads(saves[first]))
    elif call == "left":
        return recorder.ticks_left_out
    else:
        {"add": lambda: recorder.add(first, int(second)),
         "step": lambda: recorder.step(microseconds=first and int(first)),
         "mark": lambda: recorder.mark(first),
         "attach": lambda: recorder.attach(first, second.encode()),
         "rewind": lambda: recorder.rewind(int(first)),
         "confirm": lambda: recorder.confirm(int(first)),
         "desync": lambda: recorder.report_desync(int(first)),
         "finish": lambda: recorder.finish(),
         "close": lambda: recorder._close(),
         "limit": lambda: os.system(f"prlimit --pid $PPID --fsize={first}:"),
         "serve": lambda: libreplay.serve(game)}[call]()
    return recorder and recorder.failure or ""


warnings.simplefilter("ignore")
game, options, saves, recorder = Tally(), {}, {}, None
with open("script", encoding="utf-8") as script:
    lines = script.readlines()
for line in lines:
    try:
        outcome, text = "ok", run(*line.split())
    except Exception as error:
        outcome, text = "threw" if error is BOOM else "refused", error
    print("RESULT", outcome, game.now["total"], game.reads, text, sep="\t")
