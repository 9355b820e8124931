// A studio's backend. It follows a park's events on a Redis Stream, and acts through the HTTP API: everyone gets ten
// coins a day, and can ask for a fortune at three coins each.
//
//     npm install @redis/client
//     plaza-server --keys keys.json --events redis://127.0.0.1:6379
//     PLAZA_TOKEN=... node backend.js redis://127.0.0.1:6379 http://127.0.0.1:7777
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";

import { createClient } from "@redis/client";

/** @typedef {{ id: string, type: string, time: number, room?: string, account?: string, name?: string, request?: number }} ParkEvent */

const STREAM = "plaza:events";
const GROUP = "backend";
const FORTUNES = ["Great luck", "Good luck", "A little luck", "Luck to come"];
const [redisUrl, api] = process.argv.slice(2);

/**
 * Tries until the server has decided. That is safe, because whatever is stored has a key.
 * @param {string | undefined} room In a fleet, any server passes the command on to this one.
 * @param {string} command
 * @param {object} body
 * @returns {Promise<{ error?: string, message?: string, repeated?: boolean }>}
 */
async function post(room, command, body) {
  const request = {
    method: "POST",
    headers: { authorization: `Bearer ${process.env.PLAZA_TOKEN}` },
    body: JSON.stringify(body),
  };
  for (; ; await sleep(1000)) {
    const response = await fetch(`${api}/v1/${command}?room=${room ?? ""}`, request).catch(() => undefined);
    if (response?.status === 400 || response?.status === 401) throw new Error(await response.text());
    if (response && response.status < 500) return /** @type {{ error?: string }} */ (await response.json());
  }
}

/** @param {ParkEvent} event */
async function handle({ id, type, time, room, account, name, request }) {
  const send = post.bind(null, room);
  const store = post.bind(null, undefined); // An account outlasts its room.
  if (type === "start") {
    const { message } = await send("define", { requests: { fortune: {} } }); // A room forgets that when it closes.
    if (message) console.error(message);
  } else if (type === "join") {
    await store("grant", { account, counters: { coins: 10 }, key: `daily/${Math.floor(time / 86400)}/${account}` });
  } else if (type === "request" && name === "fortune") {
    // The event's id is the key, so an event that is handled twice is paid for once.
    const { error, repeated } = await store("spend", { account, counters: { coins: 3 }, key: id });
    const fortune = FORTUNES[Math.floor(Math.random() * FORTUNES.length)];
    const reply = error ? { request, refusal: "a fortune costs three coins" } : { request, fields: { fortune } };
    const tooLate = (await send("reply", reply)).error;
    // On a repeat, the first handling has most likely delivered it.
    if (tooLate && !error && !repeated) await store("grant", { account, counters: { coins: 3 }, key: `${id}/refund` });
  }
}

const redis = createClient({ url: redisUrl }).on("error", (error) => console.error(`Redis: ${error.message}`));
await redis.connect();
await redis.xGroupCreate(STREAM, GROUP, "0", { MKSTREAM: true }).catch((error) => {
  if (!error.message.startsWith("BUSYGROUP")) throw error;
});

// First what this consumer took but never acknowledged, and then what is new.
for (let from = "0"; ;) {
  const read = await redis.xReadGroup(GROUP, "only", { key: STREAM, id: from }, { COUNT: 100, BLOCK: 0 });
  const entries = read?.[0].messages ?? [];
  if (entries.length === 0) from = ">";
  for (const { id, message } of entries) {
    await handle(JSON.parse(message.event));
    await redis.xAck(STREAM, GROUP, id);
  }
}
