// The package in a bare page, against a real server. The tests of the festival follow on from one another.
/* global page */
import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { launchChromium } from "./support/chromium.js";
import { folder, kill, start, startServer, ticketFor, until } from "./support/programs.js";

const site = join(folder, "site");
const FESTIVAL = [
  "--park=server/parks/festival.json",
  "--rules=server/parks/festival.lua",
  "--web-root",
  site,
  "--store",
  join(folder, "plaza.db"),
];
const pageErrors = [];
let browser, server, ada, ben;

async function wait(tab, condition, value) {
  try {
    return await (await tab.waitForFunction(condition, value, { polling: 20 })).jsonValue();
  } catch (cause) {
    const events = await tab.evaluate(() => page.events.slice(-20).map((e) => `${e.kind} ${e.reason} ${e.text}`));
    throw new Error([`waiting for ${condition} with ${value}, after:`, ...events, ...pageErrors].join("\n"), { cause });
  }
}

const event = (tab, kind, number) => wait(tab, (wanted) => page.find(...wanted), [kind, number]);
const forget = (tab) => tab.evaluate(() => void (page.events = []));
const kinds = (tab) => tab.evaluate(() => page.events.map(({ kind }) => kind));
const ownId = (tab) => tab.evaluate(() => page.client.info().avatar);
const walk = (tab, z) => tab.evaluate((z) => page.client.setInput({ velocity: { x: 0, y: 0, z }, yaw: 0 }), z);
const place = (tab) => tab.evaluate(() => page.client.pose().position);
const person = async (account) => (await server.admin(`people?account=${account}`)).people[0];
const rounded = (numbers) => numbers.map((number) => Math.round(number * 1000) / 1000 + 0);

async function openSession({ url }, name, x, ticket = ticketFor(name)) {
  const tab = await browser.newPage();
  tab.on("pageerror", (error) => pageErrors.push(error));
  await tab.goto(url.replace("ws:", "http:"));
  await wait(tab, () => "page" in globalThis);
  await tab.evaluate(
    ([url, x, visitor]) => {
      page.start = { position: { x, y: 0, z: 0 } };
      page.client.connect(url, visitor);
    },
    [url, x, { name, ticket, outfit: ["hats/麦わら"] }],
  );
  return tab;
}

const seesAt = (tab, name, position) =>
  wait(
    tab,
    ([name, { x, z }]) => {
      const seen = page.see(name)?.pose.position;
      return seen && Math.hypot(seen.x - x, seen.z - z) < 0.05;
    },
    [name, position],
  );

/** One walks a little way, and the other sees where it stops. */
async function follow(walker, name, watcher) {
  const from = await place(walker);
  const direction = from.z > 0 ? -1 : 1;
  await walk(walker, direction);
  await wait(watcher, ([name, direction]) => page.see(name)?.velocity.z * direction > 0.5, [name, direction]);
  await wait(walker, ([z, direction]) => (page.client.pose().position.z - z) * direction > 0.2, [from.z, direction]);
  await walk(walker, 0);
  await wait(watcher, (name) => page.see(name).velocity.z === 0, name);
  const to = await place(walker);
  await seesAt(watcher, name, to);
}

async function meet() {
  for (const [account, x] of [
    ["Ada", 0],
    ["Ben", 1],
  ])
    await server.admin("teleport", { account, position: [x, 0, 0] });
  await seesAt(ada, "Ben", { x: 1, z: 0 });
  await seesAt(ben, "Ada", { x: 0, z: 0 });
}

before(async () => {
  cpSync("build/web/plaza-client", join(site, "plaza-client"), { recursive: true });
  cpSync("tests/browser/support/bare.html", join(site, "index.html"));
  [browser, server] = await Promise.all([launchChromium(), startServer(FESTIVAL)]);
  [ada, ben] = await Promise.all([openSession(server, "Ada", 0), openSession(server, "Ben", 1)]);
  for (const tab of [ada, ben]) await event(tab, "accountReady");
});

after(async () => {
  await browser?.close();
  assert.deepEqual(pageErrors, []);
});

test("two pages and a native client see one another move", async () => {
  const walker = start("plaza-walker", [server.address, "600"], { TICKET: ticketFor("walker") });
  await until(async () => (await person("walker"))?.inside);
  await server.admin("teleport", { account: "walker", position: [0, 0, -10] });
  assert.match(await walker.said("I see Ada at "), /hats\/麦わら/);
  await walker.said("I see Ben at ");
  for (const tab of [ada, ben]) {
    const first = await wait(tab, () => page.see("Walker"));
    assert.deepEqual(first.outfit.slice(0, 3), ["hats/straw", "tops/yukata", ""]);
    await wait(tab, ({ x }) => Math.abs(page.see("Walker").pose.position.x - x) > 0.3, first.pose.position);
  }
  await follow(ada, "Ada", ben);
  await ada.evaluate(() => page.client.setPlayback("live"));
  await follow(ben, "Ben", ada);
  await ada.evaluate(() => page.client.setPlayback("faithful"));
  const info = await ada.evaluate(() => page.client.info());
  assert.deepEqual([info.state, info.maxVisible, info.viewRadius, info.interrupted], ["inside", 128, 50, false]);
  assert.ok(info.delayMs > 0 && info.bytesSent > 0 && info.bytesReceived > 0);
  await server.admin("kick", { account: "walker" });
  await wait(ben, () => !page.see("Walker"));
});

test("the pages complete a swap", async () => {
  await meet();
  await server.admin("grant", { account: "Ada", key: "foxes", items: { fox: 10 } });
  await server.admin("grant", { account: "Ben", key: "moons", items: { moon: 10 } });
  const cards = (tab) => tab.evaluate(() => ["fox", "moon"].map((card) => page.client.life.count("item", card)));
  for (const tab of [ada, ben]) {
    await wait(
      tab,
      () =>
        page.client.life.count("counter", "welcomed") &&
        page.client.life.holdings().some(({ count, kind }) => kind === "item" && count >= 10),
    );
  }
  const [hers, his, benId] = [await cards(ada), await cards(ben), await ownId(ben)];
  await wait(ada, (id) => page.client.life.reachable().includes(id), benId);

  const asked = await ada.evaluate((id) => page.client.life.interact(id, "swap", { give: "fox", take: "moon" }), benId);
  const offer = await event(ben, "offer");
  assert.deepEqual([offer.name, offer.sender, offer.fields], ["swap", "Ada", { give: "fox", take: "moon" }]);
  const answered = await ben.evaluate((number) => page.client.life.answer(number, true), offer.number);
  assert.equal((await event(ada, "reply", asked)).reason, "ok");
  assert.equal((await event(ben, "reply", answered)).reason, "ok");
  await until(async () => `${await cards(ada)}` === `${[hers[0] - 1, hers[1] + 1]}`);
  await until(async () => `${await cards(ben)}` === `${[his[0] + 1, his[1] - 1]}`);
});

test("words, actions, outfits and relations reach the other page", async () => {
  const benId = await ownId(ben);
  await ada.evaluate((id) => {
    const { life } = page.client;
    life.say("direct", "<b>こんにちは</b>", id);
    life.act({ name: "wave", target: id, face: true, priority: 7 });
    life.setAttributes({ "outfit.1": "tops/red", expression: "smile" });
    life.relate(id, "pinned");
  }, benId);
  const { reason, sender, text } = await event(ben, "message");
  assert.deepEqual([reason, sender, text], ["direct", "Ada", "<b>こんにちは</b>"]);
  const action = await wait(ben, () => page.see("Ada").action);
  assert.deepEqual(
    [action.name, action.target, action.face, action.still, action.priority],
    ["wave", benId, true, false, 7],
  );
  await wait(ben, () => page.see("Ada").outfit[1] === "tops/red");
  await wait(ben, () => page.client.life.attributes(page.see("Ada").id).expression === "smile");
  const relation = await wait(ada, () => page.client.life.relations().find(({ avatar }) => avatar));
  assert.deepEqual(
    [relation.avatar, relation.name, relation.relation, relation.online],
    [benId, "Ben", "pinned", true],
  );
  await ada.evaluate(() => page.client.life.act({ priority: 7 }));

  const refusal = await event(ada, "reply", await ada.evaluate(() => page.client.life.request("free_lunch")));
  assert.notEqual(refusal.reason, "ok");
  assert.match(refusal.text, /free_lunch/);
});

test("props and venues have their attributes", async () => {
  const { venue, chest, state, attributes, park } = await ada.evaluate(() => {
    const { life } = page.client;
    const [venue] = page.client.park().venues();
    const chest = life.prop(life.props().find(({ name }) => name === venue.name).id);
    const attributes = [chest.id, page.venueId(0)].map((id) => life.attributes(id));
    return { venue, chest, state: life.venueState(0), attributes, park: life.attributes(page.PARK_ID) };
  });
  assert.equal(chest.model, "props/chest");
  assert.deepEqual([state.teleport, attributes[0], park], [true, { open: false }, { lighting: "dusk" }]);
  assert.deepEqual(attributes[1].look_at, { ...venue.position, y: venue.position.y + 1.5 });
});

test("hair trails behind an avatar that runs", async () => {
  const files = ["body", "ponytail"].map((name) => readFileSync(`client-sdk/rigs/${name}.json`, "utf8"));
  await ada.evaluate((files) => {
    const rig = page.plaza.createRig(...files);
    const secondary = page.plaza.createSecondary({ capacity: 16 });
    let last = performance.now();
    page.tip = (id) => secondary.points(id, rig.strands.indexOf("Ponytail")).slice(-3);
    page.onFrame = () => {
      page.client.drive(secondary, rig);
      secondary.update(Math.min(-(last - (last = performance.now())) / 1000, 0.1));
    };
  }, files);
  const benId = await ownId(ben);
  const [, , atRest] = await wait(ada, (id) => page.tip(id).length && [...page.tip(id)], benId);
  await walk(ben, 6);
  await wait(ada, ([id, atRest]) => page.tip(id)[2] < atRest - 0.05, [benId, atRest]);
  await walk(ben, 0);
  await ada.evaluate(() => void (page.onFrame = () => {}));
  await meet();
});

test("a head, a hand and a face reach a close neighbour, until tracking ends", async () => {
  const head = { position: { x: 0.1, y: 1.6, z: 0.2 }, rotation: { x: 0.1, y: 0.7, z: -0.5, w: 0.5 } };
  const rightHand = { position: { x: -0.4, y: 1.2, z: 0.3 }, rotation: { x: 0, y: 0.6, z: 0, w: 0.8 } };
  await ben.evaluate((tracking) => page.client.setTracking(tracking), { head, rightHand, expression: [0, 0.4, 1] });
  const seen = await wait(ada, () => page.see("Ben").close && page.client.tracking(page.see("Ben").id));
  const inTenths = (value) => JSON.stringify(value, (_, each) => (each?.toFixed ? Math.round(each * 10) : each));
  assert.equal(inTenths(seen), inTenths({ head, leftHand: null, rightHand, expression: [0, 0.4, 1, 0, 0, 0, 0, 0] }));
  await ben.evaluate(() => page.client.setTracking(null));
  await wait(ada, () => page.client.tracking(page.see("Ben").id) === null);
});

test("five far off are figures, one is a performer once featured, and the server shares its clock", async () => {
  await ada.evaluate(() => page.client.setFarCrowd(100));
  const friends = ["Fay", "Gus", "Hal", "Ivy"];
  const tabs = await Promise.all(friends.map((name) => openSession(server, name, 20)));
  for (const tab of tabs) await event(tab, "accountReady");
  for (const account of ["Ben", ...friends]) await server.admin("teleport", { account, position: [1, 0, -71] });
  const figure = await wait(ada, () => {
    const { count, data } = page.client.figures();
    const { stride, position, opacity, number } = page.FIGURE;
    for (let at = 0; at < count * stride; at += stride) {
      const isThere = Math.hypot(data[at + position], data[at + position + 2] + 71) < 15;
      if (isThere && data[at + opacity] === 1) return { number: data[at + number], room: data.length / stride };
    }
  });
  assert.ok(Number.isInteger(figure.number) && figure.room === 100);
  await wait(ada, () => !page.see("Ben"));
  for (const tab of tabs) {
    await tab.evaluate(() => page.client.disconnect());
    await tab.close();
  }

  const clock = () => ada.evaluate(() => (page.client.update(), page.client.info().parkTimeMs));
  const [before, { ms }, after] = [await clock(), await server.admin("clock", {}), await clock()];
  assert.ok(before - 250 < ms && ms < after + 250, `${ms} is not from ${before} to ${after}`);

  await server.admin("feature", { account: "Ben" });
  await wait(ada, () => page.see("Ben")?.performer);
  await seesAt(ada, "Ben", { x: 1, z: -71 });
  const { stageDelayMs, snapshotIntervalMs } = await ada.evaluate(() => page.client.info());
  assert.ok(stageDelayMs > snapshotIntervalMs && stageDelayMs < 2000);

  assert.equal(await ada.evaluate(() => (page.client.setFarCrowd(0), page.client.figures().count)), 0);
  await server.admin("feature", { account: "Ben", off: true });
  await meet();
  await wait(ada, () => !page.see("Ben").performer);
});

test("a tab without frames stands still, keeps its session, and is spared what came and went", async () => {
  const id = await ownId(ada);
  await walk(ada, -1);
  await wait(ben, () => page.see("Ada").velocity.z < 0);
  await ada.evaluate(() => void Object.assign(page, { drawing: false, events: [] }));
  await wait(ben, () => page.see("Ada").velocity.z === 0);

  const walker = start("plaza-walker", [server.address, "600"], { TICKET: ticketFor("passer-by") });
  await until(async () => (await person("passer-by"))?.inside);
  await server.admin("teleport", { account: "passer-by", position: [0, 0, -10] });
  const passer = await wait(ada, () => page.see("Walker")?.id);
  await Promise.all([once(walker.child, "exit"), server.admin("kick", { account: "passer-by" })]);
  await wait(ada, () => !page.see("Walker"));
  await ben.evaluate((id) => page.client.life.say("direct", "Still there?", id), id);

  await ada.evaluate(() => void (page.drawing = true));
  assert.equal((await event(ada, "message")).text, "Still there?");
  assert.deepEqual(await ada.evaluate((id) => page.events.filter(({ subject }) => subject === id), passer), []);
  assert.equal(await ownId(ada), id);
  await follow(ada, "Ada", ben);
});

test("a frozen tab gets its session back, with its messages and without old snapshots", async () => {
  const id = await ownId(ada);
  await forget(ada);
  const debug = await ada.context().newCDPSession(ada);
  await debug.send("Debugger.enable");
  await Promise.all([once(debug, "Debugger.paused"), debug.send("Debugger.pause")]);
  const read = { expression: "page.client.info().snapshots" };
  const snapshots = (await debug.send("Runtime.evaluate", read)).result.value;
  await ben.evaluate((id) => page.client.life.say("direct", "Wake up", id), id);
  await until(async () => (await person("Ada")).silent_s >= 5);
  await debug.send("Runtime.evaluate", {
    expression: "page.onFrame = () => page.find('resumed') && (page.snapshots ??= page.client.info().snapshots)",
  });
  await debug.send("Debugger.disable");

  assert.ok((await wait(ada, () => page.snapshots)) - snapshots < 10, "some 25 were due");
  assert.equal((await event(ada, "message")).text, "Wake up");
  assert.ok(!(await kinds(ada)).includes("restarted"));
  await follow(ada, "Ada", ben);
});

test("the pages come back with their cards after the server has been killed", async () => {
  const holdings = () => ada.evaluate(() => page.client.life.holdings().sort((a, b) => a.name.localeCompare(b.name)));
  const held = await holdings();
  await ada.evaluate(() => void (page.oldPark = page.client.park()));
  for (const tab of [ada, ben]) await forget(tab);
  await kill(server.child);
  for (const tab of [ada, ben]) await event(tab, "interrupted");
  server = await startServer(FESTIVAL, new URL(server.url).host);
  for (const tab of [ada, ben]) {
    assert.equal((await event(tab, "restarted")).reason, "lost");
    await event(tab, "accountReady");
  }
  assert.deepEqual(await holdings(), held);
  await assert.rejects(
    ada.evaluate(() => page.oldPark.info()),
    /no longer in this park/,
  );
  await follow(ben, "Ben", ada);
});

test("the answer to a ready that the session has overtaken does nothing", async () => {
  const outcomes = await ben.evaluate(
    async ([url, ticket]) => {
      const client = page.plaza.createClient({ timeoutMs: Infinity });
      client.connect(url, { ticket });
      while (client.info().state === "connecting") client.update(await new Promise(globalThis.requestAnimationFrame));
      client.disconnect();
      const { kind } = client.poll();
      const enter = async () => client.enter();
      const answers = await Promise.allSettled([enter(), enter(), page.load("index.html")]);
      client.destroy();
      return [kind, ...answers.map(({ reason }) => reason?.message ?? "")];
    },
    [server.url, ticketFor("Cy")],
  );
  assert.deepEqual(outcomes.slice(0, 2), ["ready", ""]);
  assert.match(outcomes[2], /enters once/);
  assert.match(outcomes[3], /answered with text\/html/);
});

test("a page leaves in good order, and one with a bad ticket is told so", async () => {
  await ben.evaluate(() => page.client.disconnect());
  assert.equal((await event(ben, "disconnected")).reason, "ok");
  await wait(ada, () => !page.see("Ben"));
  await forget(ben);
  await ben.evaluate((url) => page.client.connect(url, { ticket: "forged" }), server.url);
  const { reason, text } = await event(ben, "disconnected");
  assert.equal(reason, "ticket");
  assert.match(text, /^ws:.*ticket/);
  await Promise.all([ada.close(), ben.close()]);
});

test("a guest is the same account at its next connect, and in a native client that has its credential", async () => {
  const open = await startServer(["--allow-guests", "--web-root", site]);
  const inside = () => until(async () => (await open.admin("people")).people.find((other) => other.inside));
  const file = join(folder, "credential");
  const runWalker = async () => {
    const walker = start("plaza-walker", [open.address, "600"], { CREDENTIAL_FILE: file });
    await walker.said("Entering");
    const { account } = await inside();
    await open.admin("kick", { account });
    await until(async () => (await open.admin("people")).people.length === 0);
    return account;
  };
  const account = await runWalker();
  assert.equal(await runWalker(), account);
  assert.equal(statSync(file).mode & 0o777, 0o600);

  const tab = await browser.newPage();
  await tab.goto(open.url.replace("ws:", "http:"));
  await wait(tab, () => "page" in globalThis);
  const comeAndGo = async (options) => {
    await forget(tab);
    await tab.evaluate(([url, options]) => page.client.connect(url, options), [open.url, options]);
    const { account, name } = await inside();
    await tab.evaluate(() => page.client.disconnect());
    await event(tab, "disconnected");
    await until(async () => (await open.admin("people")).people.length === 0);
    return [account, name, (await kinds(tab)).includes("credential")];
  };
  const credential = readFileSync(file, "utf8");
  assert.deepEqual(await comeAndGo({ credential, name: "Ada" }), [account, "Ada", false]);
  assert.deepEqual(await comeAndGo(), [account, "Ada", false]);
  const [another, , wasTold] = await comeAndGo({ credential: null });
  assert.ok(another !== account && wasTold);
  assert.notEqual(await tab.evaluate(() => page.client.credential()), credential);
  await tab.close();
});

test("every shape of a park can be drawn and hit", async () => {
  const points = new Float32Array([0, 0, 0, 2, 0, 0, 0, 2, 0]);
  writeFileSync(
    join(folder, "sail.gltf"),
    JSON.stringify({
      asset: { version: "2.0" },
      scenes: [{ nodes: [0, 1, 2] }],
      nodes: [
        ...[-15, 15].map((z) => ({ name: "Sail", mesh: 0, translation: [0, 0, z] })),
        { name: "Camp-trigger", translation: [-20, 0, 0], children: [3, 4] },
        ...[-3, 3].map((z) => ({ mesh: 0, translation: [0, 0, z] })),
      ],
      meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
      accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3" }],
      bufferViews: [{ buffer: 0, byteLength: 36 }],
      buffers: [
        {
          byteLength: 36,
          uri: `data:application/octet-stream;base64,${btoa(String.fromCharCode(...new Uint8Array(points.buffer)))}`,
        },
      ],
    }),
  );
  writeFileSync(
    join(folder, "shapes.json"),
    JSON.stringify({
      format: 1,
      name: "Shapes",
      boundary: { min: [-30, 0, -30], max: [30, 15, 30] },
      enter_anywhere: true,
      spawns: [{ position: [0, 0, 0] }],
      models: [{ file: "sail.gltf" }],
      solids: [
        { name: "Box", center: [10, 1, 0], size: [2, 4, 6] },
        { name: "Ball", shape: "sphere", center: [-10, 0, 0], radius: 2 },
        { name: "Post", shape: "capsule", center: [5, 2, 5], radius: 0.5, height: 4 },
        { name: "Drum", shape: "cylinder", center: [-5, 1, 5], radius: 3, height: 2 },
        {
          name: "Tent",
          shape: "hull",
          center: [5, 0, -5],
          points: [
            [0, 0, 0],
            [1, 0, 0],
            [0, 1, 0],
            [0, 0, 1],
          ],
        },
      ],
      platforms: [
        {
          name: "Lift",
          position: [20, 0, 20],
          solids: [{ center: [0, 0, 0], size: [1, 1, 1] }],
          path: [{ time_s: 0 }, { time_s: 1, offset: [0, 5, 0] }, { time_s: 2 }],
        },
      ],
    }),
  );
  const tab = await openSession(
    await startServer(["--park", join(folder, "shapes.json"), "--web-root", site]),
    "Cy",
    0,
    ticketFor("Cy", "Shapes"),
  );
  await event(tab, "parkComplete");
  const fixtures = await tab.evaluate(() => page.client.park().fixtures());
  const piece = (name) => fixtures.find((fixture) => fixture.name === name).pieces[0];
  const summary = (name) => [piece(name).shape, ...rounded([0, 5, 10, 12, 13, 14].map((i) => piece(name).matrix[i]))];
  assert.deepEqual(summary("Box"), ["box", 2, 4, 6, 10, 1, 0]);
  assert.deepEqual(summary("Ball"), ["sphere", 2, 2, 2, -10, 0, 0]);
  assert.deepEqual([...summary("Post"), piece("Post").length], ["capsule", 0.5, 0.5, 0.5, 5, 2, 5, 6]);
  assert.deepEqual(summary("Drum"), ["cylinder", 3, 2, 3, -5, 1, 5]);
  assert.deepEqual([piece("Tent").shape, piece("Tent").geometry.points.length], ["hull", 12]);
  assert.deepEqual([piece("Sail").shape, piece("Sail").geometry.indices.length], ["mesh", 3]);
  assert.equal(new Set(fixtures.filter(({ name }) => name === "Sail").map(({ pieces }) => pieces[0].geometry)).size, 1);

  const camp = fixtures.find(({ name }) => name === "Camp");
  assert.deepEqual(
    [camp.kind, ...camp.pieces.map(({ shape, matrix }) => `${shape} ${matrix.slice(12, 15)}`)],
    ["zone", "hull -20,0,-3", "hull -20,0,3"],
  );

  const cast = (y, radius) =>
    tab.evaluate(
      ([y, radius]) => page.client.park().cast({ x: 0, y, z: 0 }, { x: 20, y: 0, z: 0 }, radius),
      [y, radius],
    );
  const hit = await cast(1, 0.5);
  assert.deepEqual(
    [fixtures[hit.fixture].name, ...rounded([hit.distance, hit.point.x, hit.normal.x])],
    ["Box", 8.5, 9, -1],
  );
  assert.equal(await cast(10, 0), null);
  await wait(tab, () =>
    page.client
      .park()
      .platforms()
      .some(({ name, matrix }) => name === "Lift" && matrix[13] > 2),
  );
});
