// The operator's page in Chromium, on real servers with bots. With PLAZA_SCREENSHOTS, it leaves pictures in that folder.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";

import { chromium } from "playwright-core";

const MARKUP = "<img src=x onerror=alert(1)> 祭";
const LIMIT = { timeout: 180000 };
const program = (name) => join(process.env.PLAZA_BIN_DIR, name);
const folder = mkdtempSync(join(tmpdir(), "plaza-"));
const keys = join(folder, "keys.json");
const festival = ["--keys", keys, "--park", "server/parks/festival.json"];
let browser, token;

before(async () => {
  execFileSync(program("plaza-server"), ["--generate-keys", keys], { stdio: "pipe" });
  [token] = JSON.parse(readFileSync(keys, "utf8")).admin_tokens;
  const executablePath = process.env.PATH.split(delimiter)
    .map((each) => join(each, "chromium"))
    .find(existsSync);
  assert.ok(executablePath, "there is no chromium on the PATH");
  browser = await chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

function start(t, command, words, env) {
  const child = spawn(command, words, { env: { PATH: process.env.PATH, ...env } });
  const exited = once(child, "exit");
  const stop = () => child.kill("SIGKILL") && exited;
  t.after(stop);
  return Object.assign(child, { stop });
}

async function awaitLines(stream, ...markers) {
  const found = [];
  let seen = "";
  for await (const line of createInterface(stream)) {
    seen += `${line}\n`;
    if (line.includes(markers[found.length])) found.push(line.split(markers[found.length])[1]);
    if (found.length === markers.length) break;
  }
  assert.equal(found.length, markers.length, seen);
  stream.resume();
  return found;
}

async function startServer(t, words) {
  const child = start(t, program("plaza-server"), ["--listen=127.0.0.1:0", "--store=:memory:", ...words]);
  const [http, address] = await awaitLines(child.stderr, "serving HTTP on ", "listening on ");
  return { http, address, stop: child.stop };
}

function startBots(t, { address }, count) {
  const words = ["--connect", address, ...festival, "--clients", count, "--observers=1", "--duration=180", "--quiet"];
  start(t, program("plaza-load"), words).stdout.resume();
}

function startWalker(t, { address }, park, account, claims) {
  const words = [...park, "--mint-ticket", account, "--claims", JSON.stringify(claims)];
  const TICKET = execFileSync(program("plaza-server"), words, { encoding: "utf8" });
  start(t, program("plaza-walker"), [address, "180"], { TICKET }).stdout.resume();
}

/** Any script error, dialog or breach of the content policy fails the test. */
async function openPage(t, server, fragment, options = { viewport: { width: 1280, height: 800 } }) {
  const page = await browser.newPage(options);
  const faults = [];
  page.setDefaultTimeout(60000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on("console", (line) => /Content Security|Trusted|attribute d/.test(line.text()) && faults.push(line.text()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  const response = await page.goto(`http://${server.http}/console${fragment}`);
  assert.match(response.headers()["content-security-policy"], /^default-src 'none'; script-src 'self';/);
  return page;
}

const awaitText = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();

async function photograph(page, name) {
  const into = process.env.PLAZA_SCREENSHOTS;
  if (into) await page.screenshot({ path: join(into, `console-${name}.png`), fullPage: true });
}

/** The middle of all that is painted on the crowd's canvas, in its pixels, once there is something. */
async function findDots(page) {
  const find = () => {
    const canvas = document.querySelector("#crowd");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let [x, y, area] = [0, 0, 0];
    for (let i = 0; i < data.length / 4; i++) {
      if (data[4 * i + 3]) [x, y, area] = [x + (i % canvas.width), y + Math.floor(i / canvas.width), area + 1];
    }
    return area && { x: x / area, y: y / area, area, width: canvas.width, height: canvas.height };
  };
  let dots;
  while (!(dots = await page.evaluate(find))) await page.evaluate(() => new Promise(requestAnimationFrame));
  return dots;
}

test("a token opens the festival's crowd and health, which outlast a restart", LIMIT, async (t) => {
  const words = [...festival, "--rules", "server/parks/festival.lua", "--store", join(folder, "plaza.db")];
  const server = await startServer(t, words);
  startBots(t, server, 200);
  const page = await openPage(t, server, "");
  const logIn = async (text) => {
    await page.getByLabel("Admin token").fill(text);
    await page.getByRole("button", { name: "Open" }).click();
  };
  await logIn("鍵");
  await awaitText(page, "#refusal", "only printable ASCII");
  await logIn("not-the-admin-token");
  await awaitText(page, "#refusal", "does not accept this token");
  await photograph(page, "login");
  await logIn(token);

  await awaitText(page, "#count", /^200 people$/);
  await awaitText(page, "figure", /Clients\s*200\s*of 10,000 places/);
  await awaitText(page, "figure", /Load\s*\d+%/);
  await awaitText(page, "figure", /Tick time\s*[\d.]+ ms/);
  await awaitText(page, "figure", /Bandwidth out\s*[1-9][\d.]* .B\/s\s*[1-9][\d.]* .B\/s in/);
  await awaitText(page, "figure", /Store\s*\d+\/s\s*transactions/);
  await page.locator("figure .first[d*=' ']").nth(4).waitFor({ state: "attached" });
  assert.equal(await page.textContent("#park"), "Festival");
  assert.equal(await page.isVisible("#room"), false);
  const first = await findDots(page);
  assert.ok(first.area > 200, "the crowd is not drawn");
  while ((await findDots(page)).x === first.x);
  await photograph(page, "desktop");

  await server.stop();
  await awaitText(page, "#status", "does not answer");
  await startServer(t, ["--keys", keys, "--http-listen", server.http, "--park", "server/parks/playground.json"]);
  await awaitText(page, "#park", "Playground");
  await awaitText(page, "#count", /^0 people$/);
  await awaitText(page, "#status", "Live");

  await page.getByRole("button", { name: "Sign out" }).click();
  await page.reload();
  await page.getByLabel("Admin token").waitFor();
});

test("on a phone, a dot is where its person is, and a name with markup stays text", LIMIT, async (t) => {
  const path = join(folder, "park.json");
  writeFileSync(
    path,
    JSON.stringify({
      format: 1,
      name: "<b>Park</b>",
      boundary: { min: [0, 0, 0], max: [2000, 9, 2000] },
      spawns: [{ position: [1500, 0, 500] }],
      venues: [{ name: "<i>Stage</i>", position: [1400, 0, 600] }],
    }),
  );
  const park = ["--keys", keys, "--park", path];
  const server = await startServer(t, park);
  startWalker(t, server, park, "a&b+c <u>", { name: MARKUP });
  const page = await openPage(t, server, `#token=${token}`, {
    viewport: { width: 360, height: 740 },
    hasTouch: true,
    isMobile: true,
  });
  await awaitText(page, "#count", /^1 person$/);
  assert.equal(page.url(), `http://${server.http}/console`);

  // The spawn point is to the north-east, a quarter of the park from its middle.
  const { x, y, width, height } = await findDots(page);
  const quarter = (0.94 * Math.min(width, height)) / 4;
  assert.ok(Math.hypot(x - (width / 2 + quarter), y - (height / 2 - quarter)) < 12, `the dot is at ${x}, ${y}`);
  await page.tap("#layers", { position: { x, y } });
  await awaitText(page, "#name", MARKUP);
  await page.getByLabel("Close").click();
  for (const [account, name] of [
    ["nobody", "Not on this server"],
    ["a&b+c <u>", MARKUP],
  ]) {
    await page.getByLabel("Find an account").fill(account);
    await page.keyboard.press("Enter");
    await awaitText(page, "#name", name);
  }
  assert.equal(await page.textContent("#park"), "<b>Park</b>");
  assert.equal(await page.locator("b, i, u, #person img").count(), 0);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  await photograph(page, "phone");
});

test("in a fleet, each room of the server can be chosen", LIMIT, async (t) => {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const redis = start(t, "redis-server", [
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
  await awaitLines(redis.stdout, "Ready to accept");
  const words = [...festival, "--fleet", "--store", `redis://127.0.0.1:${port}`, "--room-size=7", "--max-clients=14"];
  const server = await startServer(t, words);
  const page = await openPage(t, server, `#token=${token}`);
  await awaitText(page, "#count", /^0 people$/);
  startBots(t, server, 10);

  for (const people of [3, 7]) {
    const option = page.locator("#room option", { hasText: new RegExp(`: ${people}$`) });
    await page.locator("#room option", { hasText: /: 7$/ }).waitFor({ state: "attached" });
    const room = await option.getAttribute("value");
    await page.selectOption("#room", room);
    await awaitText(page, "#count", new RegExp(`^${people} people$`));
    const ask = async (path) =>
      (await fetch(`http://${server.http}/v1/${path}`, { headers: { Authorization: `Bearer ${token}` } })).json();
    const cursor = Buffer.from((await ask(`crowd?room=${room}`)).crowd, "base64").readUInt32LE();
    assert.equal((await ask(`people?cursor=${cursor}`)).people[0].room, room);
  }

  const other = await openPage(t, await startServer(t, words), `#token=${token}`);
  await other.locator("#room option:disabled", { hasText: `7, on ${server.address}` }).waitFor({ state: "attached" });
});
