"""A game that answers optional calls by name, as those in calls_test.cpp do."""

import json
import sys
from typing import Any

for request in map(json.loads, sys.stdin):
    answers: dict[str, dict[str, Any]] = {
        "hello": {"protocol": 1, "name": "echo"},
        "start": {"hash": "1"},
        "step": {"tick": request.get("firstTick"), "hash": "2"},
        "echo": {"result": request.get("arguments")},
        "garble": {"result?": 1},
        "refuse": {"error": "not today"},
    }
    asked = request["name"] if request["op"] == "call" else request["op"]
    print(json.dumps(answers.get(asked, {}), separators=(",", ":")), flush=True)
