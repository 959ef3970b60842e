
const groundColours = { grass: "#e9f1df", mud: "#ded6bf", rock: "#b4b8bd", water: "#a9cdec" };
const ownerColour = (owner) => (owner === 0 ? "#c22b2b" : colourOf(owner - 1));

/** Draws one replay's map from the latest picture at or before the cursor. */
class MapFigure {
  #canvas = element("canvas", { role: "img", ariaLabel: "The colony" });
  #caption = element("figcaption", {});
  #things = { buildings: [], units: [] };
  #picture = null;

  constructor(replay, terrain) {
    Object.assign(this, { replay, terrain }, { map: replay.map });
    byId("maps").append(element("figure", {}, this.#caption, element("div", {}, this.#canvas)));
    this.#canvas.onpointermove = (event) =>
      this.#describe(Math.floor(event.offsetX / this.cell), Math.floor(event.offsetY / this.cell));
  }

  layOut() {
    const { width, height, kinds } = this.map;
    this.cell = clamp(Math.floor(byId("maps").clientWidth / width), 6, 18);
    this.ground = element("canvas", { width, height });
    const context = this.ground.getContext("2d");
    this.terrain.forEach((number, index) => {
      const { name, solid } = kinds[number];
      const known = Object.hasOwn(groundColours, name) ? name : solid ? "rock" : "grass";
      context.fillStyle = groundColours[known];
      context.fillRect(index % width, Math.floor(index / width), 1, 1);
    });
    this.#draw();
  }

  async show(tick) {
    const { pictures, divergedAt } = this.map;
    const picture = pictures[Math.max(countBefore(pictures, (each) => each.tick <= tick) - 1, 0)];
    this.#picture = picture;
    const things = await unpack(picture.things);
    if (picture !== this.#picture) return;
    this.#things = things;
    const isStart = picture.tick < this.replay.firstTick;
    const hasDiverged = divergedAt !== null && picture.tick >= divergedAt;
    this.#caption.textContent = this.replay.prefix +
      (isStart ? "the start" : describeTick(this.replay, picture.tick)) +
      `, ${counted(things.units.length, "unit")}, ${counted(things.buildings.length, "building")}` +
      (hasDiverged ? "; as re-simulated, which is no longer what was recorded" : "");
    this.#draw();
  }

  #draw() {
    const { cell, map: { width, height } } = this;
    const density = cell * Math.max(width, height) > 2000 ? 1 : devicePixelRatio;
    const context = surfaceOf(this.#canvas, width * cell, height * cell, density);
    context.imageSmoothingEnabled = false;
    context.drawImage(this.ground, 0, 0, width * cell, height * cell);
    context.font = `bold ${cell * 0.8}px monospace`;
    context.textAlign = "center";
    const drawThing = ([x, y, , owner, , glyph], radius) => {
      context.fillStyle = ownerColour(owner);
      context.beginPath();
      context.roundRect(x * cell, y * cell, cell, cell, radius);
      context.fill();
      context.fillStyle = "#fff";
      if (cell >= 10) context.fillText(glyph, (x + 0.5) * cell, (y + 0.55) * cell);
    };
    for (const building of this.#things.buildings) {
      context.globalAlpha = building.at(-1) ? 1 : 0.4;
      drawThing(building, 0);
    }
    context.globalAlpha = 1;
    for (const unit of this.#things.units) drawThing(unit, cell / 2);
  }

  #describe(atX, atY) {
    const { width, height, kinds } = this.map;
    if (atX < 0 || atY < 0 || atX >= width || atY >= height) return;
    const here = [...this.#things.units, ...this.#things.buildings]
      .filter(([x, y]) => x === atX && y === atY)
      .map(([, , id, owner, kind, , health, state]) =>
        `${kind} ${id}${owner === 0 ? "" : ` of player ${owner}`}, ${state}, health ${health}`);
    byId("pointed").textContent =
      `${atX}, ${atY}: ${here.join("; ") || kinds[this.terrain[atY * width + atX]].name}`;
  }
}

async function showMaps(replays, cursor) {
  const maps = [];
  for (const replay of replays.filter((each) => each.map)) {
    maps.push(new MapFigure(replay, await unpack(replay.map.terrain)));
  }
  if (maps.length === 0) return;
  byId("map").hidden = false;
  byId("pointed").textContent =
    "Circles are units, squares buildings; a colour to a player, red for raiders. Point for details.";
  const layOut = () => maps.forEach((map) => map.layOut());
  layOut();
  addEventListener("resize", layOut);

  const ticks = [...new Set(maps.flatMap(({ map }) => map.pictures.map(({ tick }) =>
    Math.max(tick, cursor.first))))].sort((a, b) => a - b);
  const scrubber = Object.assign(byId("scrubber"), { min: cursor.first, max: cursor.last });
  scrubber.oninput = () => cursor.moveTo(scrubber.valueAsNumber);
  cursor.onMove(() => {
    scrubber.value = cursor.tick;
    for (const map of maps) map.show(cursor.tick);
  });

  let timer = null;
  const showNext = () => {
    const next = ticks[countBefore(ticks, (tick) => tick <= cursor.tick)];
    if (next === undefined) toggle();
    else cursor.moveTo(next);
  };
  const toggle = () => {
    clearInterval(timer);
    timer = timer === null ? setInterval(showNext, 100) : null;
    if (timer !== null && cursor.tick === cursor.last) cursor.moveTo(cursor.first);
    byId("play").textContent = timer === null ? "Play" : "Pause";
  };
  byId("play").onclick = toggle;
}
