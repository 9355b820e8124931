// What the browser keeps for one server. All of the page's tabs share it.

export class Saved {
  #prefix;
  /** @type {Map<string, string>} What the browser has refused to keep. It lasts as long as the page. */
  #unsaved = new Map();

  /** A link can name any server, so each has its own values and never gets another's. @param {string} server */
  constructor(server) {
    this.#prefix = `plaza ${server.replace(/\/$/, "")} `;
  }

  /** False if the browser forbids storage, or has no room. */
  get lasts() {
    return this.#unsaved.size === 0;
  }

  /** Gives "" for a value that was never set. @param {string} key */
  get(key) {
    try {
      return this.#unsaved.get(key) ?? localStorage.getItem(this.#prefix + key) ?? "";
    } catch {
      return "";
    }
  }

  /** @param {string} key @param {string} value */
  set(key, value) {
    try {
      localStorage.setItem(this.#prefix + key, value);
      this.#unsaved.delete(key);
    } catch {
      this.#unsaved.set(key, value);
    }
  }

  /** Calls the listener when another tab sets the value. @param {string} key @param {() => void} listener */
  watch(key, listener) {
    addEventListener("storage", (event) => event.key === this.#prefix + key && event.newValue && listener());
  }
}
