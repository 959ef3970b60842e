export const isNode = typeof globalThis.process?.versions?.node === "string";

/**
 * Loads one of Node's own modules, in a way that a bundler for browsers leaves alone.
 * @param {string} name
 * @returns {Promise<any>}
 */
export const nodeModule = (name) =>
  import(/* @vite-ignore */ /* webpackIgnore: true */ ["node", name].join(":"));

/** @returns {Promise<import("./files/descriptors.js").Files>} */
export async function diskFiles() {
  const { DiskFiles } = await import("./node/files.js");
  return new DiskFiles(await nodeModule("fs"), await nodeModule("path"));
}

/**
 * @param {string | URL} path
 * @returns {Promise<string>}
 */
export async function pathOf(path) {
  if (typeof path === "string") return path;
  if (isNode && path instanceof URL) return (await nodeModule("url")).fileURLToPath(path);
  throw new TypeError("the replay's path is no string; give one such as match.rply");
}
