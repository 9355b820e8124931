// What needs no browser: the module, the checks on arguments, and the connection over a WebSocket that goes nowhere.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { beforeEach, test } from "node:test";

import { Inbox } from "../../build/web/plaza-client/inbox.js";
import { load } from "../../build/web/plaza-client/index.js";
import { Connection } from "../../build/web/plaza-client/connection.js";

const wasm = readFileSync("build/web/plaza-client/plaza.wasm");
const plaza = await load(wasm);
const HOME = "ws://127.0.0.1:1";
let sockets;

globalThis.WebSocket = class {
  static OPEN = 1;
  readyState = 0;
  bufferedAmount = 0;
  sent = [];

  constructor(url) {
    this.url = url;
    sockets.push(this);
  }

  send(bytes) {
    this.sent.push(...bytes);
  }

  close() {
    this.readyState = 3;
  }
};

beforeEach(() => void (sockets = []));

function openLink() {
  const connection = new Connection(HOME, () => {});
  connection.dial(HOME, false);
  sockets[0].readyState = WebSocket.OPEN;
  assert.equal(connection.receive().kind, "opened");
  return connection;
}

test("the module has the instructions of the four-lane layer", () => {
  const opcodes = { "f32x4.mul": 0xe6, "f32x4.sqrt": 0xe3, "f32x4.pmin": 0xea, "i32x4.bitmask": 0xa4 };
  for (const [name, opcode] of Object.entries(opcodes)) {
    // Three given bytes come by chance in one of thirty files of this size.
    const count = wasm.toString("latin1").split(String.fromCharCode(0xfd, opcode, 1)).length - 1;
    assert.ok(count >= 5, `${count} of ${name}`);
  }
});

test("a ticket goes in clear only to loopback", () => {
  const client = plaza.createClient();
  for (const url of ["ws://park.invalid", "ws://127.0.0.1.park.invalid", "ws://localhost@park.invalid"]) {
    assert.throws(() => client.connect(url), { status: "argument", message: /in clear/ });
  }
  assert.throws(() => client.connect("127.0.0.1:7777"), { status: "argument", message: /not a wss/ });
  client.destroy();
  assert.deepEqual(sockets, []);

  const connection = openLink();
  connection.dial("ws://park.invalid", true);
  assert.match(connection.receive().why, /in clear/);
  assert.equal(sockets.length, 1);
});

test("bad arguments are refused, and change nothing", () => {
  const client = plaza.createClient();
  assert.throws(() => client.connect(HOME, { name: "x".repeat(48) }), { name: "PlazaError", status: "argument" });
  assert.throws(() => client.connect(HOME, { name: "a\0b" }), /NUL/);
  assert.throws(() => client.connect(HOME, { credential: "guest:1" }), { status: "argument", message: /credential/ });
  assert.throws(() => client.setPlayback("fast"), /none of faithful, live/);
  assert.throws(() => client.update(NaN), /not a time/);
  for (const capacity of [-1, 0.5, NaN, 2 ** 32])
    assert.throws(() => client.setFarCrowd(capacity), /number of figures/);
  assert.throws(() => client.setFarCrowd(200001), { status: "limit" });
  assert.deepEqual([client.figures().count, client.figures().data.length, client.tracking(1n)], [0, 0, null]);
  assert.throws(() => client.setTracking({ expression: new Float32Array(9) }), /8 weights/);
  assert.throws(() => client.setTracking({ expression: [NaN] }), /not finite/);
  assert.throws(() => client.life.request("x", { list: [1] }), /the field "list"/);
  assert.throws(() => client.life.request("x", { text: "é".repeat(48) }), /96 bytes/);
  assert.throws(() => client.life.say("nearby", "Hello"), { status: "state" });
  for (const timeoutMs of [1, -1, NaN]) assert.throws(() => plaza.createClient({ timeoutMs }), { status: "config" });
  assert.throws(() => plaza.createRig("{"), { name: "PlazaError" });
  assert.deepEqual([client.info().state, client.park(), client.poll(), sockets], ["offline", null, null, []]);

  client.connect(HOME);
  assert.throws(() => client.connect(HOME), { status: "state" });
  client.destroy();
  client.destroy();
  assert.deepEqual(
    sockets.map(({ readyState }) => readyState),
    [3],
  );
  assert.throws(() => client.update(), /destroyed/);
});

test("a character can be animated, blown at and read, also after the memory has grown", () => {
  const files = ["body", "ponytail"].map((name) => readFileSync(`client-sdk/rigs/${name}.json`));
  const rig = plaza.createRig(...files);
  const secondary = plaza.createSecondary();
  const id = 2n ** 63n;
  secondary.dress(id, rig);
  plaza.createRig(...files, " ".repeat(8 << 20) + '{ "plaza_rig": 1 }').destroy();
  rig.destroy();
  secondary.place(id, { x: 5, y: 0, z: 0 }, { x: 0, y: 0, z: 0, w: 1 });
  assert.equal(rig.bones[0].parent, -1);
  secondary.animate(id, Float32Array.of(0, 3, 0, 0, 0, 0, 1, 1), Uint32Array.of(0));
  secondary.setWind({ x: 20, y: 0, z: 0 });
  for (let frame = 0; frame < 60; frame++) secondary.update(1 / 60);
  const bones = secondary.bones(id);
  assert.deepEqual([bones.length, bones[1], secondary.detail(id)], [8 * rig.bones.length, 3, "full"]);
  assert.equal(secondary.bones(id, bones), bones);
  assert.ok(secondary.points(id, 0).at(-3) > 0.05);

  secondary.setView({ x: 0, y: 0, z: 0 }, { x: -1, y: 0, z: 0 }, 0.5);
  for (let frame = 0; frame < 60; frame++) secondary.update(1 / 60);
  assert.equal(secondary.detail(id), "rest");
  secondary.remove(id);
  assert.deepEqual([secondary.bones(id).length, secondary.detail(id)], [0, null]);
  secondary.destroy();
});

test("a slow socket gets only what is reliable", () => {
  const connection = openLink();
  connection.send(Uint8Array.of(1), false);
  sockets[0].bufferedAmount = 5000;
  connection.send(Uint8Array.of(2), false);
  connection.send(Uint8Array.of(3), true);
  assert.deepEqual([sockets[0].sent, connection.bytesSent], [[1, 3], 2]);
});

test("a second socket takes over once it is reported, unless the first speaks again", () => {
  const connection = openLink();
  connection.dial(HOME, false);
  sockets[0].onmessage({ data: new ArrayBuffer(1) });
  assert.deepEqual([connection.receive().kind, connection.receive(), sockets[1].readyState], ["message", undefined, 3]);

  connection.dial("ws://127.0.0.1:2", false);
  sockets[2].readyState = WebSocket.OPEN;
  connection.send(Uint8Array.of(1), true);
  assert.equal(connection.receive().kind, "opened");
  connection.send(Uint8Array.of(2), true);
  assert.deepEqual([sockets[0].sent, sockets[0].readyState, sockets[2].sent], [[1], 3, [2]]);
});

test("what waits for an update is bounded", () => {
  const connection = openLink();
  for (let i = 0; i < 5000; i++) sockets[0].onmessage?.({ data: new ArrayBuffer(1000) });
  assert.deepEqual([connection.receive().kind, connection.receive(), sockets[0].readyState], ["closed", undefined, 3]);
});

test("events that nobody polls are condensed, stay paired, and are bounded", () => {
  const inbox = new Inbox();
  const event = (kind, subject = 0n) => ({ kind, subject, number: 0, fixture: 0, name: "", reason: "", time: 0 });
  const drain = () => {
    const kinds = [];
    for (let next; (next = inbox.take());) kinds.push(next.kind);
    return kinds;
  };
  const after = (...kinds) => (kinds.forEach((kind) => inbox.condense(event(kind, 1n))), drain());
  assert.deepEqual(after("avatarEntered", "avatarProfile", "actionStarted", "actionEnded", "avatarLeft"), []);
  assert.deepEqual(after("avatarLeft", "avatarEntered", "avatarJumped", "avatarJumped"), [
    "avatarLeft",
    "avatarEntered",
    "avatarJumped",
  ]);
  assert.deepEqual(after("interrupted", "restarted", "interrupted", "resumed"), ["interrupted", "restarted"]);

  for (let i = 0; i < 10000; i++) inbox.add(event("message"));
  const kinds = drain();
  assert.deepEqual([kinds.length, kinds[0], kinds[1]], [8192, "overflow", "message"]);
});
