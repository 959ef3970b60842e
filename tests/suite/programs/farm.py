"""A farm that speaks the protocol. The tests change its rules by editing these lines."""

import hashlib
import json
import sys

WOOL_PER_SHEEP = 10
HAY_PER_TICK = 1
SHEEP_PRICE = 5
MOST_SHEEP = 50
GOAL = 100

state = {}


def digest():
    return hashlib.sha256(json.dumps(state, sort_keys=True).encode()).hexdigest()


def step(commands):
    rejections, markers = [], []
    state["hay"] += HAY_PER_TICK
    for position, each in enumerate(commands):
        kind = each["command"]["type"]
        if kind == "buy" and len(state["sheep"]) >= MOST_SHEEP:
            rejections.append({"command": position, "reason": "the barn is full"})
        elif kind == "buy":
            state["gold"] -= SHEEP_PRICE
            state["sheep"].append({"id": len(state["sheep"]) + 1, "shorn": 0})
        elif kind == "shear":
            before = state["wool"]
            for sheep in state["sheep"]:
                sheep["shorn"] += 1
                state["wool"] += WOOL_PER_SHEEP
            if before < GOAL <= state["wool"]:
                markers.append("win")
    return {"rejections": rejections, "markers": markers}


def answer(message):
    print(json.dumps(message), flush=True)


for line in sys.stdin.buffer:
    request = json.loads(line)
    op = request["op"]
    if op == "hello":
        answer({"protocol": 1, "name": "farm", "version": "1", "tickRate": 2})
    elif op == "start":
        state = {"gold": 100, "hay": 0, "wool": 0, "sheep": []}
        answer({"hash": digest()})
    elif op == "step":
        for tick, commands in enumerate(request["steps"], request["firstTick"]):
            outcome = step(commands)
            answer({"tick": tick, "hash": digest(), **outcome})
    elif op == "save":
        answer({"save": state})
    elif op == "load":
        state = request["save"]
        answer({"hash": digest()})
    elif op == "ai":
        answer({"ai": True})
    elif op == "propose":
        answer({"commands": [{"type": "buy"}] if len(state["sheep"]) < MOST_SHEEP else []})
    else:
        answer({})
