/**
 * The engine that runs this code, such as "Firefox 140". All browsers that are built on Chromium
 * compute alike, and go by its name.
 * @returns {string}
 */
export function engineName() {
  const { process, navigator } = /** @type {any} */ (globalThis);
  const agent = navigator?.userAgent ?? "";
  const versions = {
    Bun: process?.versions?.bun,
    Deno: process?.versions?.deno,
    Chromium: /Chrome\/(\d+)/.exec(agent)?.[1],
    Firefox: /Firefox\/(\d+)/.exec(agent)?.[1],
    Node: process?.versions?.node,
    Safari: /Version\/(\d+).*Safari/.exec(agent)?.[1],
  };
  for (const [name, version] of Object.entries(versions)) {
    if (version) return `${name} ${parseInt(version)}`;
  }
  return agent.includes("AppleWebKit") ? "Safari" : "JavaScript";
}
