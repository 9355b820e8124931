// The Plaza client SDK, compiled to WebAssembly. Units are metres and radians, +Y is up, and yaw 0 faces +Z.
import { Client } from "./client.js";
import { Heap } from "./heap.js";
import { Rig } from "./rig.js";
import { Secondary } from "./secondary.js";
import { transportImports } from "./transport.js";

export { PlazaError } from "./error.js";
export { FIGURE } from "./figures.js";
export { PARK_ID, idKind, venueId, venueIndex } from "./values.js";

/** @typedef {import("./client.js").Client} PlazaClient */
/** @typedef {import("./client.js").ClientConfig} ClientConfig */
/** @typedef {import("./client.js").ConnectOptions} ConnectOptions */
/** @typedef {import("./client.js").Info} Info */
/** @typedef {import("./client.js").Input} Input */
/** @typedef {import("./client.js").Movement} Movement */
/** @typedef {import("./client.js").Playback} Playback */
/** @typedef {import("./avatars.js").Avatar} Avatar */
/** @typedef {import("./error.js").Status} Status */
/** @typedef {import("./events.js").PlazaEvent} PlazaEvent */
/** @typedef {import("./figures.js").Figures} Figures */
/** @typedef {import("./life.js").Life} Life */
/** @typedef {import("./life.js").Holding} Holding */
/** @typedef {import("./life.js").Prop} Prop */
/** @typedef {import("./life.js").Relation} Relation */
/** @typedef {import("./life.js").RequestNumber} RequestNumber */
/** @typedef {import("./park.js").Park} Park */
/** @typedef {import("./park.js").ParkInfo} ParkInfo */
/** @typedef {import("./park.js").Fixture} Fixture */
/** @typedef {import("./park.js").Geometry} Geometry */
/** @typedef {import("./park.js").Hit} Hit */
/** @typedef {import("./park.js").Piece} Piece */
/** @typedef {import("./park.js").Platform} Platform */
/** @typedef {import("./park.js").Venue} Venue */
/** @typedef {import("./play.js").Body} Body */
/** @typedef {import("./play.js").BodyInfo} BodyInfo */
/** @typedef {import("./play.js").Controls} Controls */
/** @typedef {import("./play.js").Play} Play */
/** @typedef {import("./play.js").Stance} Stance */
/** @typedef {import("./play.js").Use} Use */
/** @typedef {import("./rig.js").Bone} Bone */
/** @typedef {import("./rig.js").Rig} PlazaRig */
/** @typedef {import("./secondary.js").Secondary} PlazaSecondary */
/** @typedef {import("./secondary.js").SecondaryConfig} SecondaryConfig */
/** @typedef {import("./tracking.js").TrackedPart} TrackedPart */
/** @typedef {import("./tracking.js").Tracking} Tracking */
/** @typedef {import("./values.js").Action} Action */
/** @typedef {import("./values.js").Fields} Fields */
/** @typedef {import("./values.js").Id} Id */
/** @typedef {import("./values.js").Pose} Pose */
/** @typedef {import("./values.js").Quat} Quat */
/** @typedef {import("./values.js").Vec3} Vec3 */

/** The C library links its standard error, which nothing here writes to. */
const BAD_DESCRIPTOR = () => 8;
const NO_FILES = { fd_close: BAD_DESCRIPTOR, fd_seek: BAD_DESCRIPTOR, fd_write: BAD_DESCRIPTOR };

/**
 * One instance of the module. Call `destroy` on what it makes, since the garbage collector cannot free that.
 * @typedef {object} Plaza
 * @property {string} version
 * @property {(config?: ClientConfig) => Client} createClient
 * @property {(config?: SecondaryConfig) => Secondary} createSecondary Hair and cloth.
 * @property {(...files: (string | ArrayBuffer | Uint8Array)[]) => Rig} createRig From the contents of VRM, glTF or JSON
 *   rig files, each of which adds to those before it.
 */

/**
 * @param {string | URL | BufferSource} [source] The address of plaza.wasm, or its bytes. By default it lies beside this
 *   script.
 * @returns {Promise<Plaza>}
 */
export async function load(source = new URL("plaza.wasm", import.meta.url)) {
  const bytes = typeof source === "string" || source instanceof URL ? await download(source) : source;
  const { instance } = await WebAssembly.instantiate(bytes, {
    transport: transportImports,
    wasi_snapshot_preview1: NO_FILES,
  });
  const heap = new Heap(instance);
  return {
    version: heap.at(heap.c.plaza_version()).text(),
    createClient: (config = {}) => new Client(heap, config),
    createSecondary: (config = {}) => new Secondary(heap, config),
    createRig: (...files) => new Rig(heap, files),
  };
}

/** @param {string | URL} url */
async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`cannot load ${url}: the server answered ${response.status}`);
  const bytes = await response.arrayBuffer();
  if (new TextDecoder().decode(bytes.slice(0, 4)) === "\0asm") return bytes;
  throw new Error(
    `cannot load ${url}: the server answered with ${response.headers.get("content-type")}, and not the module`,
  );
}
