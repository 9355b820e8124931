// Which venue the visitor is in, by the server's word, and what the park's rules say of it.
import { PARK_ID, venueId } from "plaza-client";

/** @param {unknown} value @returns {value is import("plaza-client").Vec3} */
const isVector = (value) => typeof value === "object" && value !== null && "x" in value;

export class Zones {
  /** @type {Map<number, import("plaza-client").Fixture>} In the order of entering. */
  #zones = new Map();
  #client;

  /** @param {import("./session.js").Session} session */
  constructor(session) {
    this.#client = session.client;
    session.on(["zoneEntered"], ({ fixture }) => {
      const zone = session.client.park()?.fixture(fixture);
      if (zone) this.#zones.set(fixture, zone);
    });
    session.on(["zoneExited"], ({ fixture }) => this.#zones.delete(fixture));
  }

  get zoneName() {
    return [...this.#zones.values()].at(-1)?.name;
  }

  get venue() {
    return [...this.#zones.values()].findLast(({ venue }) => venue !== null)?.venue ?? undefined;
  }

  /** The top of the water that the visitor is in. */
  get waterLevel() {
    return [...this.#zones.values()].findLast(({ mode }) => mode === "swim")?.max.y;
  }

  get #attributes() {
    return this.venue === undefined ? {} : this.#client.life.attributes(venueId(this.venue));
  }

  get lighting() {
    return String(this.#attributes.lighting ?? this.#client.life.attributes(PARK_ID).lighting);
  }

  /** @returns {import("./view/camera.js").Viewpoint | undefined} */
  get viewpoint() {
    const { venue } = this;
    const { eye, look_at: lookAt } = this.#attributes;
    return venue !== undefined && isVector(eye) && isVector(lookAt) ? { venue, eye, lookAt } : undefined;
  }
}
