// The session: connects, enters each park that arrives, hands out events, and turns requests into promises.
import { PlazaError } from "plaza-client";

/** @import { PlazaClient, PlazaEvent } from "plaza-client" */

/** Acknowledgements and requests for profiles go out with updates, so slow frames must not delay those. */
const LONGEST_GAP_MS = 60;

export class Session {
  /** @type {Map<string, ((event: PlazaEvent) => void)[]>} */
  #listeners = new Map();
  /** @type {Map<number, (reply: PlazaEvent) => void>} */
  #awaited = new Map();
  #updatedAt = 0;

  /** @param {PlazaClient} client @param {string} address */
  constructor(client, address) {
    this.client = client;
    this.address = address;
    /** As of the last update. */
    this.info = client.info();
    this.on(["ready"], () => client.enter());
    addEventListener("pagehide", () => client.disconnect());
    this.on(["reply"], (reply) => {
      this.#awaited.get(reply.number)?.(reply);
      this.#awaited.delete(reply.number);
    });
    setInterval(() => {
      if (!document.hidden && performance.now() - this.#updatedAt > LONGEST_GAP_MS) this.update(performance.now());
    }, LONGEST_GAP_MS / 2);
  }

  /** @param {import("plaza-client").ConnectOptions} options */
  connect(options) {
    this.client.connect(this.address, options);
    this.info = this.client.info();
  }

  /** @param {PlazaEvent["kind"][]} kinds @param {(event: PlazaEvent) => void} listener */
  on(kinds, listener) {
    for (const kind of kinds) this.#listeners.set(kind, [...(this.#listeners.get(kind) ?? []), listener]);
  }

  /** @param {number} now */
  update(now) {
    this.#updatedAt = Math.max(now, this.#updatedAt);
    this.client.update(this.#updatedAt);
    this.info = this.client.info();
    for (let event; (event = this.client.poll());) {
      for (const listener of this.#listeners.get(event.kind) ?? []) listener(event);
    }
  }

  /** Gives the reply's fields, or fails with a PlazaError.
   * @param {(life: import("plaza-client").Life) => number} request */
  async ask(request) {
    const number = request(this.client.life);
    /** @type {PlazaEvent} */
    const { reason, text, fields } = await new Promise((resolve) => this.#awaited.set(number, resolve));
    if (reason !== "ok") throw new PlazaError(/** @type {import("plaza-client").Status} */ (reason), text);
    return fields;
  }
}
