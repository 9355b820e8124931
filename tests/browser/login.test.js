// Who the park's page joins as, across reloads, tabs and restarts of the server.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { launchChromium } from "./support/chromium.js";
import { press, shows } from "./support/pages.js";
import { folder, kill, start, startServer, ticketFor, until } from "./support/programs.js";

const PARK = {
  name: "Yard",
  boundary: { min: [-15, 0, -15], max: [15, 10, 15] },
  spawns: [{ position: [0, 0, 0] }],
  venues: [{ name: "Tea Stall", position: [10, 0, -12], zones: [{ center: [0, 2, 3], size: [6, 4, 4] }] }],
};
const RULES = `${readFileSync("server/parks/festival.lua", "utf8")}\nplaza.npc = function() end`;
const [park, rules] = [join(folder, "park.json"), join(folder, "rules.lua")];

let browser;
let stores = 0;

before(async () => {
  writeFileSync(park, JSON.stringify(PARK));
  writeFileSync(rules, RULES);
  browser = await launchChromium();
});
after(() => browser?.close());

/** A server with a store of its own. `restart` starts the same one again. */
async function openServer(t, words = [], { keyless = false } = {}) {
  const store = join(folder, `${++stores}.db`);
  const all = ["--park", park, "--rules", rules, "--store", store, "--web-root=build/web/park", ...words];
  if (!keyless) all.push("--allow-guests");
  const server = await startServer(all, undefined, { keyless });
  server.page = `${server.url.replace("ws:", "http:")}/`;
  server.restart = async () => Object.assign(server, await startServer(all, new URL(server.url).host, { keyless }));
  server.stop = () => server.child.kill("SIGTERM") && once(server.child, "exit");
  server.accounts = async () => (await server.admin("people")).people.map(({ account }) => account);
  t.after(() => kill(server.child));
  return server;
}

/** One browser profile, whose tabs share their storage. Pixels are drawn in software, so there are few of them. */
async function openProfile(t) {
  const profile = await browser.newContext({ viewport: { width: 480, height: 480 }, deviceScaleFactor: 0.2 });
  profile.setDefaultTimeout(60000);
  const errors = [];
  profile.on("weberror", (error) => errors.push(error.error()));
  t.after(async () => {
    await profile.close();
    assert.deepEqual(errors, []);
  });
  return profile;
}

async function openTab(profile, address) {
  const tab = await profile.newPage();
  await tab.goto(address);
  return tab;
}

const isInside = (tab) => tab.locator('body[data-state="inside"]').waitFor({ state: "attached" });

/** The account of a tab that has the server to itself. */
async function accountOf(tab, server) {
  await isInside(tab);
  return until(async () => {
    const accounts = await server.accounts();
    return accounts.length === 1 && accounts[0];
  });
}

/** The name and the hair that another client sees. */
async function looksOn(server) {
  const walker = start("plaza-walker", [server.address, "600"]);
  const line = await walker.said("I see ");
  await kill(walker.child);
  return /^(.*) at .* wearing "(.*)"/.exec(line).slice(1);
}

/** Ten points for the venue, once a day, and fifty for its chest, which is full in a fresh room. */
async function earn(tab, points) {
  await press(tab, "Travel");
  await press(tab, "Tea Stall");
  await press(tab, "Open the chest");
  await shows(tab, "#points", new RegExp(`^${points} points`));
}

test("a guest keeps points, name and outfit across a reload, a stop and a crash of a server without keys", async (t) => {
  const server = await openServer(t, ["--fresh-room"], { keyless: true });
  const tab = await openTab(await openProfile(t), server.page);
  await earn(tab, 60);
  await press(tab, "Outfit");
  const unworn = tab.locator('.swatches [aria-pressed="false"]').first();
  const swatch = await unworn.getAttribute("aria-label");
  await unworn.click({ force: true });
  await tab.getByRole("button", { name: swatch, exact: true, pressed: true }).waitFor();
  const looks = await looksOn(server);

  await tab.reload();
  await shows(tab, "#points", /^60 points/);
  await server.stop();
  await shows(tab, "#status", "Disconnected");
  await server.restart();
  await press(tab, "Join again");
  await earn(tab, 110);
  assert.deepEqual(await looksOn(server), looks);

  await kill(server.child);
  await server.restart();
  await shows(tab, "#toasts", "you are back");
  await earn(tab, 160);
});

test("a second tab takes the guest over, and the first can take it back", async (t) => {
  const [server, profile] = [await openServer(t), await openProfile(t)];
  const first = await openTab(profile, server.page);
  const account = await accountOf(first, server);
  const second = await openTab(profile, server.page);
  await shows(first, "#status", "Another tab");
  assert.equal(await accountOf(second, server), account);
  await press(first, "Join again");
  await shows(second, "#status", "Another tab");
  assert.equal(await accountOf(first, server), account);
});

test("two tabs that are each given a new guest go on as one", async (t) => {
  const [server, profile] = [await openServer(t), await openProfile(t)];
  const tabs = [await profile.newPage(), await profile.newPage()];
  // Each has looked for a saved credential before the other is given one.
  let dials = 0;
  await profile.exposeFunction("dialling", async () => {
    dials++;
    await until(() => dials >= 2);
  });
  await profile.addInitScript(() => {
    const { send } = WebSocket.prototype;
    let released;
    WebSocket.prototype.send = function (bytes) {
      const copy = bytes.slice();
      (released ??= globalThis.dialling()).then(() => send.call(this, copy));
    };
  });
  await Promise.all(tabs.map((tab) => tab.goto(server.page)));
  const replaced = await Promise.any(tabs.map((tab) => shows(tab, "#status", "Another tab").then(() => tab)));
  const account = await accountOf(tabs[1 - tabs.indexOf(replaced)], server);
  await replaced.reload();
  assert.equal(await accountOf(replaced, server), account);
});

test("a link to another server is not given this one's credential", async (t) => {
  const home = await openServer(t);
  const other = await openServer(t, ["--origins", new URL(home.page).origin]);
  const tab = await openTab(await openProfile(t), home.page);
  const account = await accountOf(tab, home);
  await tab.goto(`${home.page}?server=${other.url}`);
  assert.notEqual(await accountOf(tab, other), account);
  await tab.goto(home.page);
  assert.equal(await accountOf(tab, home), account);
});

test("a name that is refused is not kept", async (t) => {
  const server = await openServer(t);
  const tab = await openTab(await openProfile(t), `${server.page}?name=${"x".repeat(48)}`);
  await shows(tab, "#status", "47");
  await tab.goto(server.page);
  await isInside(tab);
});

test("a ticket holder joins again after a stop, and after a reload is asked for a ticket", async (t) => {
  const [server, profile] = [await openServer(t), await openProfile(t)];
  const tab = await openTab(profile, server.page);
  const guest = await accountOf(tab, server);
  await Promise.all([tab.waitForEvent("load"), tab.goto(`${server.page}#ticket=${ticketFor("ada", "Yard")}`)]);
  await until(async () => (await server.accounts()).includes("ada"));
  assert.equal(await accountOf(tab, server), "ada");
  assert.equal(tab.url(), server.page);

  await server.stop();
  await shows(tab, "#status", "Disconnected");
  await server.restart();
  await press(tab, "Join again");
  assert.equal(await accountOf(tab, server), "ada");

  await tab.reload();
  await shows(tab, "#status", "You need a new ticket");
  const later = await openTab(profile, server.page);
  await shows(later, "#status", "You need a new ticket");
  await until(async () => (await server.accounts()).length === 0);
  await press(later, "Visit as a guest");
  assert.equal(await accountOf(later, server), guest);
  await tab.reload();
  await shows(tab, "#status", "You need a new ticket");
});

test("a ticket that met a full server admits at the next try, even after a reload", async (t) => {
  const server = await openServer(t, ["--max-clients=1"]);
  await start("plaza-walker", [server.address, "600"], { TICKET: ticketFor("walker", "Yard") }).said("Entering");
  const tab = await openTab(await openProfile(t), `${server.page}#ticket=${ticketFor("ada", "Yard")}`);
  await shows(tab, "#status", "full");
  await tab.reload();
  await shows(tab, "#status", "full");
  await server.admin("kick", { account: "walker" });
  await until(async () => (await server.accounts()).length === 0);
  await press(tab, "Join again");
  assert.equal(await accountOf(tab, server), "ada");

  await server.admin("kick", { account: "ada" });
  await press(tab, "Join again");
  await shows(tab, "#status", "You need a new ticket");
});

test("where storage is forbidden, a guest is warned, and a ticket holder is still asked for a ticket", async (t) => {
  const [server, profile] = [await openServer(t), await openProfile(t)];
  await profile.addInitScript(() =>
    Object.defineProperty(globalThis, "localStorage", {
      get() {
        throw new DOMException("Access is denied", "SecurityError");
      },
    }),
  );
  const tab = await openTab(profile, `${server.page}#ticket=${ticketFor("ada", "Yard")}`);
  assert.equal(await accountOf(tab, server), "ada");
  await tab.reload();
  await press(tab, "Visit as a guest");
  await shows(tab, "#toasts", "save nothing");
});
