"""A game that uses all that a game may have. Run, it serves itself, and prints as engines do."""

import libreplay


class Shop:
    name = "shop"
    version = "2.1"
    tick_rate = (30000, 1001)
    fault = None  # What goes wrong in tick 6.

    def start(self, seed, config):
        self.now = {"tick": -1, "seed": seed, "gold": config.get("gold", 10), "basket": []}

    def step(self, commands):
        self.now["tick"] += 1
        if self.now["tick"] == 6 and self.fault:
            self.fault()
        rejections = {}
        for index, (source, item) in enumerate(commands):
            if self.now["gold"] <= 0:
                rejections[index] = "no gold"
            else:
                self.now["gold"] -= 2.5
                self.now["basket"].append([source, repr(item)])
        return libreplay.Outcome(rejections, ["broke"] if rejections else [],
                                 "gold is negative" if self.now["gold"] < -5 else "")

    def state(self):
        return self.now

    def load(self, state):
        self.now = state

    def channels(self):
        return {"purse": self.now["gold"], "basket": self.now["basket"]}


def record(to, game=None, ticks=10, **options):
    with libreplay.Recorder(to, game or Shop(), **options) as recorder:
        for tick in range(ticks):
            if tick % 2 == 0:
                recorder.add("Zoë", {"item": ("pear", tick), 7: 0.1})
            recorder.step()
    return recorder


if __name__ == "__main__":
    print("loading", flush=True)
    shop = Shop()
    shop.fault = lambda: print("{ a stray line", flush=True)
    libreplay.serve(shop)
