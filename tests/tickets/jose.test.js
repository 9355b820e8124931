// Tickets from npm's jose, against the real server and the real SDK. scripts/test-tools runs it.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";

import { SignJWT, exportJWK, generateKeyPair, importJWK, jwtVerify } from "jose";

const program = (name) => join(process.env.PLAZA_BIN_DIR, name);
const folder = mkdtempSync(join(tmpdir(), "plaza-"));
const keysFile = join(folder, "keys.json");
const secret = randomBytes(48);
const backend = await generateKeyPair("EdDSA", { extractable: true });
let server, serverKey, address, generated;

before(async () => {
  serverKey = execFileSync(program("plaza-server"), ["--generate-keys", keysFile], { encoding: "utf8", stdio: "pipe" });
  const keys = JSON.parse(readFileSync(keysFile, "utf8"));
  [generated] = keys.ticket_keys;
  keys.ticket_keys.push({ ...(await exportJWK(backend.publicKey)), kid: "backend" }, await exportJWK(secret));
  writeFileSync(keysFile, JSON.stringify(keys));
  const words = ["--keys", keysFile, "--listen=127.0.0.1:0", "--store=:memory:", "--log-format=json"];
  server = spawn(program("plaza-server"), words);
  for await (const line of createInterface(server.stderr)) {
    address = JSON.parse(line).message.split("listening on ")[1];
    if (address) break;
  }
});

after(async () => {
  server.kill();
  await once(server, "exit");
  rmSync(folder, { recursive: true });
});

const ticket = (header) =>
  new SignJWT({ park: "Field" })
    .setProtectedHeader(header)
    .setSubject("ada")
    .setAudience("plaza")
    .setJti(randomUUID())
    .setIssuedAt()
    .setExpirationTime("2m");

function logIn(text) {
  const env = { SERVER_KEY: serverKey, TICKET: text };
  const { stdout, stderr } = spawnSync(program("plaza-walker"), [address, "2"], { env, encoding: "utf8" });
  return stdout + stderr;
}

test("a ticket of either algorithm admits once", async () => {
  const signers = [
    [{ alg: "HS256" }, secret],
    [{ alg: "EdDSA", kid: "backend" }, backend.privateKey],
    [{ alg: "Ed25519", kid: generated.kid }, await importJWK(generated, "Ed25519")],
  ];
  for (const [header, key] of signers) {
    const text = await ticket(header).sign(key);
    assert.match(logIn(text), /^Entering Field/);
    assert.match(logIn(text), /has been used already \(PLAZA_ERR_TICKET\)/);
  }
});

test("a ticket that is expired, for another audience or from a stranger is refused", async () => {
  const hs256 = () => ticket({ alg: "HS256" });
  assert.match(logIn(await hs256().setExpirationTime("1 minute ago").sign(secret)), /expired/);
  assert.match(logIn(await hs256().setAudience("shop").sign(secret)), /"aud"/);
  assert.match(logIn(await hs256().sign(randomBytes(32))), /wrong signature/);
  assert.match(logIn(await ticket({ alg: "HS384" }).sign(secret)), /HS256 or EdDSA/);
});

test("jose accepts a ticket that the server mints", async () => {
  const text = execFileSync(program("plaza-server"), ["--keys", keysFile, "--mint-ticket=zoë"], { encoding: "utf8" });
  const { kty, crv, x } = generated;
  const { payload } = await jwtVerify(text.trim(), await importJWK({ kty, crv, x }, "EdDSA"), { audience: "plaza" });
  assert.equal(payload.sub, "zoë");
});
