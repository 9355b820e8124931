// The operator's page: it takes a token, and then polls the server once a second.
import { Api, Refusal } from "./api.js";
import { Health, number } from "./health.js";
import { CrowdMap } from "./map.js";
import { measure, parseMetrics } from "./metrics.js";
import { describePerson } from "./person.js";

/** @typedef {import("./api.js").Room} Room */
/** @typedef {"health" | "map"} Topic */

const PERIOD_MS = 1000;
const SLOW_PERIOD_MS = 10_000; // For what costs the server or its Redis more: the layout, and the fleet's rooms.
const TOKEN_KEY = "plaza-admin-token";

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const field = (id) => /** @type {HTMLInputElement} */ (part(id));
const roomChoice = /** @type {HTMLSelectElement} */ (part("room"));

const health = new Health(part("health"), /** @type {HTMLTemplateElement} */ (part("plot")));
const map = new CrowdMap(part("layers"), PERIOD_MS, (cursor) =>
  pick(cursor === undefined ? undefined : { cursor: `${cursor}` }),
);

/** @type {Api | undefined} */ let api;
/** @type {import("./metrics.js").Reading | undefined} */ let reading;
/** @type {{room: string, revision: number, atMs: number} | undefined} */ let drawn;
/** @type {{rooms: Room[], atMs: number}} */ let fleet = { rooms: [], atMs: -Infinity };
/** @type {{health?: string, map?: string}} */ const complaints = {};
let room = "";
let account = "";

// ---- The token

/** @param {string} why */
function askForToken(why) {
  api = undefined;
  sessionStorage.removeItem(TOKEN_KEY);
  part("refusal").textContent = why;
  part("console").hidden = true;
  part("login").hidden = false;
  field("token").focus();
}

/** @param {string} token */
function open(token) {
  if (!/^[ -~]+$/.test(token)) return askForToken("A token has only printable ASCII characters.");
  const source = (api = new Api(token));
  sessionStorage.setItem(TOKEN_KEY, token);
  field("token").value = "";
  part("login").hidden = true;
  part("console").hidden = false;
  // Health and the map have a loop each, so that the plots go on when a struggling server is slow with the map.
  watch(source, "health", () => refreshHealth(source));
  watch(source, "map", async () => {
    if (!document.hidden) await Promise.all([refreshMap(source), refreshPerson(source)]);
    return undefined;
  });
}

/** Takes the token out of the address bar, where it would be seen and shared. */
function takeTokenFromFragment() {
  const token = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  if (token !== null) history.replaceState(null, "", location.pathname);
  return token;
}

// ---- Polling

/** Shows the first complaint, if there is one. @param {Topic} topic @param {string} [complaint] */
function report(topic, complaint) {
  complaints[topic] = complaint;
  const trouble = complaints.health ?? complaints.map;
  if (part("status").textContent !== (trouble ?? "Live")) part("status").textContent = trouble ?? "Live";
  part("status").classList.toggle("trouble", Boolean(trouble));
}

/** @param {Topic} topic @param {unknown} error */
function showFailure(topic, error) {
  if (error instanceof Refusal && error.status === 401) {
    const wrong = error.message.includes("Bearer");
    return askForToken(wrong ? "The server does not accept this token." : `Refused: ${error.message}.`);
  }
  part(topic).classList.add("stale");
  report(topic, error instanceof Refusal ? error.message : "The server does not answer");
}

/** Rooms on other servers are shown, but their crowds are on those servers' pages. @param {Room[]} own @param {string} shown */
function showRooms(own, shown) {
  const others = fleet.rooms.filter((each) => !own.some((mine) => mine.room === each.room));
  const rooms = [...own, ...others];
  roomChoice.hidden = rooms.length === 0;
  // The options are changed in place, since replacing them would close the list under the operator's hand.
  roomChoice.length = rooms.length;
  rooms.forEach((each, i) => {
    const name = each.room ? `room ${each.room}` : "main room";
    const text = `${each.park}, ${name}: ${number(each.people)}${each.elsewhere ? `, on ${each.elsewhere}` : ""}`;
    if (roomChoice[i].textContent !== text)
      Object.assign(roomChoice[i], { text, value: each.room, disabled: i >= own.length });
  });
  if (roomChoice.value !== shown) roomChoice.value = shown;
}

/** @param {Api} source */
async function refreshMap(source) {
  const asked = room;
  const crowd = await source.crowd(asked).catch((error) => {
    if (error instanceof Refusal && error.status === 404) return source.crowd(""); // The room has closed or moved.
    throw error;
  });
  const shown = crowd.room ?? "";
  const sameRoom = drawn?.room === shown;
  if (!drawn || !sameRoom || (drawn.revision !== crowd.revision && performance.now() - drawn.atMs > SLOW_PERIOD_MS)) {
    const layout = await source.layout(shown);
    map.setLayout(layout, sameRoom);
    part("park").textContent = layout.park;
    document.title = `${layout.park} · Plaza console`;
    drawn = { room: shown, revision: crowd.revision, atMs: performance.now() };
  }
  if (room !== asked) return;
  room = shown;
  const count = map.setCrowd(crowd.crowd);
  part("count").textContent = `${number(count)} ${count === 1 ? "person" : "people"}`;
  showRooms(crowd.rooms, shown);
}

/** @param {Api} source */
async function refreshPerson(source) {
  const asked = account;
  const person = asked ? await source.person({ account: asked }) : undefined;
  if (!asked || asked !== account) return;
  describePerson(part("person"), asked, person);
  map.mark(person?.inside && (person.room ?? "") === drawn?.room ? person.position : undefined);
}

/** @param {Api} source */
async function refreshHealth(source) {
  const before = reading;
  reading = parseMetrics(await source.metrics(), performance.now());
  const figures = measure(reading, before);
  if (Number.isNaN(figures.sent) && before) drawn = undefined; // A server that has restarted may have another park.
  health.add(figures);
  if (figures.inFleet && figures.atMs - fleet.atMs > SLOW_PERIOD_MS) {
    fleet.atMs = figures.atMs;
    // The map does not wait for Redis, whose failure the metrics show.
    source
      .fleetRooms()
      .catch(() => [])
      .then((rooms) => (fleet.rooms = rooms));
  }
  if (!figures.fleetUp) return "Cut off from the fleet";
  if (!figures.storeUp) return "The store is failing";
  return figures.overload ? "Overloaded" : undefined;
}

/**
 * Runs for as long as this token is the one in use.
 * @param {Api} source
 * @param {Topic} topic
 * @param {() => Promise<string | undefined>} refresh Gives a complaint, if it has one.
 */
async function watch(source, topic, refresh) {
  while (api === source) {
    const next = new Promise((resolve) => setTimeout(resolve, PERIOD_MS));
    try {
      report(topic, await refresh());
      part(topic).classList.remove("stale");
    } catch (error) {
      if (api === source) showFailure(topic, error);
    }
    await next;
  }
}

// ---- The controls

/** @param {{account: string} | {cursor: string}} [query] */
async function pick(query) {
  account = "";
  part("person").hidden = true;
  map.mark();
  if (!query || !api) return;
  try {
    const person = await api.person(query);
    account = person?.account ?? ("account" in query ? query.account : "");
    if (account) describePerson(part("person"), account, person);
    if (!person?.inside) return;
    room = person.room ?? "";
    if (room !== drawn?.room) return;
    map.mark(person.position);
    if ("account" in query) map.camera.lookAt(person.position[0], person.position[2]);
  } catch (error) {
    showFailure("map", error);
  }
}

/** @param {string} id @param {() => void} action */
function onSubmit(id, action) {
  part(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

onSubmit("login", () => open(field("token").value.trim()));
onSubmit("find", () => pick({ account: field("account").value }));
part("logout").addEventListener("click", () => askForToken(""));
part("dismiss").addEventListener("click", () => pick());
part("closer").addEventListener("click", () => map.camera.zoomBy(1.6));
part("further").addEventListener("click", () => map.camera.zoomBy(1 / 1.6));
part("whole").addEventListener("click", () => map.camera.frame());
roomChoice.addEventListener("change", () => (room = roomChoice.value));
addEventListener("hashchange", () => {
  const token = takeTokenFromFragment();
  if (token) open(token);
});

const token = takeTokenFromFragment() ?? sessionStorage.getItem(TOKEN_KEY);
if (token) open(token);
else askForToken("");
