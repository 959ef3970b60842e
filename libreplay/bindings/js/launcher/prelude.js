// What the launcher adds to a game's page. Both functions are sent as text, so they must use
// nothing outside themselves.

/**
 * Runs before the page's own scripts, and offers `serve` the way to `replay`.
 */
export function joinLauncher() {
  const courier = new Worker("/@replay/courier.js");
  const post = (/** @type {object} */ message) => courier.postMessage(message);
  const describe = (/** @type {any} */ error) => ({ text: `${error}`, stack: error?.stack ?? "" });
  /** @type {import("../serving/instrument.js").Responder | undefined} */
  let respond;
  let willServe = false;
  /** @type {ReturnType<typeof describe> | undefined} */
  let firstError;

  /** @param {any} error */
  function onError(error) {
    firstError ??= describe(error);
    if (respond) post({ log: `Uncaught ${error}` });
  }
  window.addEventListener("error", (event) => onError(event.error ?? event.message));
  window.addEventListener("unhandledrejection", (event) => onError(event.reason));
  for (const level of /** @type {const} */ (["log", "info", "warn", "error"])) {
    console[level] = (...values) => {
      const textOf = (/** @type {any} */ value) => {
        try {
          return value?.constructor === Object ? JSON.stringify(value) : String(value);
        } catch {
          return typeof value;
        }
      };
      post({ log: values.map(textOf).join(" ") });
    };
  }
  // Nobody is there to close a dialog.
  Object.assign(window, { alert() {}, confirm: () => false, prompt: () => null });
  window.addEventListener("beforeunload", (event) => event.stopImmediatePropagation());

  // A page that only waits will never serve. Timers are counted, so a busy page is not given up.
  window.addEventListener("load", () => {
    let idle = 0;
    new PerformanceObserver(() => (idle = 0)).observe({ type: "resource" });
    const timer = setInterval(() => {
      if (!willServe && ++idle < (firstError ? 10 : 30)) return;
      clearInterval(timer);
      if (!willServe) post({ failure: firstError ?? null });
    }, 100);
  });

  courier.onmessage = ({ data: { request, next } }) => {
    if (next) location.replace(next);
    else respond?.(request, (answer) => post({ answer }));
  };
  const page = {
    fail: (/** @type {unknown} */ error) => post({ failure: describe(error) }),
    /** @param {Promise<import("../serving/instrument.js").Responder>} opening */
    serve(opening) {
      willServe = true;
      opening.then((responder) => {
        respond = responder;
        post({ isReady: true });
      }, page.fail);
    },
  };
  Object.assign(window, { [Symbol.for("libreplay.page")]: page });
}

/**
 * Carries the page's messages, in a worker. So an answer gets out even if the next step hangs, and
 * the page never waits for the network.
 */
export function carryMessages() {
  /** @type {object[]} */
  const waiting = [];
  let isSending = false;
  new EventSource("/@replay/events").onmessage = ({ data }) => self.postMessage(JSON.parse(data));
  self.onmessage = async ({ data }) => {
    waiting.push(data);
    if (isSending) return;
    isSending = true;
    while (waiting.length > 0) {
      await fetch("/@replay/messages", { method: "POST", body: JSON.stringify(waiting.splice(0)) });
    }
    isSending = false;
  };
}
