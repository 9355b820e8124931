import { Avatars, findAction, readProfile } from "./avatars.js";
import { PlazaError, numberOf } from "./error.js";
import { takeEvent } from "./events.js";
import { FIGURE, readFigures } from "./figures.js";
import { Inbox } from "./inbox.js";
import { Life } from "./life.js";
import { Connection } from "./connection.js";
import { MODES, Park } from "./park.js";
import { Play } from "./play.js";
import { hasItsPark } from "./secondary.js";
import { TRACKING_SIZE, borrowTracking, readTracking } from "./tracking.js";
import { connectOver } from "./transport.js";
import { POSE_SIZE, ZERO, borrowPose, readPose } from "./values.js";

/** @import { Figures } from "./figures.js" */
/** @import { Heap } from "./heap.js" */
/** @import { Tracking } from "./tracking.js" */
/** @import { Id, Pose, Vec3 } from "./values.js" */

const STATES = /** @type {const} */ (["offline", "connecting", "ready", "inside", "leaving"]);
const PLAYBACKS = /** @type {const} */ (["faithful", "live"]);

/** After so long without an update from the host, the client updates itself. A visible page may merely be slow. */
const awayMs = () => (globalThis.document?.hidden ? 250 : 2000);
const AWAY_INTERVAL_MS = 10;
/** After so long without any update, what waits on the connection is not worth playing. */
const FROZEN_MS = 3000;

/** @typedef {typeof PLAYBACKS[number]} Playback */

/**
 * @typedef {object} ClientConfig
 * @property {number} [connectTimeoutMs] The time allowed for joining. Default 15000.
 * @property {number} [timeoutMs] Once joined, the time allowed for reconnecting. Default 60000.
 */

/**
 * Who joins. With none of it, the client is who it was on its last session, and at first a new guest.
 * @typedef {object} ConnectOptions
 * @property {string | null} [ticket] The client keeps it until it is spent. One that has had a ticket becomes a guest
 *   only by null or "". Otherwise it gets its account back, or has "ticketNeeded".
 * @property {string | null} [credential] A guest's, as saved for this server. Null or "" makes a new guest.
 * @property {string} [name] "Guest" if there is only an outfit.
 * @property {readonly string[]} [outfit] Empty if there is only a name.
 */

/**
 * @typedef {object} Input
 * @property {Vec3} velocity Wanted, in m/s. It is cut to the avatar's maxSpeed. Its y counts only to climb, swim or fly.
 * @property {number} yaw
 * @property {boolean} [jump] Jumps once, if there is ground underfoot at the next update.
 * @property {number} [user] Becomes the pose's.
 */

/**
 * The park's limits, as the rules and the zones that the avatar is in have changed them.
 * @typedef {object} Movement
 * @property {number} maxSpeed
 * @property {number} jumpHeight
 * @property {number} gravity
 * @property {number} scale Of the avatar's radius and height.
 * @property {typeof MODES[number]} mode
 * @property {number} keys Bit n is set if gates with key n are open.
 */

/**
 * @typedef {object} Info
 * @property {Id} avatar The client's own.
 * @property {number} serverTimeMs At the last update.
 * @property {number} snapshots Regular snapshots that have arrived whole.
 * @property {typeof STATES[number]} state
 * @property {number} maxVisible
 * @property {number} viewRadius
 * @property {number} uploadIntervalMs
 * @property {number} snapshotIntervalMs
 * @property {number} roundTripMs
 * @property {number} delayMs The delay of faithful playback.
 * @property {boolean} held The avatar waits for the geometry around it to arrive.
 * @property {boolean} interrupted
 * @property {number} queuePosition From 1 while it waits for a seat, or 0.
 * @property {bigint} room In a fleet, the room's id, which stays the same on any server.
 * @property {number} parkTimeMs The clock that the rules and every client share, since 1970, at the last update. 0
 *   until the client is ready.
 * @property {number} stageDelayMs Every client draws performers this long behind that clock, if its link allows.
 * @property {number} bytesSent Since `connect`, without the framing of WebSocket and TLS.
 * @property {number} bytesReceived
 */

/** Infinity becomes the longest timeout, 49 days. An invalid time becomes 0, which the client refuses. */
const toTimeout = (/** @type {number} */ ms) => (ms > 0 ? Math.min(Math.ceil(ms), 0xffffffff) : 0);

/** A client of a Plaza server, as in <plaza/client.h>. */
export class Client {
  #heap;
  #c;
  #park;
  #inbox = new Inbox();
  #avatars = new Avatars();
  /** @type {Figures} */
  #figures = { count: 0, data: new Float32Array() };
  /** @type {Connection | undefined} */
  #connection;
  /** @type {Input | undefined} */
  #input;
  #attendedAt = 0;
  #updatedAt = 0;
  #stoodIn = false;
  #hasSkipped = false;
  /** The host has polled a "ready", and has yet to answer it. */
  #invited = false;

  /**
   * @param {Heap} heap
   * @param {ClientConfig} config
   */
  constructor(heap, { connectTimeoutMs, timeoutMs }) {
    this.#heap = heap;
    this.#c = heap.c;
    heap.create(this, (out, error) => {
      const config = heap.borrow(16);
      heap.c.plaza_client_config_defaults(config, 16);
      if (connectTimeoutMs !== undefined) heap.at(config + 4).putU32(toTimeout(connectTimeoutMs));
      if (timeoutMs !== undefined) heap.at(config + 8).putU32(toTimeout(timeoutMs));
      return heap.c.plaza_client_create(config, 0, out, error);
    });
    this.#park = new Park(heap, this);
    /** Attributes, actions, interactions, messages and trades. @readonly */
    this.life = new Life(heap, this);
    /** Bodies, seats and karts. @readonly */
    this.play = new Play(heap, this);
  }

  get #self() {
    return this.#heap.addressOf(this);
  }

  /** Hangs up at once if the client is connected. */
  destroy() {
    this.#c.plaza_client_destroy(this.#heap.disown(this));
  }

  /**
   * Returns at once. "ready" or "disconnected" follows.
   * @param {string | URL} url With wss://, or with ws:// to loopback.
   * @param {ConnectOptions} [options]
   */
  connect(url, { ticket, credential, name, outfit } = {}) {
    const heap = this.#heap;
    const connection = new Connection(String(url), () => this.#standIn());
    if (this.info().state !== "offline") throw new PlazaError("state", "the client is connected already");
    if (name !== undefined || outfit !== undefined) this.#setProfile(name ?? "Guest", outfit ?? []);
    if (credential !== undefined) {
      heap.check((error) => this.#c.plaza_client_set_credential(this.#self, heap.string(credential ?? ""), error));
    }
    if (ticket !== undefined) this.setTicket(ticket ?? "");
    connectOver(heap, this.#self, connection);
    this.#connection = connection;
    this.#input = undefined;
    this.#attendedAt = this.#updatedAt = performance.now();
  }

  #setProfile(/** @type {string} */ name, /** @type {readonly string[]} */ outfit) {
    const heap = this.#heap;
    heap.check((error) => {
      const items = heap.struct(4 * outfit.length, (to) => outfit.forEach((item) => to.putU32(heap.string(item))));
      return this.#c.plaza_client_set_profile(this.#self, heap.string(name), items, outfit.length, error);
    });
  }

  /** The secret that makes a guest the same account again, or "". Save it on "credential", apart for each server. */
  credential() {
    return this.#heap.at(this.#c.plaza_client_credential(this.#self)).text();
  }

  /** The answer to "ticketNeeded". */
  setTicket(/** @type {string} */ ticket) {
    this.#heap.check((error) => this.#c.plaza_client_set_ticket(this.#self, this.#heap.string(ticket), error));
  }

  /**
   * Steps into the park, after "ready". It does nothing if the session has gone on since, as in a hidden tab.
   * @param {Partial<Pose> & { position: Vec3 }} [pose] Needs a park that has enterAnywhere.
   */
  enter(pose) {
    const isLate = this.#invited && this.info().state !== "ready";
    this.#invited = false;
    if (isLate) return;
    this.#heap.check((error) => this.#c.plaza_client_enter(this.#self, pose ? borrowPose(this.#heap, pose) : 0, error));
    this.#input = undefined;
  }

  /** Leaves in good order. "disconnected" follows within three seconds. */
  disconnect() {
    this.#c.plaza_client_disconnect(this.#self);
    this.#collect(false);
  }

  /**
   * Moves the avatar, exchanges messages and advances playback. Call it once a frame.
   * @param {number} [now] On the clock of performance.now(), such as what requestAnimationFrame passes.
   */
  update(now = performance.now()) {
    if (!Number.isFinite(now)) throw new PlazaError("argument", `${now} is not a time`);
    this.#attendedAt = performance.now();
    [this.#hasSkipped, this.#stoodIn] = [this.#stoodIn, false];
    this.#advance(now, false);
  }

  /** A hidden tab gets no frames, but it does hear from its socket. */
  #standIn() {
    const now = performance.now();
    if (now - this.#attendedAt < awayMs() || now - this.#updatedAt < AWAY_INTERVAL_MS) return;
    if (this.#input && this.info().state === "inside") {
      this.setInput({ velocity: ZERO, yaw: this.pose().yaw, user: this.#input.user });
    }
    const stance = this.play.stance(this.info().avatar);
    if (stance?.kind === "seated" && stance.seat === 0 && this.play.bodyInfo(stance.seatOf)?.form === "kart") {
      this.play.setControls({ brake: 1 });
    }
    this.#input = undefined;
    this.#stoodIn = true;
    this.#advance(now, true);
  }

  #advance(/** @type {number} */ now, /** @type {boolean} */ away) {
    const pause = performance.now() - this.#updatedAt;
    this.#updatedAt += pause;
    if (pause > FROZEN_MS) {
      // Resuming on another connection brings the reliable messages again, and none of the old snapshots.
      const { state, snapshotIntervalMs } = this.info();
      if (state === "inside" && pause > 3 * snapshotIntervalMs) this.#connection?.abandon("the page was suspended");
    }
    this.#c.plaza_client_update(this.#self, BigInt(Math.round(now * 1000)));
    this.#collect(away);
  }

  /** What an event carries lasts only until the next update, which the host may not be there for. */
  #collect(/** @type {boolean} */ away) {
    for (let event; (event = takeEvent(this.#heap, this.#self));) {
      this.#avatars.notice(event);
      if (event.kind === "ready") this.#park = new Park(this.#heap, this);
      if (away) this.#inbox.condense(event);
      else this.#inbox.add(event);
    }
  }

  /** Takes the oldest event. */
  poll() {
    const event = this.#inbox.take();
    if (event?.kind === "ready") this.#invited = true;
    return event;
  }

  /** @returns {Info} */
  info() {
    return this.#heap.get(
      88,
      (to, size) => this.#c.plaza_client_get_info(this.#self, to, size),
      (from) => ({
        avatar: from.u64(),
        serverTimeMs: from.milliseconds(),
        snapshots: Number(from.u64()),
        state: STATES[from.u32()],
        maxVisible: from.u32(),
        viewRadius: from.f32(),
        uploadIntervalMs: from.u32(),
        snapshotIntervalMs: from.u32(),
        roundTripMs: from.u32(),
        delayMs: from.u32(),
        held: from.flag(),
        interrupted: from.flag(),
        queuePosition: from.u32(),
        room: from.u64(),
        parkTimeMs: from.milliseconds(),
        stageDelayMs: from.u32(),
        bytesSent: this.#connection?.bytesSent ?? 0,
        bytesReceived: this.#connection?.bytesReceived ?? 0,
      }),
    );
  }

  /** Null unless the client is ready or inside. Each "ready" brings another. */
  park() {
    return this.#hasPark() ? this.#park : null;
  }

  #hasPark() {
    return this.#heap.owns(this) && this.#c.plaza_web_park(this.#self) !== 0;
  }

  /** The built-in capsule follows this until the next call, or until updates stop. */
  setInput(/** @type {Input} */ input) {
    const { velocity, yaw, jump = false, user = 0 } = input;
    this.#heap.check((error) => {
      const address = this.#heap.struct(24, (to) => to.putVec3(velocity).putF32(yaw).putU32(+jump).putU32(user));
      return this.#c.plaza_client_set_input(this.#self, address, 24, error);
    });
    this.#input = input;
  }

  /** Where a controller of your own has the avatar at the next update. */
  setPose(/** @type {Partial<Pose> & { position: Vec3 }} */ pose) {
    this.#heap.check((error) => this.#c.plaza_client_set_pose(this.#self, borrowPose(this.#heap, pose), error));
    this.#input = undefined;
  }

  /** The pose of the client's own avatar. */
  pose() {
    return this.#heap.get(POSE_SIZE, (to) => this.#c.plaza_client_get_pose(this.#self, to), readPose);
  }

  /**
   * How the avatar may move where it is now. The built-in capsule keeps to this, and a host that sets poses must.
   * @returns {Movement}
   */
  movement() {
    return this.#heap.get(
      24,
      (to, size) => this.#c.plaza_client_get_movement(this.#self, to, size),
      (from) => ({
        maxSpeed: from.f32(),
        jumpHeight: from.f32(),
        gravity: from.f32(),
        scale: from.f32(),
        mode: MODES[from.u32()],
        keys: from.u32(),
      }),
    );
  }

  /** The velocity of the latest "launched". A host that sets poses gives it to its own controller. */
  launch() {
    return this.#heap.get(
      12,
      (to) => this.#c.plaza_client_get_launch(this.#self, to),
      (from) => from.vec3(),
    );
  }

  /** The own avatar's head, hands and face, until the next call. Null ends tracking. What is out of reach is drawn in. */
  setTracking(/** @type {Partial<Tracking> | null} */ tracking) {
    this.#heap.check((error) =>
      this.#c.plaza_client_set_tracking(this.#self, borrowTracking(this.#heap, tracking ?? {}), TRACKING_SIZE, error),
    );
  }

  /** The others to draw. Each keeps its object while it is in view, and this call brings that up to date. */
  avatars() {
    return this.#avatars.read(this.#heap, this.#self, this.#hasSkipped);
  }

  /** An avatar's head, hands and face at the moment that is shown. Null unless it is tracked and among the nearest. */
  tracking(/** @type {Id} */ id) {
    const fill = (/** @type {number} */ to) => this.#c.plaza_client_get_tracking(this.#self, id, to, TRACKING_SIZE);
    return this.#heap.find(TRACKING_SIZE, fill, readTracking);
  }

  /**
   * Asks for everyone who is not among the avatars, as up to `capacity` figures, at any time and for later sessions too.
   * A larger crowd is thinned evenly. It costs at most 1 KB/s, and 0, the default, ends it.
   */
  setFarCrowd(/** @type {number} */ capacity) {
    if (capacity !== capacity >>> 0) throw new PlazaError("argument", `${capacity} is not a number of figures`);
    this.#heap.check((error) => this.#c.plaza_client_set_far_crowd(this.#self, capacity, error));
    const length = capacity * FIGURE.stride;
    if (length !== this.#figures.data.length)
      Object.assign(this.#figures, { count: 0, data: new Float32Array(length) });
  }

  /** The figures to draw. It is always the same object, and this call brings it up to date. */
  figures() {
    return readFigures(this.#heap, this.#self, this.#figures);
  }

  /** The profile of the client's own avatar, or of one in view. */
  profile(/** @type {Id} */ id) {
    return readProfile(this.#heap, this.#self, id);
  }

  /** What the client's own avatar, or one in view, is playing. */
  action(/** @type {Id} */ id) {
    return findAction(this.#heap, this.#self, id);
  }

  /** Sets the mode for one avatar while it stays in view, or for all that have no mode of their own. */
  setPlayback(/** @type {Playback} */ playback, id = 0n) {
    const mode = numberOf(PLAYBACKS, playback);
    this.#heap.check((error) => this.#c.plaza_client_set_playback(this.#self, id, mode, error));
  }

  /**
   * Places the character of every avatar, its own too, and removes those that have gone. Call it after each update,
   * and before that of `secondary`.
   * @param {import("./secondary.js").Secondary} secondary
   * @param {import("./rig.js").Rig | null} [rig] For avatars that have not been dressed.
   * @param {{ feelPlatforms?: boolean }} [options]
   */
  drive(secondary, rig = null, { feelPlatforms = false } = {}) {
    const heap = this.#heap;
    const park = this.park();
    hasItsPark.set(secondary, () => park !== null && this.#park === park && this.#hasPark());
    heap.check((error) =>
      this.#c.plaza_client_drive(
        this.#self,
        heap.addressOf(secondary),
        rig ? heap.addressOf(rig) : 0,
        +feelPlatforms,
        error,
      ),
    );
  }
}
