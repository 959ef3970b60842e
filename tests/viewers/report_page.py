"""The report page as its tests see it: what it shows, read from the document."""

import json
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(SOURCE / "tools/scripts"))
from browser import Browser


class ReportPage(Browser):
    def load(self, path, fragment=""):
        self.open(Path(path).as_uri() + fragment)
        self.settle()

    def settle(self):
        self.wait_for('document.body.ariaBusy === "false"')

    def shown(self, selector):
        """The text that a reader sees, once the page has caught up."""
        self.settle()
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).innerText")

    def each(self, selector, expression):
        """`expression` for each element, which it knows as `it`."""
        self.settle()
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})]"
                             f".map((it) => {expression})")

    def cells(self, selector):
        return self.each(selector, "[...it.children].map((cell) => cell.textContent)")

    def fill(self, selector, text):
        self.click(selector)
        self.press("Control+a", "Backspace")
        self.type(text)

    def go_to(self, text):
        self.fill("#go-to", str(text))
        self.press("Enter")

    def tick(self):
        return int(self.shown("#moment").split()[1])

    def focused(self):
        return self.evaluate("document.activeElement.id")

    def tab_to(self, element_id):
        for _ in range(80):
            if self.focused() == element_id:
                return
            self.press("Tab")
        raise AssertionError(f"the Tab key does not reach #{element_id}")

    def fields(self):
        """Each path in the tree, with its value on each side."""
        return dict(self.each("#tree [data-path]", """[it.dataset.path,
            [...it.querySelectorAll(".value > span")].map((value) => value.textContent)]"""))

    def all_fields(self, show):
        """The same for every field that a choice of the menu lists."""
        self.choose("#show", show)
        while self.each("#tree .more", "1"):
            self.click("#tree .more")
        return self.fields()

    def pixels(self, selector):
        return self.each(selector, "it.toDataURL()")

    def lanes(self):
        return self.each("#timeline", "it.ariaLabel")[0].partition(": ")[2].split(", ")


def leaves(value, path=""):
    """Each plain value of a state as JSON, by the path that `diff` gives it."""
    if isinstance(value, dict):
        children = [(f"{path}.{key}".lstrip("."), child) for key, child in value.items()]
    elif isinstance(value, list):
        by_id = all(isinstance(child, dict) and "id" in child for child in value)
        children = [(f"{path}[id={child['id']}]" if by_id else f"{path}[{position}]", child)
                    for position, child in enumerate(value)]
    else:
        return {path: json.dumps(value, ensure_ascii=False)}
    return {key: leaf for name, child in children for key, leaf in leaves(child, name).items()}
