"""A counter that misbehaves in tick 700 in the way that its argument names.

With --draw=HOW it draws its total: "well", or from tick 700 on in one of the ways in draw_badly().
With --draw-from=TICK that begins at another tick, and -1 includes the start.
"""

import json
import os
import signal
import subprocess
import sys
import time

fault = sys.argv[1]
options = dict(word[2:].split("=") for word in sys.argv[2:] if "=" in word)


def answer(message):
    print(json.dumps(message), flush=True)


def misbehave(tick):
    print("last words", file=sys.stderr, flush=True)
    if fault == "exits":
        os._exit(3)
    elif fault == "segfaults":
        os.kill(os.getpid(), signal.SIGSEGV)
    elif fault == "raises":
        raise ValueError("no such unit")
    elif fault == "hangs":
        open("hanging", "w").close()
        time.sleep(600)
    elif fault == "repeats":
        answer({"tick": tick - 1, "hash": "00"})
    elif fault == "misspells":
        answer({"tick": tick, "hash": "xyz"})
    elif fault == "overrejects":
        answer({"tick": tick, "hash": "00", "rejections": [{"command": 9, "reason": ""}]})
    elif fault == "complains":
        answer({"error": "out of units"})
        for _ in sys.stdin:
            answer({})
    elif fault == "chatters":
        sys.stderr.write("noise\n" * 100_000)


def draw_badly(how):
    global total
    if how == "meddle":
        total += 1
        answer({"picture": {"width": 10, "height": 10}})
    elif how == "error":
        answer({"error": "out of ink"})
    elif how == "nonsense":
        answer({"picture": {"width": 10, "height": 10, "shapes": [{"shape": "blob"}]}})
    elif how == "nan":
        answer({"picture": {"width": float("nan"), "height": 10}})
    elif how == "misnamed":
        answer({"drawing": {"width": 10, "height": 10}})
    elif how == "exit":
        os._exit(3)
    elif how == "hang":
        time.sleep(600)


def draw(tick, total):
    if options["draw"] != "well" and tick >= int(options.get("draw-from", 700)):
        draw_badly(options["draw"])
        return
    text = {"shape": "text", "width": 10, "height": 4, "label": f"total {total}"}
    answer({"picture": {"width": 10, "height": 4, "shapes": [text]}})


if "--helper" in sys.argv:
    helper = subprocess.Popen(["sleep", "600"])
    with open("pids", "a") as pids:
        print(os.getpid(), helper.pid, file=pids)

print("Some Engine 4.2")
total, tick = 0, -1
for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "hello":
        answer({"protocol": 2 if fault == "newer" else 1, "name": "faulty"})
    elif request["op"] == "start" and request["config"] != {}:
        answer({"error": "it has no settings"})
    elif request["op"] == "start":
        total, tick = int(request["seed"]), -1
        answer({"hash": "%x" % total})
        if fault == "leaves":
            break
    elif request["op"] == "step":
        for tick, commands in enumerate(request["steps"], request["firstTick"]):
            if tick == 700:
                misbehave(tick)
            total += 1 + len(commands) + (fault == "slips" and tick == 700)
            if "microseconds" in request:
                total += request["microseconds"][tick - request["firstTick"]] or 0
            answer({"tick": tick, "hash": "%x" % total})
    elif request["op"] == "draw" and "draw" in options:
        draw(tick, total)
    else:
        answer({})
