import { STATUSES } from "./error.js";
import { readFields } from "./values.js";

/** @import { Heap } from "./heap.js" */

/** In the order of PLAZA_EVENT_*, from 1. */
const KINDS = /** @type {const} */ ([
  "ready",
  "disconnected",
  "placed",
  "zoneEntered",
  "zoneExited",
  "avatarEntered",
  "avatarLeft",
  "avatarProfile",
  "avatarJumped",
  "overflow",
  "fixtureChanged",
  "parkComplete",
  "announcement",
  "interrupted",
  "resumed",
  "restarted",
  "ticketNeeded",
  "accountReady",
  "reply",
  "attributesChanged",
  "actionStarted",
  "actionEnded",
  "reachEntered",
  "reachLeft",
  "propAdded",
  "propChanged",
  "propRemoved",
  "venueChanged",
  "offer",
  "offerEnded",
  "message",
  "notice",
  "holdingChanged",
  "relationChanged",
  "queued",
  "credential",
  "launched",
  "bodyAdded",
  "bodyRemoved",
  "stanceChanged",
]);

export const SCOPES = /** @type {const} */ (["nearby", "venue", "direct"]);
export const HOLDINGS = /** @type {const} */ (["item", "counter"]);
export const STANCES = /** @type {const} */ (["onFoot", "seated", "down"]);
const ZONE_REASONS = /** @type {const} */ (["moved", "placed", "avatarLeft", "removed", "connectionLost"]);
const REASONS = /** @type {const} */ ({
  disconnected: STATUSES,
  reply: STATUSES,
  offerEnded: STATUSES,
  placed: ["teleport", "tooFast", "blocked", "flying", "tooSteep", "venueFull", "stance"],
  zoneEntered: ZONE_REASONS,
  zoneExited: ZONE_REASONS,
  restarted: ["lost", "moved", "portal"],
  actionEnded: ["finished", "interrupted"],
  message: SCOPES,
  holdingChanged: HOLDINGS,
  bodyRemoved: ["removed", "broke"],
  stanceChanged: STANCES,
});

/**
 * As in <plaza/client.h>. What an event does not have is 0 or empty.
 * @typedef {object} PlazaEvent
 * @property {typeof KINDS[number]} kind Skip kinds that you do not know: later versions add some.
 * @property {typeof REASONS[keyof typeof REASONS][number] | ""} reason A status for "reply", "offerEnded" and
 *   "disconnected", whose text then says what went wrong.
 * @property {import("./values.js").Id} subject The avatar, prop, body, venue or contact that it is about, or from.
 * @property {number} time When it happened, on the clock of performance.now().
 * @property {number} fixture Of zone and fixture events: an index for Park.fixture.
 * @property {number} number Of a request, an offer or an action, or a position in the queue.
 * @property {string} name
 * @property {string} sender
 * @property {string} text
 * @property {import("./values.js").Fields} fields
 */

/**
 * @param {Heap} heap
 * @param {number} client
 * @returns {PlazaEvent | null}
 */
export function takeEvent(heap, client) {
  const { c } = heap;
  return heap.find(
    40,
    (event, size) => c.plaza_client_poll(client, event, size),
    (from) => {
      const kind = KINDS[from.u32() - 1];
      const reasons = /** @type {Record<string, readonly PlazaEvent["reason"][]>} */ (REASONS)[kind] ?? [];
      return {
        kind,
        reason: reasons.at(from.i32()) ?? "", // PLAZA_ZONE_CONNECTION_LOST is -1.
        subject: from.u64(),
        time: from.milliseconds(),
        fixture: from.u32(),
        number: Number(from.u64()),
        name: heap.at(c.plaza_client_event_name(client)).text(),
        sender: heap.at(c.plaza_client_event_sender(client)).text(),
        text:
          kind === "disconnected"
            ? heap.error(c.plaza_client_disconnect_reason(client)).message
            : heap.at(c.plaza_client_event_text(client)).text(),
        fields: readFields(heap, (fields, capacity) => c.plaza_client_event_fields(client, fields, capacity)),
      };
    },
  );
}
