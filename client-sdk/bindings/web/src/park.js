import { PlazaError } from "./error.js";
import { PARK_NAME_SIZE, borrowVec3 } from "./values.js";

/** @import { Cursor } from "./cursor.js" */
/** @import { Heap } from "./heap.js" */
/** @import { Vec3 } from "./values.js" */

const FIXTURE_KINDS = /** @type {const} */ (["removed", "solid", "zone"]);
const SHAPES = /** @type {const} */ (["box", "sphere", "capsule", "cylinder", "hull", "mesh", "pending"]);
export const MODES = /** @type {const} */ (["walk", "climb", "swim", "fly", "still"]);
const NO_VENUE = 0xffffffff;

/**
 * @typedef {object} ParkInfo
 * @property {string} name
 * @property {Vec3} min The boundary. Its bottom is ground.
 * @property {Vec3} max
 * @property {number} maxSpeed
 * @property {number} jumpHeight
 * @property {number} avatarRadius
 * @property {number} avatarHeight
 * @property {number} stepHeight
 * @property {number} slopeLimit
 * @property {number} gravity
 * @property {boolean} canFly
 * @property {boolean} enterAnywhere
 * @property {number} venueCount
 * @property {number} platformCount
 * @property {number} fixtureCount
 * @property {number} revision Counts the changes to fixtures.
 * @property {number} missingMeshes When it falls, read the fixtures that had a "pending" piece again.
 */

/** @typedef {{ index: number, name: string, position: Vec3, yaw: number }} Venue */

/**
 * @typedef {object} Platform
 * @property {number} number From 1.
 * @property {string} name
 * @property {number[]} matrix From where it is at rest to where it is at the last update: 4 by 4, by columns.
 */

/**
 * @typedef {object} Fixture
 * @property {number} index
 * @property {string} name
 * @property {typeof FIXTURE_KINDS[number]} kind
 * @property {Vec3} min Its bounds, at rest.
 * @property {Vec3} max
 * @property {number | null} venue An index.
 * @property {number} platform The platform that the fixture moves with, or 0.
 * @property {number} revision The park's revision when the fixture last changed.
 * @property {number} key From 1 to 30 for a gate, which is a solid that is open to those who have that key. Else 0.
 * @property {typeof MODES[number]} mode What a zone gives.
 * @property {number[]} matrix Its own transform, at rest. The pieces' include it.
 * @property {Piece[]} pieces What to draw: several for a compound, and none once it is removed.
 */

/**
 * A shape about the origin, along Y. A box has sides of 1, a sphere a radius of 1, and a cylinder a radius and a height
 * of 1. A capsule has a radius of 1. "pending" is a box around a mesh that has yet to arrive.
 * @typedef {object} Piece
 * @property {typeof SHAPES[number]} shape
 * @property {number[]} matrix Takes it into the park, with its platform at rest: 4 by 4, by columns.
 * @property {number} length Between the centres of a capsule's caps, before the matrix.
 * @property {Geometry | null} geometry Of a hull or a mesh. Instances share one object.
 */

/**
 * @typedef {object} Geometry
 * @property {Float32Array} points Three numbers each.
 * @property {Uint32Array} indices Three for each triangle of a mesh. A hull has none.
 */

/** @typedef {{ fixture: number, point: Vec3, normal: Vec3, distance: number }} Hit */

/** A park as the server sent it, as in <plaza/park.h>. */
export class Park {
  #heap;
  #c;
  #client;
  /** @type {Map<number, Geometry>} */
  #geometries = new Map();

  /**
   * @param {Heap} heap
   * @param {{ park(): unknown }} client
   */
  constructor(heap, client) {
    this.#heap = heap;
    this.#c = heap.c;
    this.#client = client;
  }

  get #owner() {
    if (this.#client.park() !== this) throw new PlazaError("state", "the client is no longer in this park");
    return this.#heap.addressOf(this.#client);
  }

  get #self() {
    return this.#c.plaza_web_park(this.#owner);
  }

  /** @returns {ParkInfo} */
  info() {
    return this.#heap.get(
      144,
      (to, size) => this.#c.plaza_park_get_info(this.#self, to, size),
      (from) => ({
        name: from.text(PARK_NAME_SIZE),
        min: from.vec3(),
        max: from.vec3(),
        maxSpeed: from.f32(),
        jumpHeight: from.f32(),
        avatarRadius: from.f32(),
        avatarHeight: from.f32(),
        stepHeight: from.f32(),
        slopeLimit: from.f32(),
        gravity: from.f32(),
        canFly: from.flag(),
        enterAnywhere: from.flag(),
        venueCount: from.u32(),
        platformCount: from.u32(),
        fixtureCount: from.u32(),
        revision: from.u32(),
        missingMeshes: from.u32(),
      }),
    );
  }

  /** @returns {Venue[]} */
  venues() {
    return Array.from({ length: this.info().venueCount }, (_, index) =>
      this.#heap.get(
        80,
        (to, size) => this.#c.plaza_park_get_venue(this.#self, index, to, size),
        (from) => ({ index, name: from.text(PARK_NAME_SIZE), position: from.vec3(), yaw: from.f32() }),
      ),
    );
  }

  /** @returns {Platform[]} */
  platforms() {
    return Array.from({ length: this.info().platformCount }, (_, index) =>
      this.#heap.get(
        112,
        (to) => this.#c.plaza_web_get_platform(this.#owner, index + 1, to),
        (from) => ({ number: index + 1, name: from.text(PARK_NAME_SIZE), matrix: from.matrix() }),
      ),
    );
  }

  /** All fixtures, by index. */
  fixtures() {
    return Array.from({ length: this.info().fixtureCount }, (_, index) => /** @type {Fixture} */ (this.fixture(index)));
  }

  /** @returns {Fixture | null} */
  fixture(/** @type {number} */ index) {
    const [heap, c, park] = [this.#heap, this.#c, this.#self];
    return heap.find(
      120,
      (to, size) => c.plaza_park_get_fixture(park, index, to, size),
      (from) => {
        const start = { index, name: from.text(PARK_NAME_SIZE), min: from.skip(8).vec3(), max: from.vec3() };
        const [kind, venue] = [FIXTURE_KINDS[from.u32()], from.u32()];
        return {
          ...start,
          kind,
          venue: venue === NO_VENUE ? null : venue,
          platform: from.u32(),
          revision: from.u32(),
          key: from.u32(),
          mode: MODES[from.u32()],
          matrix: heap.at(c.plaza_web_fixture_transform(park, index)).matrix(),
          pieces: heap.list(
            72,
            (to, capacity) => c.plaza_web_get_pieces(park, index, to, capacity),
            (piece) => this.#readPiece(piece),
          ),
        };
      },
    );
  }

  /** @returns {Piece} */
  #readPiece(/** @type {Cursor} */ from) {
    const piece = { shape: SHAPES[from.u32()], matrix: from.matrix(), length: from.f32() };
    const [points, pointCount, indices, indexCount] = [from.u32(), from.u32(), from.u32(), from.u32()];
    if (points && !this.#geometries.has(points)) {
      const { buffer } = this.#heap.view;
      this.#geometries.set(points, {
        points: new Float32Array(buffer, points, 3 * pointCount).slice(),
        indices: new Uint32Array(buffer, indices, indexCount).slice(),
      });
    }
    return { ...piece, geometry: this.#geometries.get(points) ?? null };
  }

  /**
   * The first solid that a sphere meets on its way, with platforms where they are at the last update. What it overlaps
   * at its start is ignored, and so are bodies.
   * @param {Vec3} origin
   * @param {Vec3} delta
   * @param {number} [radius] With 0 it is a ray.
   * @returns {Hit | null}
   */
  cast(origin, delta, radius = 0) {
    const heap = this.#heap;
    return heap.find(
      48,
      (hit) => this.#c.plaza_web_cast(this.#owner, borrowVec3(heap, origin), borrowVec3(heap, delta), radius, hit),
      (from) => ({
        fixture: Number(from.skip(8).u64()),
        point: from.vec3(),
        normal: from.vec3(),
        distance: from.f32(),
      }),
    );
  }
}
