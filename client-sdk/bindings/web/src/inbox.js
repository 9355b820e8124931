/** @import { PlazaEvent } from "./events.js" */

const CAPACITY = 8192;

/** These only say that something should be read again, so one of each is enough. */
const HINTS = new Set([
  "avatarProfile",
  "avatarJumped",
  "attributesChanged",
  "fixtureChanged",
  "propChanged",
  "venueChanged",
  "holdingChanged",
  "relationChanged",
  "stanceChanged",
  "launched",
]);

/** @type {Record<string, string>} */
const BEGINNINGS = {
  avatarLeft: "avatarEntered",
  actionEnded: "actionStarted",
  reachLeft: "reachEntered",
  propRemoved: "propAdded",
  bodyRemoved: "bodyAdded",
  offerEnded: "offer",
  resumed: "interrupted",
};

/** The events that the host has yet to poll. */
export class Inbox {
  /** @type {PlazaEvent[]} */
  #events = [];

  take() {
    return this.#events.shift() ?? null;
  }

  add(/** @type {PlazaEvent} */ event) {
    if (this.#events.length === CAPACITY) {
      const { time } = this.#events[0];
      const blank = { subject: 0n, fixture: 0, number: 0, name: "", sender: "", text: "", fields: {} };
      this.#events.splice(0, 2, { ...blank, kind: "overflow", reason: "", time });
    }
    this.#events.push(event);
  }

  /** For a host that is away: what begins and ends meanwhile is left out, so hours leave little to catch up on. */
  condense(/** @type {PlazaEvent} */ event) {
    const hint = HINTS.has(event.kind);
    const kind = hint ? event.kind : BEGINNINGS[event.kind];
    const earlier = this.#events.findLastIndex(
      (other) =>
        other.kind === kind &&
        other.subject === event.subject &&
        other.number === event.number &&
        other.fixture === event.fixture &&
        (!hint || (other.name === event.name && other.reason === event.reason)),
    );
    // A restart also ends an interruption, and then the two belong together.
    const paired = earlier >= 0 && !this.#events.slice(earlier).some((other) => other.kind === "restarted");
    if (paired) this.#events.splice(earlier, 1);
    if (event.kind === "avatarLeft" || event.kind === "propRemoved") {
      this.#events = this.#events.filter((other) => other.subject !== event.subject || !isAboutLooks(other));
    }
    if (hint || !paired) this.add(event);
  }
}

function isAboutLooks(/** @type {PlazaEvent} */ { kind }) {
  return HINTS.has(kind) && kind !== "relationChanged";
}
