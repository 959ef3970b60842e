"""A counter with the habits of an engine, which its arguments choose. It logs its starts and ends."""

import json
import os
import socket
import sys
import time

habits = set(sys.argv[1:])
log = open("processes", "a", buffering=1)
print("started", os.getpid(), file=log)
requests, answers = sys.stdin, sys.stdout


def dial(first_line):
    connection = socket.create_connection(("127.0.0.1", int(os.environ["REPLAY_PORT"])))
    connection.sendall(first_line.encode())
    return connection


if "slow" in habits:
    time.sleep(0.7)
if "strangers" in habits:
    lines = ["", '{"token":', '{"token":"guess"}\n', "{}\n", '{"token":1}\n', "x" * 5000]
    strangers = [dial(line) for line in lines]
    for stranger in strangers[2:5]:
        assert stranger.recv(99) == b"", "a stranger was talked to"
if "absent" in habits:
    print("Some Engine: no main scene", flush=True)
    time.sleep(600)
if "socket" in habits:
    link = dial(json.dumps({"token": os.environ["REPLAY_TOKEN"]}) + "\r\n")
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    requests, answers = link.makefile("r"), link.makefile("w")


def answer(message):
    text = json.dumps(message)
    if "prints" in habits:
        print('loading...\n{"event":"spawn"}\n{"level":"warn","error":"no sound"}')
        print(json.dumps({"tick": message.get("tick"), "x": 5}), '\n{"protocol":"udp"}')
        print('{"unfinished": "}\\" {', end="", flush=True)
    if "echoes" in habits and message:
        print("sending", text)
    if "imitates" in habits:
        print('{"error":"only a log"}\n{"tick":0,"hash":"00"}', flush=True)
    answers.write(text + ("\r\n" if "crlf" in habits else "\n"))
    answers.flush()


def step(tick, commands):
    global left_over
    orders = [each["command"] for each in commands]
    state["total"] += 1 + len(orders) + ("changed" in habits) + drifts
    left_over += "litter" in orders
    if "leaks" in habits and "look" in orders:
        state["litter"] = left_over
    if "dies" in habits and "fatal" in orders:
        print("last words", flush=True)
        os._exit(3)
    if "ponders" in habits and tick == 3:
        print('{"thinking":true}', flush=True)
        time.sleep(0.8)
    while "floods" in habits and tick == 3:
        print('{"tick":3}')
    if "misnames" in habits:
        return {"frame": tick, "hash": hashed()}
    if "fragile" in habits and "fatal" in orders:
        return {"tick": tick, "hash": hashed(), "brokenInvariant": "it broke"}
    return {"tick": tick, "hash": hashed()}


def hashed():
    return "%04x%04x" % (state["total"] % 65536, state["litter"])


left_over, games, drifts = 0, 0, False
for line in requests:
    request = json.loads(line)
    op = request["op"]
    if op == "hello":
        answer({"protocol": 1, "name": "engine"})
    elif op == "start":
        games += 1
        if "stillborn" in habits:
            os._exit(3)
        if "once" in habits and games > 1:
            sys.exit("it can start only once")
        if "slow" in habits and games == 1:
            time.sleep(0.7)
        state = {"total": int(request["seed"]) % 1000, "litter": 0}
        answer({"hash": hashed()})
    elif op == "step":
        for tick, commands in enumerate(request["steps"], request["firstTick"]):
            if "repr" in habits:
                print(step(tick, commands), flush=True)
            else:
                answer(step(tick, commands))
    elif op == "save":
        answer({"state" if "missaves" in habits else "save": state})
    elif op == "load":
        state = request["save"]
        drifts = "drifts" in habits
        answer({"hash": hashed()})
    else:
        answer({})
print("ended", os.getpid(), file=log)
