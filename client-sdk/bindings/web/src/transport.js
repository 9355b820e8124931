// The functions that glue/transport.c imports. With them a Connection is a plaza_transport.

/** @import { Heap } from "./heap.js" */
/** @import { Connection } from "./connection.js" */

const [IDLE, OPENED, MESSAGE, CLOSED] = [0, 1, 2, 3];

/** @type {Map<number, { heap: Heap, connection: Connection }>} */
const transports = new Map();
let lastHandle = 0;

const find = (/** @type {number} */ handle) =>
  /** @type {{ heap: Heap, connection: Connection }} */ (transports.get(handle));

export function connectOver(
  /** @type {Heap} */ heap,
  /** @type {number} */ client,
  /** @type {Connection} */ connection,
) {
  heap.check((error) => {
    const address = heap.string(connection.address);
    transports.set(++lastHandle, { heap, connection });
    return heap.c.plaza_web_connect(client, lastHandle, address, error);
  });
  connection.start();
}

/** @type {Record<string, (...values: number[]) => number | void>} */
export const transportImports = {
  receive(handle, context) {
    const { heap, connection } = find(handle);
    const report = connection.receive();
    if (!report) return IDLE;
    if (report.kind === "opened") return OPENED;
    const bytes = report.kind === "message" ? report.bytes : new TextEncoder().encode(report.why);
    const address = heap.c.plaza_web_reserve(context, bytes.length);
    if (address) heap.at(address).putBytes(bytes);
    else connection.abandon("there is no memory for a message");
    return report.kind === "message" && address ? MESSAGE : CLOSED;
  },

  send(handle, reliable, data, size) {
    const { heap, connection } = find(handle);
    connection.send(new Uint8Array(heap.view.buffer, data, size), reliable !== 0);
  },

  redial(handle, address, hangUp) {
    const { heap, connection } = find(handle);
    connection.dial(address ? heap.at(address).text() : connection.address, hangUp !== 0);
  },

  close(handle) {
    find(handle).connection.close();
    transports.delete(handle);
  },
};
