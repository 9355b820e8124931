// The example backend, between a real Redis, the real server and the real SDK. scripts/test-tools runs it.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { createClient } from "@redis/client";

const program = (name) => join(process.env.PLAZA_BIN_DIR, name);
const folder = mkdtempSync(join(tmpdir(), "plaza-"));
const keys = join(folder, "keys.json");
const children = [];
const run = (name, words, env) => execFileSync(program(name), words, { encoding: "utf8", stdio: "pipe", env });

function start(command, words, env = process.env) {
  children.unshift(spawn(command, words, { env }));
  return children[0];
}

async function awaitLines(stream, ...markers) {
  const found = [];
  for await (const line of createInterface(stream)) {
    if (line.includes(markers[found.length])) found.push(line.split(markers[found.length])[1]);
    if (found.length === markers.length) break;
  }
  stream.resume();
  return found;
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

after(async () => {
  for (const child of children) if (child.kill()) await once(child, "exit");
  rmSync(folder, { recursive: true });
});

test("the backend pays once a day, sells fortunes, and may handle any event again", { timeout: 120000 }, async (t) => {
  const port = await freePort();
  const url = `redis://127.0.0.1:${port}`;
  const redisServer = start("redis-server", [
    "--bind",
    "127.0.0.1",
    "--port",
    port,
    "--dir",
    folder,
    "--appendonly",
    "yes",
    "--appendfsync",
    "always",
    "--save",
    "",
  ]);
  await awaitLines(redisServer.stdout, "Ready to accept");
  run("plaza-server", ["--generate-keys", keys]);
  const server = start(program("plaza-server"), [
    "--keys",
    keys,
    "--listen=127.0.0.1:0",
    "--store",
    url,
    "--events",
    url,
  ]);
  const [http, address] = await awaitLines(server.stderr, "serving HTTP on ", "listening on ");
  const [PLAZA_TOKEN] = JSON.parse(readFileSync(keys, "utf8")).admin_tokens;
  const startBackend = () =>
    start(process.execPath, ["server/examples/backend.js", url, `http://${http}`], { PLAZA_TOKEN });
  const redis = await createClient({ url }).connect();
  t.after(() => redis.destroy());
  const caughtUp = async () => {
    const isDone = ([group]) => group?.pending === 0 && group.lag === 0 && group["entries-read"] > 0;
    while (!isDone(await redis.xInfoGroups("plaza:events").catch(() => []))) await sleep(20);
  };
  const ask = () =>
    run("plaza-asker", [address, "fortune"], { TICKET: run("plaza-server", ["--keys", keys, "--mint-ticket=ada"]) });

  const backend = startBackend();
  await caughtUp();
  assert.match(ask(), /^PLAZA_OK \nfortune: .*uck.*\nI have 7 coins/);
  await caughtUp();
  backend.kill();
  await once(backend, "exit");
  await redis.xGroupDestroy("plaza:events", "backend");
  startBackend();
  await caughtUp();
  assert.match(ask(), /I have 4 coins/);
  assert.match(ask(), /I have 1 coins/);
  assert.match(ask(), /^PLAZA_ERR_REFUSED a fortune costs three coins\nI have 1 coins/);
});
