// The native programs, for tests. Whatever is started here ends with the test file.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

const program = (name) => join(process.env.PLAZA_BIN_DIR, name);
const children = [];

export const folder = mkdtempSync(join(tmpdir(), "plaza-"));
const keys = join(folder, "keys.json");
const useKeys = (...words) => execFileSync(program("plaza-server"), words, { encoding: "utf8", stdio: "pipe" });
useKeys("--generate-keys", keys);

after(async () => {
  for (const child of children) await kill(child);
  rmSync(folder, { recursive: true });
});

export async function kill(child) {
  if (child.kill("SIGKILL")) await once(child, "exit");
}

export const ticketFor = (account, park = "Festival") =>
  useKeys("--keys", keys, "--mint-ticket", account, "--claims", JSON.stringify({ park })).trim();

/** Returns the first result that is true. */
export async function until(condition) {
  for (const deadline = Date.now() + 60000; Date.now() < deadline; await sleep(20)) {
    const result = await condition();
    if (result) return result;
  }
  throw new Error(`this never came true: ${condition}`);
}

/** `said` waits for a line with these words, and returns the rest of it. */
export function start(name, words, env = {}) {
  const child = spawn(program(name), words, { env });
  children.unshift(child);
  const lines = [];
  for (const stream of [child.stdout, child.stderr]) createInterface(stream).on("line", (line) => lines.push(line));
  let ended = false;
  child.on("close", () => (ended = true));
  const find = (marker) => lines.find((line) => line.includes(marker));
  const said = async (marker) => {
    await until(() => ended || find(marker));
    if (!find(marker)) throw new Error(`${name} ended without saying "${marker}":\n${lines.join("\n")}`);
    return find(marker).split(marker)[1];
  };
  return { child, said };
}

/** A server has a new store, unless the words name one. */
export async function startServer(words, websocket = "127.0.0.1:0", { keyless = false } = {}) {
  const { child, said } = start("plaza-server", [
    ...(keyless ? [] : ["--keys", keys]),
    ...(words.includes("--store") ? [] : ["--store", join(folder, `${randomUUID()}.db`)]),
    "--listen=127.0.0.1:0",
    "--store=:memory:",
    "--websocket-listen",
    websocket,
    ...words,
  ]);
  const http = keyless ? "" : await said("serving HTTP on ");
  const headers = { authorization: `Bearer ${JSON.parse(readFileSync(keys, "utf8")).admin_tokens[0]}` };
  const admin = async (path, body) => {
    const response = await fetch(`http://${http}/v1/${path}`, {
      headers,
      method: body ? "POST" : "GET",
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  };
  const metrics = async () => (await fetch(`http://${http}/metrics`, { headers })).text();
  return { child, admin, metrics, url: await said("serving WebSocket on "), address: await said("listening on ") };
}
