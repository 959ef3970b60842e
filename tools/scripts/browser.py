"""Drives headless Chromium or Firefox over WebDriver BiDi, to test and time offline pages."""

import base64
import contextlib
import http.client
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Literal

import websocket  # type: ignore[import]

Json = dict[str, Any]

# A machine that is busy with builds can be very slow to start a browser.
_TIMEOUT_SECONDS = 180

# The pipe on standard input closes however Python ends, so even a killed test leaves no browser.
_WATCHDOG = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) & exec "$@" </dev/null 3<&-'

# BiDi has no event for these violations, so the page logs them.
_LOG_VIOLATIONS = """() => addEventListener("securitypolicyviolation", (event) => console.error(
    `Content-Security-Policy: ${event.effectiveDirective} blocked ${event.blockedURI}`), true)"""

# Firefox neither reports file: requests nor applies the policy to them. This finds those that
# elements of the document make; only Chromium sees the rest, such as a url() in a style.
_LOG_FILE_REQUESTS = """() => ["load", "error"].forEach((type) => document.addEventListener(
    type, ({target}) => {
        const url = String(target.currentSrc || target.src || target.href);
        if (url.startsWith("file:")) console.error(`request: ${url}`);
    }, true))"""

# WebDriver spells named keys as private-use characters.
_KEYS = {
    "Backspace": "\ue003", "Tab": "\ue004", "Enter": "\ue006", "Shift": "\ue008",
    "Control": "\ue009", "Alt": "\ue00a", "Escape": "\ue00c", "Space": " ", "PageUp": "\ue00e",
    "PageDown": "\ue00f", "End": "\ue010", "Home": "\ue011", "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015", "Delete": "\ue017",
}
_BUTTON_DOWN = {"type": "pointerDown", "button": 0}
_BUTTON_UP = {"type": "pointerUp", "button": 0}


class BrowserError(Exception):
    """The browser did not start, a command or script failed, or a wait ran out of time."""


class Browser:
    """One tab in a browser with a fresh profile. Use it in a `with` block, or call close()."""

    def __init__(self, name: Literal["chromium", "firefox"], dark: bool = False) -> None:
        self.name = name
        self._complaints: list[str] = []
        self._last_id = 0
        self._page = ""
        self._viewport = {"width": 1280, "height": 900}
        with contextlib.ExitStack() as self._cleanup:
            folder = tempfile.TemporaryDirectory(prefix="browser-", ignore_cleanup_errors=True)
            self._folder = Path(self._cleanup.enter_context(folder))
            {"chromium": self._start_chromium, "firefox": self._start_firefox}[name](dark)
            self._call("script.addPreloadScript", functionDeclaration=_LOG_VIOLATIONS)
            self._open_tab()
            self._cleanup = self._cleanup.pop_all()

    def __enter__(self) -> "Browser":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the browser and its children, and removes the profile."""
        self._cleanup.close()

    def open(self, url: str) -> None:
        """Loads the page afresh and waits for its load event."""
        self._page = url.partition("#")[0]
        # In the old tab, a URL that differs only in its fragment would not load again. Firefox
        # also drops a navigation if the old page rewrites its address just then.
        self._call_in_tab("browsingContext.close")
        self._open_tab()
        self._call_in_tab("browsingContext.navigate", url=url, wait="complete")

    def resize(self, width: int, height: int) -> None:
        """Sets the size of the viewport."""
        self._viewport = {"width": width, "height": height}
        self._call_in_tab("browsingContext.setViewport", viewport=self._viewport)

    def evaluate(self, expression: str) -> Any:
        """Gives the JSON value of one expression, awaited. JavaScript's undefined is None."""
        # Firefox garbles the report of a rejected promise, so the error comes back as a value.
        source = (f"(async () => JSON.stringify({{value: await ({expression}\n)}}))()"
                  ".catch((error) => JSON.stringify({error: String(error)}))")
        answer = self._call("script.evaluate", expression=source, awaitPromise=True,
                            target={"context": self._context})
        if answer["type"] == "exception":
            raise BrowserError(f"{self.name}: {answer['exceptionDetails']['text']} in {expression}")
        outcome = json.loads(answer["result"]["value"])
        if "error" in outcome:
            raise BrowserError(f"{self.name}: {outcome['error']} in {expression}")
        return outcome.get("value")

    def wait_for(self, expression: str, seconds: float = 20) -> Any:
        """Gives the value of the expression once it is truthy by JavaScript's rules."""
        value = self._poll(expression, seconds)
        if value is None:
            raise BrowserError(f"{self.name}: {expression} is still false after {seconds} s; "
                               f"complaints: {self.complaints}")
        return value

    def text(self, selector: str) -> str | None:
        """Gives the element's textContent, or None if there is no such element."""
        text: str | None = self.evaluate(f"{_query(selector)}?.textContent")
        return text

    def wait_for_text(self, selector: str, part: str, seconds: float = 20) -> None:
        if not self._poll(f"{_query(selector)}?.textContent.includes({json.dumps(part)})", seconds):
            raise BrowserError(f"{self.name}: {selector} has no {part!r} but "
                               f"{self.text(selector)!r}; complaints: {self.complaints}")

    def click(self, selector: str, across: float = 0.5, down: float = 0.5,
              held_until: str | None = None) -> None:
        """Clicks at a point given in fractions of the element's width and height.

        With `held_until`, the button stays down until that expression is truthy.
        """
        press = [self._move_to(selector, across, down), _BUTTON_DOWN]
        if held_until is None:
            self._mouse(*press, _BUTTON_UP)
            return
        self._mouse(*press)
        self.wait_for(held_until)
        self._mouse(_BUTTON_UP)

    def hover(self, selector: str, across: float = 0.5, down: float = 0.5) -> None:
        self._mouse(self._move_to(selector, across, down))

    def drag(self, selector: str, start_across: float, end_across: float) -> None:
        start, middle, end = (self._move_to(selector, across, 0.5) for across in
                              (start_across, (start_across + end_across) / 2, end_across))
        self._mouse(start, _BUTTON_DOWN, middle, end, _BUTTON_UP)

    def wheel(self, selector: str, pixels: int, control: bool = False) -> None:
        """Turns the wheel over the element, downwards for positive pixels."""
        scroll = self._move_to(selector, 0.5, 0.5)
        self._mouse(scroll)
        if control:
            self._act("key", [{"type": "keyDown", "value": _KEYS["Control"]}])
        self._act("wheel", [scroll | {"type": "scroll", "deltaX": 0, "deltaY": pixels}])
        if control:
            self._act("key", [{"type": "keyUp", "value": _KEYS["Control"]}])
        # Browsers deliver wheel events with the next frame, which can be after they answer.
        self.evaluate("new Promise(it => requestAnimationFrame(() => requestAnimationFrame(it)))")

    def type(self, text: str) -> None:
        """Types into the focused element."""
        self.press(*text)

    def press(self, *keys: str) -> None:
        """Presses one key after another, each spelled like "x", "Enter" or "Shift+Tab"."""
        actions = []
        for key in keys:
            chord = [_KEYS.get(part, part) for part in re.split(r"(?<=\w)\+", key)]
            if any(len(part) != 1 for part in chord):
                raise BrowserError(f"unknown key {key!r}; the named keys are {', '.join(_KEYS)}")
            actions += [{"type": "keyDown", "value": part} for part in chord]
            actions += [{"type": "keyUp", "value": part} for part in reversed(chord)]
        self._act("key", actions)

    def choose(self, selector: str, label: str) -> None:
        """Picks the first option of a <select> whose text contains the label."""
        self._on_element(selector, f"""
            const label = {json.dumps(label)};
            const index = [...it.options].findIndex((option) => option.text.includes(label));
            if (index < 0) throw new Error(`no option contains "${{label}}"`);
            it.selectedIndex = index;
            it.dispatchEvent(new Event("input", {{bubbles: true}}));
            it.dispatchEvent(new Event("change", {{bubbles: true}}));""")

    def screenshot(self, path: str | Path, whole_page: bool = True) -> None:
        """Writes a PNG file."""
        origin = "document" if whole_page else "viewport"
        image = self._call_in_tab("browsingContext.captureScreenshot", origin=origin)
        Path(path).write_bytes(base64.b64decode(image["data"]))

    @property
    def complaints(self) -> list[str]:
        """Every console message, exception, dialog, CSP violation and request since the start."""
        # Events that are already on their way arrive before the answer to this.
        self.evaluate("new Promise(done => setTimeout(done, 50))")
        return list(self._complaints)

    def _open_tab(self) -> None:
        self._context = self._call("browsingContext.create", type="tab")["context"]
        events = ["log.entryAdded", "browsingContext.userPromptOpened", "network.beforeRequestSent"]
        self._call("session.subscribe", events=events, contexts=[self._context])
        self.resize(**self._viewport)

    def _start_chromium(self, dark: bool) -> None:
        arguments = [
            "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
            "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
            "--host-resolver-rules=MAP * ^NOTFOUND", "--remote-debugging-pipe",
            "--disable-smooth-scrolling", f"--user-data-dir={self._folder / 'profile'}",
            f"--blink-settings=preferredColorScheme={0 if dark else 1}",
        ]
        if os.geteuid() == 0:
            arguments.append("--no-sandbox")
        options = {"binary": _find("chromium"), "args": arguments}
        port = self._launch([_find("chromedriver"), "--port=0"], r"successfully on port (\d+)\.")
        request = _new_session({"webSocketUrl": True, "goog:chromeOptions": options})
        driver = http.client.HTTPConnection("127.0.0.1", port, timeout=_TIMEOUT_SECONDS)
        with contextlib.closing(driver):
            driver.request("POST", "/session", json.dumps(request))
            session = json.load(driver.getresponse())["value"]
        if "error" in session:
            raise BrowserError(f"chromium did not start: {session['message']}")
        self._connect(port, f"/session/{session['sessionId']}")

    def _start_firefox(self, dark: bool) -> None:
        # Remote control itself switches off updates, telemetry and most other background traffic.
        preferences = {
            "network.dns.disabled": True,
            "network.trr.mode": 5,
            "network.proxy.type": 0,
            "network.captive-portal-service.enabled": False,
            "network.connectivity-service.enabled": False,
            # Remote control would let a page read other files, which a user's Firefox forbids.
            "security.fileuri.strict_origin_policy": True,
            "general.smoothScroll": False,
            "layout.css.prefers-color-scheme.content-override": 0 if dark else 1,
        }
        profile = self._folder / "profile"
        profile.mkdir()
        (profile / "user.js").write_text("".join(
            f'user_pref("{key}", {json.dumps(value)});\n' for key, value in preferences.items()))
        command = [_find("firefox-esr", "firefox"), "--headless", "--no-remote",
                   "--profile", str(profile), "--remote-debugging-port=0"]
        self._connect(self._launch(command, r"BiDi listening on ws://\S+:(\d+)\n"), "/session")
        self._call("session.new", **_new_session({}))
        self._call("script.addPreloadScript", functionDeclaration=_LOG_FILE_REQUESTS)

    def _launch(self, command: list[str], port_pattern: str) -> int:
        """Starts a program in a process group of its own and gives the port that it announces."""
        log = self._folder / "log"
        # Browsers also write outside their profile, and would leave those files behind.
        places = dict.fromkeys(("HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"),
                               str(self._folder))
        with log.open("wb") as output:
            process = self._cleanup.enter_context(subprocess.Popen(
                ["sh", "-c", _WATCHDOG, "sh", *command], stdin=subprocess.PIPE, stdout=output,
                stderr=output, env=os.environ | places, start_new_session=True))
        self._cleanup.callback(os.killpg, process.pid, signal.SIGKILL)
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while not (found := re.search(port_pattern, said := log.read_text(errors="replace"))):
            if process.poll() is not None or time.monotonic() > deadline:
                raise BrowserError(f"{command[0]} did not start:\n{said}")
            time.sleep(0.05)
        return int(found[1])

    def _connect(self, port: int, path: str) -> None:
        # Firefox refuses an Origin header, and the library's UTF-8 check is slow on screenshots.
        self._socket = websocket.create_connection(
            f"ws://127.0.0.1:{port}{path}", timeout=_TIMEOUT_SECONDS, suppress_origin=True,
            skip_utf8_validation=True, http_no_proxy=["127.0.0.1"])
        self._cleanup.callback(self._socket.shutdown)

    def _call(self, method: str, **parameters: Any) -> Any:
        self._last_id += 1
        try:
            self._socket.send(
                json.dumps({"id": self._last_id, "method": method, "params": parameters}))
            while (message := json.loads(self._socket.recv())).get("id") != self._last_id:
                if message["type"] == "event":
                    self._note(message["method"], message["params"])
        except (OSError, json.JSONDecodeError, websocket.WebSocketException) as error:
            raise BrowserError(f"{self.name} did not answer {method}: {error}") from error
        if message["type"] == "error":
            raise BrowserError(f"{self.name}: {method}: {message['error']}: {message['message']}")
        return message["result"]

    def _call_in_tab(self, method: str, **parameters: Any) -> Any:
        return self._call(method, context=self._context, **parameters)

    def _note(self, method: str, event: Json) -> None:
        if method == "log.entryAdded":
            self._complaints.append(f"{event['type']} {event['level']}: {event['text']}")
        elif method == "browsingContext.userPromptOpened":
            self._complaints.append(f"{event['type']} dialog: {event['message']}")
        elif method == "network.beforeRequestSent":
            url = event["request"]["url"]
            if url.partition("#")[0] != self._page and not url.startswith("data:"):
                self._complaints.append(f"request: {url}")

    def _poll(self, expression: str, seconds: float) -> Any:
        """Gives the first truthy value, or None when the time is up."""
        deadline = time.monotonic() + seconds
        while True:
            value = self.evaluate(f"await ({expression}\n) || null")
            if value is not None or time.monotonic() > deadline:
                return value
            time.sleep(0.02)

    def _on_element(self, selector: str, statements: str) -> Any:
        """Runs JavaScript statements with the element as `it`."""
        return self.evaluate(f"""((it) => {{
            if (!it) throw new Error("no element matches " + {json.dumps(selector)});
            {statements}
        }})({_query(selector)})""")

    def _move_to(self, selector: str, across: float, down: float) -> Json:
        """Scrolls a point of the element into view and gives the action that moves there."""
        x, y = self._on_element(selector, f"""
            if (!it.getClientRects().length) throw new Error("the element is not displayed");
            // A fraction of 0 or 1 must still give a whole pixel inside the element.
            const along = (start, size, fraction) => Math.max(Math.ceil(start),
                Math.min(Math.round(start + size * fraction), Math.floor(start + size) - 1));
            const point = (box = it.getBoundingClientRect()) =>
                [along(box.x, box.width, {across}), along(box.y, box.height, {down})];
            // Later tries are for an element under a sticky header or taller than the viewport.
            for (const block of ["nearest", "center", {down} < 0.5 ? "start" : "end"]) {{
                it.scrollIntoView({{block, behavior: "instant"}});
                if (it.contains(document.elementFromPoint(...point()))) break;
            }}
            return point();""")
        return {"type": "pointerMove", "x": x, "y": y}

    def _mouse(self, *actions: Json) -> None:
        self._act("pointer", list(actions))

    def _act(self, device: str, actions: list[Json]) -> None:
        source = {"type": device, "id": device, "actions": actions}
        self._call_in_tab("input.performActions", actions=[source])


def _find(*names: str) -> str:
    for name in names:
        if path := shutil.which(name):
            return path
    raise BrowserError(f"{names[0]} is not on PATH; run `tools/install-packages test`")


def _new_session(capabilities: Json) -> Json:
    dialogs = {"unhandledPromptBehavior": {"default": "dismiss"}}
    return {"capabilities": {"alwaysMatch": capabilities | dialogs}}


def _query(selector: str) -> str:
    return f"document.querySelector({json.dumps(selector)})"
