import { numberOf } from "./error.js";
import { HOLDINGS, SCOPES } from "./events.js";
import { ACTION_SIZE, KEY_SIZE, PARK_NAME_SIZE, TEXT_SIZE, borrowFields, readFields } from "./values.js";

/** @import { Cursor } from "./cursor.js" */
/** @import { Heap } from "./heap.js" */
/** @import { Action, Fields, Id, Vec3 } from "./values.js" */

const RELATIONS = /** @type {const} */ (["none", "pinned", "blocked"]);
const PROP_SIZE = 192;

/**
 * @typedef {object} Prop
 * @property {Id} id
 * @property {string} name
 * @property {string} model
 * @property {Vec3} position
 * @property {number} yaw
 * @property {number} reach 0 if the prop cannot be interacted with.
 */

/**
 * @typedef {object} Relation
 * @property {Id} contact
 * @property {Id} avatar The contact's avatar if it is pinned and in the park, or 0n.
 * @property {string} name
 * @property {typeof RELATIONS[number]} relation
 * @property {boolean} online
 */

/** @typedef {{ name: string, count: number, kind: typeof HOLDINGS[number] }} Holding */
/** @typedef {number} RequestNumber Exactly one "reply" event with this number follows. */

/** What people do besides moving, as in <plaza/life.h>. A request needs the avatar to be inside. */
export class Life {
  #heap;
  #c;
  #client;

  /**
   * @param {Heap} heap
   * @param {object} client
   */
  constructor(heap, client) {
    this.#heap = heap;
    this.#c = heap.c;
    this.#client = client;
  }

  get #self() {
    return this.#heap.addressOf(this.#client);
  }

  /**
   * @param {Heap["c"][string]} ask
   * @param {() => (number | bigint)[]} values
   * @returns {RequestNumber}
   */
  #ask(ask, values) {
    const heap = this.#heap;
    return heap.get(
      8,
      (request) => heap.check((error) => ask(this.#self, ...values(), request, error)),
      (from) => Number(from.u64()),
    );
  }

  /** The attributes of an avatar in view, a prop, a venue or the park. */
  attributes(/** @type {Id} */ id) {
    return readFields(this.#heap, (to, capacity) => this.#c.plaza_client_get_attributes(this.#self, id, to, capacity));
  }

  /** The version rises with each change to the attributes. */
  attributesVersion(/** @type {Id} */ id) {
    return this.#c.plaza_client_attributes_version(this.#self, id) >>> 0;
  }

  /** Sets attributes of the client's own avatar. Its name and outfit are "name" and "outfit.0" to "outfit.7". */
  setAttributes(/** @type {Fields} */ fields) {
    return this.#ask(this.#c.plaza_client_set_attributes, () => borrowFields(this.#heap, fields));
  }

  /**
   * The client's own avatar plays the action at once, and stops if refused. A nameless action only interrupts.
   * @param {Partial<Omit<Action, "number" | "playedMs">>} action
   */
  act({ name = "", target = 0n, durationMs = 0, priority = 0, face = false, still = false }) {
    const write = (/** @type {Cursor} */ to) =>
      to
        .putText(name, KEY_SIZE)
        .putI64(target)
        .putU32(durationMs)
        .putU32(priority)
        .putU32(+face | (+still << 1));
    return this.#ask(this.#c.plaza_client_act, () => [this.#heap.struct(ACTION_SIZE, write), ACTION_SIZE]);
  }

  /** Teleports to the venue with this index. */
  travel(/** @type {number} */ venue) {
    return this.#ask(this.#c.plaza_client_travel, () => [venue]);
  }

  props() {
    return this.#heap.list(
      PROP_SIZE,
      (to, capacity, size) => this.#c.plaza_client_get_props(this.#self, to, capacity, size),
      readProp,
    );
  }

  prop(/** @type {Id} */ id) {
    return this.#heap.find(PROP_SIZE, (to, size) => this.#c.plaza_client_get_prop(this.#self, id, to, size), readProp);
  }

  /** Null if the park's rules have not set that venue up. A capacity of 0 is any number. */
  venueState(/** @type {number} */ venue) {
    return this.#heap.find(
      12,
      (to, size) => this.#c.plaza_client_get_venue_state(this.#self, venue, to, size),
      (from) => ({ occupancy: from.u32(), capacity: from.u32(), teleport: from.flag() }),
    );
  }

  /** The avatars and props that the client can interact with, nearest first. */
  reachable() {
    return this.#heap.list(
      8,
      (to, capacity) => this.#c.plaza_client_get_reachable(this.#self, to, capacity),
      (from) => from.u64(),
    );
  }

  /** An interaction that needs consent is an offer, and its reply waits for the answer. */
  interact(/** @type {Id} */ target, /** @type {string} */ name, /** @type {Fields} */ fields = {}) {
    const heap = this.#heap;
    return this.#ask(this.#c.plaza_client_interact, () => [target, heap.string(name), ...borrowFields(heap, fields)]);
  }

  /** `offer` is the number of an "offer" event. */
  answer(/** @type {number} */ offer, /** @type {boolean} */ accept) {
    return this.#ask(this.#c.plaza_client_answer, () => [BigInt(offer), +accept]);
  }

  /** `request` is what `interact` returned. */
  withdraw(/** @type {RequestNumber} */ request) {
    return this.#ask(this.#c.plaza_client_withdraw, () => [BigInt(request)]);
  }

  request(/** @type {string} */ name, /** @type {Fields} */ fields = {}) {
    const heap = this.#heap;
    return this.#ask(this.#c.plaza_client_request, () => [heap.string(name), ...borrowFields(heap, fields)]);
  }

  /**
   * The speaker gets no copy.
   * @param {typeof SCOPES[number]} scope
   * @param {string} text
   * @param {Id} [to] For "direct": an avatar or a contact.
   */
  say(scope, text, to = 0n) {
    return this.#ask(this.#c.plaza_client_say, () => [numberOf(SCOPES, scope), to, this.#heap.string(text)]);
  }

  relate(/** @type {Id} */ target, /** @type {Relation["relation"]} */ relation) {
    return this.#ask(this.#c.plaza_client_relate, () => [target, numberOf(RELATIONS, relation)]);
  }

  /** @returns {Relation[]} */
  relations() {
    return this.#heap.list(
      72,
      (to, capacity, size) => this.#c.plaza_client_get_relations(this.#self, to, capacity, size),
      (from) => ({
        contact: from.u64(),
        avatar: from.u64(),
        name: from.text(48),
        relation: RELATIONS[from.u32()],
        online: from.flag(),
      }),
    );
  }

  /**
   * From "accountReady" on.
   * @returns {Holding[]}
   */
  holdings() {
    return this.#heap.list(
      48,
      (to, capacity, size) => this.#c.plaza_client_get_holdings(this.#self, to, capacity, size),
      (from) => ({ name: from.text(KEY_SIZE), count: Number(from.i64()), kind: HOLDINGS[from.u32()] }),
    );
  }

  count(/** @type {Holding["kind"]} */ kind, /** @type {string} */ name) {
    const heap = this.#heap;
    return heap.scope(() =>
      Number(this.#c.plaza_client_count(this.#self, numberOf(HOLDINGS, kind), heap.string(name))),
    );
  }
}

/** @returns {Prop} */
function readProp(/** @type {Cursor} */ from) {
  return {
    id: from.u64(),
    name: from.text(PARK_NAME_SIZE),
    model: from.text(TEXT_SIZE),
    position: from.vec3(),
    yaw: from.f32(),
    reach: from.f32(),
  };
}
