// The server's routes. Paths are relative, so that the page also works below a proxy's prefix.

/** @typedef {[number, number]} Point x and z, in metres. */
/** @typedef {{zone: boolean, round: boolean, center: Point, axes: [Point, Point]}} Fixture */
/** @typedef {{park: string, min: Point, max: Point, venues: {name: string, center: Point}[], fixtures: Fixture[]}} Layout */
/** @typedef {{room: string, park: string, people: number, elsewhere?: string}} Room */
/** @typedef {{room?: string, rooms: Room[], revision: number, crowd: string}} Crowd */
/**
 * @typedef {{account: string, name: string, address: string | null, inside: boolean, position: number[],
 *   stayed_s: number, room?: string}} Person
 */

const TIMEOUT_MS = 10_000;
const MAX_LAYOUT_PAGES = 60; // Every venue that a park may have, and 10,000 fixtures.

export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export class Api {
  #token;

  /** @param {string} token */
  constructor(token) {
    this.#token = token;
  }

  /** @param {string} path @param {Record<string, string>} query */
  async #get(path, query = {}) {
    const words = Object.entries(query).map(([key, value]) => `${key}=${encodeURIComponent(value)}`);
    const response = await fetch(words.length ? `${path}?${words.join("&")}` : path, {
      headers: { Authorization: `Bearer ${this.#token}` },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.ok) return response;
    const body = await response.json().catch(() => ({}));
    throw new Refusal(response.status, body.message ?? `the server answered ${response.status}`);
  }

  async metrics() {
    return (await this.#get("metrics")).text();
  }

  /** @param {string} room Empty for the server's first. @returns {Promise<Crowd>} */
  async crowd(room) {
    return (await this.#get("v1/crowd", { room })).json();
  }

  /** @param {string} room @returns {Promise<Layout>} */
  async layout(room) {
    const layout = await (await this.#get("v1/layout", { room })).json();
    for (let pages = 1, cursor = layout.next; cursor !== null && pages < MAX_LAYOUT_PAGES; pages++) {
      const page = await (await this.#get("v1/layout", { room, cursor })).json();
      layout.venues.push(...page.venues);
      layout.fixtures.push(...page.fixtures);
      cursor = page.next;
    }
    return layout;
  }

  /** @param {{account: string} | {cursor: string}} query @returns {Promise<Person | undefined>} */
  async person(query) {
    return (await (await this.#get("v1/people", query)).json()).people[0];
  }

  /** Every room of the fleet, with the address of its server. @returns {Promise<Room[]>} */
  async fleetRooms() {
    const { rooms, servers } = await (await this.#get("v1/fleet")).json();
    return Object.entries(rooms).map(([room, { park, people, server }]) => ({
      room,
      park,
      people,
      elsewhere: servers[server]?.address,
    }));
  }
}
