
/** The searchable list. Only the rows in view are in the document. */
class CommandList {
  static rowHeight = 22;
  static tallestList = 8e6; // Browsers limit the height of an element.

  #list = byId("list");
  #commands = [];
  #matches = [];

  constructor(replays, cursor) {
    Object.assign(this, { replays, cursor });
    byId("side").hidden = replays.length < 2;
    replays.forEach(({ prefix, name }, side) => byId("side").append(new Option(prefix + name, side)));
    byId("side").onchange = () => this.load();
    byId("search").oninput = () => this.#search();
    this.#list.onscroll = () => this.#draw();
    new ResizeObserver(() => this.#draw()).observe(this.#list);
    cursor.onMove((mover) => (mover === this ? this.#draw() : this.#scrollToCursor()));
  }

  static async #unpackAll(pages) {
    const commands = [];
    for (const { firstTick, columns } of pages) {
      const [tickSteps, sources, texts, rejections] = await unpack(columns);
      let tick = firstTick;
      tickSteps.forEach((step, index) => {
        tick += step;
        const rejection = rejections[index];
        commands.push({ tick, source: sources[index], text: texts[index], rejection });
      });
    }
    return commands;
  }

  static #wordingOf({ text, rejection }) {
    return rejection === null ? text : `${text}  rejected: ${rejection}`;
  }

  async load() {
    const replay = this.replays[byId("side").value];
    byId("found").value = "Unpacking…";
    const commands = await (replay.unpacked ??= CommandList.#unpackAll(replay.pages));
    if (replay !== this.replays[byId("side").value]) return;
    this.#commands = commands;
    const longestName = Math.max(1, ...replay.activity.sources.map((name) => name.length));
    this.#list.style.setProperty("--source-width", `${Math.min(longestName, 16) + 1}ch`);
    this.#list.style.setProperty("--tick-width", `${String(this.cursor.last).length + 2}ch`);
    byId("unlisted").textContent = commands.length === replay.commands ? "" :
      `To keep the page small, only ticks ${commands[0].tick} to ${commands.at(-1).tick} are ` +
      "listed. The timeline counts every command, and `replay inspect --commands` lists them.";
    this.#search();
  }

  #search() {
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    this.#matches = words.length === 0 ? this.#commands : this.#commands.filter((command) => {
      command.lower ??=
        `${command.tick} ${command.source} ${CommandList.#wordingOf(command)}`.toLowerCase();
      return words.every((word) => command.lower.includes(word));
    });
    const some = words.length === 0 ? "" : `${this.#matches.length.toLocaleString("en")} of `;
    byId("found").value = some + counted(this.#commands.length, "command");
    const height = Math.min(this.#matches.length * CommandList.rowHeight, CommandList.tallestList);
    byId("rows").style.height = `${height}px`;
    this.#scrollToCursor();
  }

  /** How far the rows move for each pixel scrolled: more than one in a very long list. */
  get #gearing() {
    const { clientHeight, scrollHeight } = this.#list;
    const hidden = this.#matches.length * CommandList.rowHeight - clientHeight;
    return Math.max(hidden / Math.max(scrollHeight - clientHeight, 1), 1);
  }

  #scrollToCursor() {
    const index = countBefore(this.#matches, ({ tick }) => tick < this.cursor.tick);
    const above = Math.floor(this.#list.clientHeight / CommandList.rowHeight / 2);
    this.#list.scrollTop = ((index - above) * CommandList.rowHeight) / this.#gearing;
    this.#draw();
  }

  #draw() {
    const { rowHeight } = CommandList;
    const { scrollTop, clientHeight } = this.#list;
    const passed = scrollTop * this.#gearing;
    const first = Math.floor(passed / rowHeight);
    const inView = this.#matches.slice(first, Math.ceil((passed + clientHeight) / rowHeight));
    byId("rows").replaceChildren(...inView.map((command, index) => {
      const wording = CommandList.#wordingOf(command);
      const row = element("div", { className: "row" },
        ...[command.tick, command.source, wording].map((cell) => element("span", {}, cell)));
      row.style.top = `${(first + index) * rowHeight - passed + scrollTop}px`;
      row.classList.toggle("now", command.tick === this.cursor.tick);
      row.classList.toggle("rejected", command.rejection !== null);
      row.onmousedown = () => {
        byId("detail").textContent = `tick ${command.tick}, ${command.source}: ${wording}`;
        this.cursor.moveTo(command.tick, this);
      };
      return row;
    }));
  }
}
