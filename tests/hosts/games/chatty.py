"""A counter with a view and no save. It prints something before its answers to one request, or all."""

import json
import sys
import time

when, what, *faults = sys.argv[1:]


def chatter(op, tick):
    lookalike = {"hash": "ff", "tick": tick} if op == "step" else {"hash": "ff"}
    lookalike = {op: "menu"} if op in ("save", "view") else lookalike
    if what == "error":
        print('{"error": "no audio device"}', flush=True)
    elif what == "empty":
        print({}, flush=True)
    elif what == "slow-empties" and op == "view":
        for _ in range(3):
            print({}, flush=True)
            time.sleep(0.02)
    elif what == "entry":
        print(json.dumps({"level": "debug", **lookalike}), flush=True)
    elif what == "labelled" and op != "save":
        print("debug:", json.dumps(lookalike), flush=True)


def answer(op, **members):
    if when in (op, "always") and op != "ping":
        chatter(op, members.get("tick", count))
    if members and "extends" in faults:
        members["build"] = 7
    print(json.dumps(members), flush=True)


count = 0
for request in map(json.loads, sys.stdin):
    op = request["op"]
    if op == "hello":
        answer(op, protocol=1, name="chatty")
    elif op == "start":
        count = 0
        answer(op, **({"error": "no such map"} if "refuses" in faults else {"hash": "00"}))
    elif op == "step":
        for tick, _ in enumerate(request["steps"], request["firstTick"]):
            if tick == 4 and "errs" in faults:
                print('{"error": "it gave up"}', flush=True)
                continue
            count += 1
            more = {"brokenInvariant": "it broke"} if tick == 4 and "breaks" in faults else {}
            answer(op, tick=tick, hash="%02x" % count, **more)
    elif op == "view":
        answer(op, view={"count": count, "other": "other-view" in faults})
    else:
        answer(op)
