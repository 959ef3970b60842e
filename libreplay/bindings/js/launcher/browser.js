// Starts a headless browser that has a new profile, and can look up no name but localhost.

import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const PROGRAM_FILES = process.env.ProgramFiles ?? "";
const PROGRAMS = {
  chromium: [
    ...["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"],
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    join(PROGRAM_FILES, "Google/Chrome/Application/chrome.exe"),
  ],
  firefox: [
    ...["firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox"],
    join(PROGRAM_FILES, "Mozilla Firefox/firefox.exe"),
  ],
};

const CHROMIUM_FLAGS = [
  ...["--headless", "--disable-gpu", "--no-first-run", "--disable-extensions", "--mute-audio"],
  ...["--disable-background-networking", "--disable-component-update", "--disable-sync"],
  ...["--disable-quic", "--no-proxy-server", "--disable-breakpad", "--password-store=basic"],
  "--host-resolver-rules=MAP *.localhost 127.0.0.1, MAP * ^NOTFOUND",
];

const FIREFOX_PREFERENCES = {
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "app.normandy.enabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "browser.shell.checkDefaultBrowser": false,
  "browser.startup.homepage_override.mstone": "ignore",
  "browser.newtabpage.enabled": false,
  "browser.preonboarding.enabled": false,
  "dom.ipc.processPrelaunch.enabled": false,
  "dom.max_script_run_time": 0,
};

// `replay` ends a game with SIGKILL to its process group. So a process outside that group removes
// the profile, once this process and the browser have both let go of its standard input.
const REMOVE_AT_END = `process.stdin.resume().on("close", () =>
  setTimeout(fs.rmSync, 100, process.argv[1], { recursive: true, force: true, maxRetries: 9 }))`;

/** @typedef {keyof typeof PROGRAMS} BrowserName */

/** @param {BrowserName} name */
function findBrowser(name) {
  const variable = `REPLAY_${name.toUpperCase()}`;
  const chosen = process.env[variable];
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const found = (chosen ? [chosen] : PROGRAMS[name])
    .flatMap((program) => folders.map((folder) => resolve(folder, program)))
    .find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  if (found) return found;
  throw new Error(
    chosen
      ? `there is no program ${chosen}; set ${variable} to the browser's whole path`
      : `${name} is not on the PATH; install it, or set ${variable} to the path of its program`,
  );
}

/**
 * @param {BrowserName} name
 * @param {string} profile A folder, which is also the browser's home.
 * @param {string} url
 * @param {import("node:stream").Writable | "ignore"} input
 */
export function startBrowserIn(name, profile, url, input = "ignore") {
  const program = findBrowser(name);
  // Other users can read a command line, and the address holds a secret.
  const start = join(profile, "start.html");
  writeFileSync(start, `<script>location.replace(${JSON.stringify(url)})</script>`);
  let flags = [...CHROMIUM_FLAGS, `--user-data-dir=${profile}`];
  if (process.getuid?.() === 0) flags.push("--no-sandbox");
  if (name === "firefox") {
    const lines = Object.entries(FIREFOX_PREFERENCES).map(
      ([key, value]) => `user_pref("${key}", ${JSON.stringify(value)});\n`,
    );
    writeFileSync(join(profile, "user.js"), lines.join(""));
    flags = ["--headless", "--no-remote", "--profile", profile];
  }
  const folders = ["HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"];
  return spawn(program, [...flags, pathToFileURL(start).href], {
    stdio: [input, "ignore", "pipe"],
    env: {
      ...process.env,
      ...Object.fromEntries(folders.map((variable) => [variable, profile])),
      MOZ_CRASHREPORTER_DISABLE: "1",
    },
  });
}

/**
 * The browser is in this process's group, and its profile is removed after both have ended.
 * @param {BrowserName} name
 * @param {string} url
 * @param {(why: string) => void} onEnd
 */
export function startBrowser(name, url, onEnd) {
  const profile = mkdtempSync(join(tmpdir(), "replay-browser-"));
  const remover = spawn(process.execPath, ["-e", REMOVE_AT_END, profile], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
    env: {},
  });
  remover.on("error", () => rmSync(profile, { recursive: true, force: true }));
  const browser = startBrowserIn(name, profile, url, remover.stdin);
  let output = "";
  browser.stderr?.on("data", (text) => (output = (output + text).slice(-600)));
  browser.on("error", (error) => onEnd(`${name} could not be run: ${error.message}`));
  browser.on("exit", (status, signal) => onEnd(`${name} ended (${signal ?? status})\n${output}`));
  process.on("exit", () => browser.kill("SIGKILL"));
}
