// The fairground in two pages on a mobile link: one with keys and one with fingers. The tests follow on from one another.
import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";

import { launchChromium } from "./support/chromium.js";
import { press, shows } from "./support/pages.js";
import { startServer, until } from "./support/programs.js";
import { mobileLink } from "./support/relay.js";

// Pixels are drawn in software, so there are few of them.
const DESKTOP = { viewport: { width: 720, height: 480 }, deviceScaleFactor: 0.3 };
const PHONE = { viewport: { width: 360, height: 640 }, deviceScaleFactor: 0.3, hasTouch: true, isMobile: true };
const [SOUTH, EAST] = [0, Math.PI / 2];

const problems = [];
let browser, server, ada, ben;

const person = async (name) => (await server.admin("people")).people.find((other) => other.name === name);
const offers = (page, label) => shows(page, "#deeds button", label);

async function openSession(name, device, address) {
  const page = await browser.newPage(device);
  page.setDefaultTimeout(60000);
  page.on("pageerror", (error) => problems.push(error));
  page.on("console", (message) => message.text().startsWith("THREE.") && problems.push(message.text()));
  await page.goto(`${address.replace("ws:", "http:")}/?name=${name}`);
  await shows(page, "#place", "Midway");
  return Object.assign(page, { name, account: (await person(name)).account });
}

/** The page names the zone once it has had the teleport, and turned its camera. */
async function put(page, position, yaw, zone) {
  await server.admin("teleport", { account: page.account, position, yaw });
  await shows(page, "#place", zone);
}

async function holdKey(page, code, condition) {
  await page.keyboard.down(code);
  await until(async () => condition((await person(page.name)).position));
  await page.keyboard.up(code);
}

before(async () => {
  const park = ["--park=server/parks/fairground.json", "--rules=server/parks/fairground.lua"];
  [browser, server] = await Promise.all([
    launchChromium(),
    startServer([...park, "--allow-guests", "--timeout-s=120", "--web-root=build/web/park"]),
  ]);
  const address = await mobileLink(server.url);
  [ada, ben] = await Promise.all([openSession("Ada", DESKTOP, address), openSession("Ben", PHONE, address)]);
});
afterEach(() => assert.deepEqual(problems.splice(0), []));
after(() => browser?.close());

test("a kick scores, and both pages show it", async () => {
  await server.admin("reset", { body: "Football", center: [-36, 0.3, 40] });
  await put(ada, [-37, 0, 40], EAST, "Pitch");
  await offers(ada, "Kick");
  await ada.keyboard.press("KeyF");
  await shows(ada, "#toasts", "Goal for red!");
  await shows(ben, "#score", "Red 1 : 0 Blue");
});

test("a finger picks up a shot, and smashes a crate with it", async () => {
  await put(ben, [-13, 0, 38.3], SOUTH, "Stall");
  await offers(ben, "Pick up");
  await ben.locator("#use").tap({ force: true });
  await until(async () => (await server.admin("get", { body: "Shot 1" })).holder === ben.account);
  await server.admin("reset", { body: "China 1", center: [-13, 1.3, 41] });
  await server.admin("body", { name: "Plinth", center: [-13, 0.5, 41], size: [1, 1, 1], mass: 500 });
  await offers(ben, "Throw");
  await ben.locator("#strike").tap({ force: true });
  await shows(ben, "#score", "Smashed: 1");
});

test("one drives a kart, with the other as a passenger", async () => {
  await put(ada, [-4.3, 0, -3], EAST, "Bay 1");
  await offers(ada, "Get in");
  await ada.keyboard.press("KeyE");
  await offers(ada, "Get out");
  await put(ben, [-4.3, 0, -3], EAST, "Bay 1");
  await press(ben, "Get in");
  await offers(ben, "Get out");
  await holdKey(ada, "KeyW", ([, , z]) => z < -8);
  assert.ok((await person("Ben")).position[2] < -6);
  await press(ben, "Get out");
  await ada.keyboard.press("KeyE");
  await until(async () => (await server.admin("get", { body: "Kart 1" })).riders.length === 0);
  await ben.close();
});

test("the ladder leads up the tower, and the pool bears a swimmer", async () => {
  await put(ada, [33, 0, 45], EAST, "Ladder");
  await holdKey(ada, "KeyW", ([x, y]) => x > 34 && y > 5.9);
  await put(ada, [45, 0, 45], EAST, "Pool");
  await until(async () => Math.abs((await person("Ada")).position[1] - 0.7) < 0.1);
});

test("the door opens to a ticket, and nobody was ever corrected", async () => {
  await put(ada, [8, 0, 45.5], SOUTH, "Ticket booth");
  await shows(ada, "#toasts", "Here is your ticket");
  await put(ada, [15, 0, 51], SOUTH, "Fairground");
  await holdKey(ada, "KeyW", ([, , z]) => z > 54);
  assert.match(await server.metrics(), /^plaza_corrections_total 0$/m);
});
