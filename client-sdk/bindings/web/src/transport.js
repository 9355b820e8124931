// The functions that glue/transport.c imports. With them a Link is a plaza_transport.

/** @import { Heap } from "./heap.js" */
/** @import { Link } from "./link.js" */

const [IDLE, OPENED, MESSAGE, CLOSED] = [0, 1, 2, 3];

/** @type {Map<number, { heap: Heap, link: Link }>} */
const transports = new Map();
let lastHandle = 0;

const find = (/** @type {number} */ handle) => /** @type {{ heap: Heap, link: Link }} */ (transports.get(handle));

export function connectOver(/** @type {Heap} */ heap, /** @type {number} */ client, /** @type {Link} */ link) {
  heap.check((error) => {
    const address = heap.string(link.address);
    transports.set(++lastHandle, { heap, link });
    return heap.c.plaza_web_connect(client, lastHandle, address, error);
  });
  link.start();
}

/** @type {Record<string, (...values: number[]) => number | void>} */
export const transportImports = {
  receive(handle, context) {
    const { heap, link } = find(handle);
    const report = link.receive();
    if (!report) return IDLE;
    if (report.kind === "opened") return OPENED;
    const bytes = report.kind === "message" ? report.bytes : new TextEncoder().encode(report.why);
    const address = heap.c.plaza_web_reserve(context, bytes.length);
    if (address) heap.at(address).putBytes(bytes);
    else link.abandon("there is no memory for a message");
    return report.kind === "message" && address ? MESSAGE : CLOSED;
  },

  send(handle, reliable, data, size) {
    const { heap, link } = find(handle);
    link.send(new Uint8Array(heap.view.buffer, data, size), reliable !== 0);
  },

  redial(handle, address, hangUp) {
    const { heap, link } = find(handle);
    link.dial(address ? heap.at(address).text() : link.address, hangUp !== 0);
  },

  close(handle) {
    find(handle).link.close();
    transports.delete(handle);
  },
};
