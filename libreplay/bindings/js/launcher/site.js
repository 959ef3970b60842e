// The files that a game's page may load: those of its own folder, and installed packages.

import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, extname, join, relative, sep } from "node:path";

const HIDDEN = /[/\\]\./;

/** @type {Record<string, string>} */
const MEDIA_TYPES = {
  ".html": "text/html; charset=utf-8",
  ".htm": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".cjs": "text/javascript",
  ".json": "application/json",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** @param {string} folder @param {string} name @returns {string | undefined} */
function nearestFolderWith(folder, name) {
  if (existsSync(join(folder, name))) return folder;
  return dirname(folder) === folder ? undefined : nearestFolderWith(dirname(folder), name);
}

/** @param {string} folder */
function manifestIn(folder) {
  const path = join(folder, "package.json");
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
}

/** @param {any} target A value of `exports` in package.json. @returns {string | undefined} */
function browserExport(target) {
  if (typeof target === "string") return target;
  return Object.entries(target ?? {})
    .filter(([key]) => /^(\.|\d+|browser|module|import|default)$/.test(key))
    .map(([, value]) => browserExport(value))
    .find(Boolean);
}

export class Site {
  /** Set for the module's dependencies whose entry is no ES module. */
  #wrapped = new Set();
  #root;
  #isPage;

  /** @param {string} entry The game's page, or its module. */
  constructor(entry) {
    const path = realpathSync(entry);
    this.#isPage = /\.html?$/i.test(path);
    const project = this.#isPage ? undefined : nearestFolderWith(dirname(path), "package.json");
    this.#root = project ?? dirname(path);
    /** The path of the entry's URL. */
    this.entry = `/${relative(this.#root, path).split(sep).map(encodeURIComponent).join("/")}`;
    /** The path of the page's URL. */
    this.page = this.#isPage ? this.entry : "/@module.html";
  }

  /**
   * The file for the path of a URL. Nothing if it is missing, hidden or outside the site.
   * @param {string} urlPath
   */
  fileAt(urlPath) {
    try {
      const path = decodeURIComponent(urlPath);
      if (HIDDEN.test(path)) return undefined;
      const [, name, rest] = /^\/node_modules\/((?:@[^/]+\/)?[^/]+)(\/.*)/.exec(path) ?? [];
      const folder = name ? this.#packageFolder(name) : this.#root;
      const file = realpathSync(join(folder ?? this.#root, folder && name ? rest : path));
      if (!folder || !file.startsWith(folder + sep)) return undefined;
      // A link may lead to a hidden file.
      return !HIDDEN.test(file.slice(folder.length)) && statSync(file).isFile() ? file : undefined;
    } catch {
      return undefined;
    }
  }

  /**
   * @param {string} urlPath
   * @returns {{type: string, body: string | Buffer} | undefined}
   */
  read(urlPath) {
    if (urlPath === this.page && !this.#isPage) {
      return { type: MEDIA_TYPES[".html"], body: this.#pageForModule() };
    }
    const file = this.fileAt(urlPath);
    if (!file) return undefined;
    const type = MEDIA_TYPES[extname(file).toLowerCase()] ?? "application/octet-stream";
    const body = readFileSync(file);
    if (!this.#wrapped.has(urlPath)) return { type, body };
    // The script keeps its line numbers.
    const start = "const module = { exports: {} }; (function (exports) {";
    const end = "\n}).call(module.exports, module.exports); export default module.exports;";
    return { type, body: start + body + end };
  }

  /** @param {string} name */
  #packageFolder(name) {
    const owner = nearestFolderWith(this.#root, join("node_modules", name));
    return owner && realpathSync(join(owner, "node_modules", name));
  }

  /** Lets a module import what its package.json depends on, as it does in Node. */
  #importMap() {
    /** @type {Record<string, string>} */
    const imports = {};
    const { dependencies, devDependencies } = manifestIn(this.#root);
    const names = new Set(["libreplay", ...Object.keys({ ...dependencies, ...devDependencies })]);
    for (const name of names) {
      const folder = this.#packageFolder(name);
      if (!folder) continue;
      const manifest = manifestIn(folder);
      const base = `/node_modules/${name}/`;
      const main = browserExport(manifest.exports) ?? manifest.module ?? manifest.main ?? "index";
      const urls = [main, `${main}.js`].map((each) => base + each.replace(/^\.\//, ""));
      const url = urls.find((each) => this.fileAt(each));
      imports[`${name}/`] = base;
      for (const [key, target] of Object.entries(manifest.exports ?? {})) {
        const file = key.startsWith("./") && browserExport(target);
        if (file) imports[name + key.slice(1)] = base + file;
      }
      for (const dependency of Object.keys(manifest.dependencies ?? {})) names.add(dependency);
      if (!url) continue;
      imports[name] = url;
      const isModule = manifest.type === "module" || manifest.module || url.endsWith(".mjs");
      const source = isModule ? "" : readFileSync(this.fileAt(url) ?? "", "utf8");
      if (/\bexports\b/.test(source) && !/^export\b/m.test(source)) this.#wrapped.add(url);
    }
    return { imports };
  }

  #pageForModule() {
    const json = (/** @type {unknown} */ value) => JSON.stringify(value).replaceAll("<", "\\u003c");
    return `<!doctype html><body>
      <script type="importmap">${json(this.#importMap())}</script>
      <script type="module">
        import { serve } from "libreplay";
        import(${json(this.entry)})
          .then((module) => module.default)
          .then((game) => game && serve(game))
          .catch(globalThis[Symbol.for("libreplay.page")].fail);
      </script>`;
  }
}
