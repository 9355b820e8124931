// The park for browsers, used as a visitor would: by keys, fingers and buttons. The tests follow on from one another.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";

import { Resolution } from "../../client-sdk/examples/park/view/resolution.js";
import { launchChromium } from "./support/chromium.js";
import { press, shows } from "./support/pages.js";
import { folder, kill, startServer, until } from "./support/programs.js";

const MARKUP = "<img src=x onerror=alert(1)><b>Ben";
// Pixels are drawn in software, so there are few of them.
const DESKTOP = { viewport: { width: 720, height: 480 }, deviceScaleFactor: 0.3 };
const PHONE = { viewport: { width: 360, height: 640 }, deviceScaleFactor: 0.3, hasTouch: true, isMobile: true };

/** Everyone arrives within reach of each other, facing a wall 4 m to the north. */
const PARK = {
  name: "Yard",
  boundary: { min: [-15, 0, -15], max: [15, 10, 26] },
  spawns: [{ position: [0, 0, 0], yaw_degrees: 180, radius: 0.3 }],
  solids: [{ center: [0, 1.5, -4.15], size: [30, 3, 0.3] }],
  venues: [
    {
      name: "Tea Stall",
      position: [10, 0, -12],
      solids: [{ center: [0, 1.5, -1], size: [6, 3, 3] }],
      zones: [{ center: [0, 2, 3], size: [6, 4, 4] }],
    },
  ],
};

/** The festival's, without the guide, and with starting cards that always allow a fox to be swapped for a moon. */
const RULES = `${readFileSync("server/parks/festival.lua", "utf8")}
plaza.npc = function() end
function on.join(e)
  state.visited[e.account] = {}
  plaza.grant { account = e.account, items = { fox = 2, moon = 2 } }
end`;

const SETTINGS = ["--park", join(folder, "park.json"), "--rules", join(folder, "rules.lua")];
const open = (websocket) =>
  startServer(
    [
      ...SETTINGS,
      "--allow-guests",
      "--timeout-s=120",
      "--web-root=build/web/park",
      "--store",
      join(folder, "plaza.db"),
    ],
    websocket,
  );

const problems = [];
let browser, server, ada, ben;

async function openSession(name, device) {
  const page = await browser.newPage(device);
  page.setDefaultTimeout(60000);
  page.on("pageerror", (error) => problems.push(error));
  page.on("console", (message) => message.text().startsWith("THREE.") && problems.push(message.text()));
  await page.goto(`${server.url.replace("ws:", "http:")}/?name=${encodeURIComponent(name)}`);
  await page.getByRole("img", { name: "2 fox" }).waitFor();
  return page;
}

const person = async (name) => (await server.admin("people")).people.find((other) => other.name === name);
const figure = (page, label) => page.locator(`#figures dt:text-is("${label}") + dd`).textContent();
const holds = (page, cards) => page.getByRole("img", { name: cards }).waitFor();

before(async () => {
  writeFileSync(SETTINGS[1], JSON.stringify(PARK));
  writeFileSync(SETTINGS[3], RULES);
  [browser, server] = await Promise.all([launchChromium(), open()]);
  [ada, ben] = await Promise.all([openSession("Ada", DESKTOP), openSession(MARKUP, PHONE)]);
});
afterEach(() => assert.deepEqual(problems.splice(0), []));
after(() => browser?.close());

test("two visitors swap cards, and a name with markup stays text throughout", async () => {
  await shows(ada, "#tags", MARKUP);
  await shows(ada, "#prompt-person", MARKUP);
  await until(async () => {
    await press(ben, "Swap"); // It declines to open until Ada's cards are known.
    return ben.locator("#panel").isVisible();
  });
  await press(ben, "fox", ben.getByRole("group", { name: "You give" }));
  await press(ben, "moon", ben.getByRole("group", { name: "You get" }));
  await press(ben, "Offer");
  await shows(ada, "#offers", `${MARKUP} offers a fox for your moon`);
  assert.equal(await ada.locator("img").count(), 0);
  await press(ada, "Accept");
  await Promise.all([holds(ada, "3 fox"), holds(ada, "1 moon"), holds(ben, "1 fox"), holds(ben, "3 moon")]);
});

test("a visitor greets, and sticks a card", async () => {
  await press(ada, "Greet");
  await shows(ada, "#toasts", `You greeted ${MARKUP}`);
  await press(ada, "Stick a card");
  await holds(ada, /4 fox|2 moon/);
});

test("on a phone everything fits, and the stick walks", async () => {
  for (const control of await ben.locator("button:visible, #stick, .card:visible").all()) {
    const { x, y, width, height } = await control.boundingBox();
    assert.ok(x >= 0 && y >= 0 && x + width <= 360 && y + height <= 640, await control.textContent());
  }
  const { x, y, width, height } = await ben.locator("#stick").boundingBox();
  const screen = await ben.context().newCDPSession(ben);
  const touch = (type, ...touchPoints) => screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", { x: x + width / 2, y: y + height / 2 });
  await touch("touchMove", { x: x + width / 2, y });
  await until(async () => (await person(MARKUP)).position[2] < -3.5);
  await touch("touchEnd");
});

test("the overlay outlines the park, measures the connection and switches playback", async () => {
  await press(ada, "Overlay");
  await ada.getByLabel("Colliders").check({ force: true });
  await until(async () => (await figure(ada, "Outlined")) === "2");
  await ada.getByLabel("Triggers").check({ force: true });
  await until(async () => (await figure(ada, "Outlined")) === "3");
  await until(async () => parseFloat(await figure(ada, "Down")) > 0);
  await until(async () => (await figure(ada, "Animated")) === "2, 2 with physics");
  await until(async () => parseInt(await figure(ada, "Delay")) > 0);
  await until(async () => parseInt(await figure(ada, "Close delay")) > 0);
  assert.match(await figure(ada, "Far crowd"), /^\d+ figures$/);
  await ada.getByLabel("Live").check({ force: true });
  await until(async () => (await figure(ada, "Delay")) === "0 ms");
  await ada.keyboard.down("Shift");
  await ada.keyboard.down("KeyS");
  await until(async () => (await figure(ada, "Instanced")) === "1");
  await ada.keyboard.up("KeyS");
});

test("a performer has a name tag from further away than anyone else", async () => {
  await server.admin("feature", { account: (await person(MARKUP)).account });
  await shows(ada, "#tags .performer", MARKUP);
});

test("keys walk, relative to the camera", async () => {
  await ben.close();
  await ada.keyboard.down("KeyW");
  await until(async () => (await person("Ada")).position[2] < -3.5);
  await ada.keyboard.up("KeyW");
  await ada.keyboard.down("ArrowRight");
  await until(async () => (await person("Ada")).position[0] > 2);
  await ada.keyboard.up("ArrowRight");
  await ada.keyboard.up("Shift");
});

test("a visitor travels to a venue, sees it from its viewpoint, and opens its chest", async () => {
  assert.equal(await figure(ada, "Camera"), "following");
  await press(ada, "Travel");
  await press(ada, "Tea Stall");
  await shows(ada, "#place", "Tea Stall");
  await until(async () => (await figure(ada, "Camera")) === "at the viewpoint");
  await press(ada, "Open the chest");
  await shows(ada, "#points", "60 points");
});

test("a visitor changes outfit", async () => {
  await press(ada, "Outfit");
  const unworn = ada.locator('.swatches [aria-pressed="false"]').first();
  const name = await unworn.getAttribute("aria-label");
  await unworn.click({ force: true });
  await ada.getByRole("button", { name, exact: true, pressed: true }).waitFor();
  await press(ada, "Close");
});

test("the page tells of an interruption, a restart and a kick, and joins again", async () => {
  await kill(server.child);
  await shows(ada, "#status", "Connection interrupted");
  server = await open(new URL(server.url).host);
  await shows(ada, "#toasts", "The server has restarted, and you are back");
  const { account } = await until(() => person("Ada"));
  await server.admin("kick", { account, message: "closing time" });
  await shows(ada, "#status", /Disconnected.*closing time/is);
  await press(ada, "Join again");
  await shows(ada, "#place", "Yard");
});

test("a visitor who leaves the page leaves the park, without waiting for a time-out", async () => {
  await until(() => person("Ada"));
  await ada.goto("about:blank");
  await until(async () => !(await person("Ada")));
});

test("resolution settles where frames are quick enough, and returns when they are cheap", () => {
  const resolution = new Resolution();
  const run = (fullFrameMs) => {
    for (let i = 0; i < 20000; i++) resolution.observe(Math.max(fullFrameMs * resolution.scale ** 2, 16.7));
    return resolution.scale;
  };
  assert.ok(run(60) > 0.5 && resolution.frameMs <= 24);
  assert.equal(run(1000), 0.4);
  assert.equal(run(10), 1);
});
