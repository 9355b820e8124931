import { PlazaError } from "./error.js";

const SUBPROTOCOL = "plaza.1";
/** With more bytes than this buffered, an unreliable message would arrive too late to be of use. */
const MOST_BUFFERED = 4096;
/** The most received bytes that may wait for an update. Updates normally keep the queue far smaller. */
const MOST_QUEUED = 4 << 20;
const QUEUE_OVERHEAD = 64;
const WAKE_INTERVAL_MS = 100;

/** @typedef {{ kind: "opened" } | { kind: "message", bytes: Uint8Array } | { kind: "closed", why: string }} Report */

function checkAddress(/** @type {string} */ address) {
  let url;
  try {
    url = new URL(address);
  } catch {
    // The check below reports an address that does not parse.
  }
  if (url?.protocol !== "wss:" && url?.protocol !== "ws:") {
    throw new PlazaError("argument", `"${address}" is not a wss:// or ws:// address`);
  }
  if (url.protocol === "ws:" && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) {
    throw new PlazaError(
      "argument",
      `${address} would carry a ticket or a credential in clear; use wss://, or ws:// to loopback`,
    );
  }
}

/** The WebSocket to a server, and a second one while that is being replaced. */
export class Connection {
  bytesSent = 0;
  bytesReceived = 0;
  #wake;
  /** @type {ReturnType<typeof setInterval> | undefined} */
  #timer;
  /** @type {WebSocket | null} */
  #open = null;
  /** @type {WebSocket | null} */
  #trying = null;
  /** @type {Report[]} */
  #reports = [];
  #queued = 0;

  /**
   * @param {string} address
   * @param {() => void} wake Called when there is something to report, and now and then.
   */
  constructor(address, wake) {
    checkAddress(address);
    this.address = address;
    this.#wake = wake;
  }

  start() {
    this.#timer = setInterval(this.#wake, WAKE_INTERVAL_MS);
    this.dial(this.address, false);
  }

  close() {
    clearInterval(this.#timer);
    this.#giveUpTry();
    this.#hangUp();
  }

  /** This never throws, since that would unwind the C that calls it. */
  dial(/** @type {string} */ address, /** @type {boolean} */ hangUp) {
    this.#giveUpTry();
    if (hangUp) this.#hangUp();
    try {
      checkAddress(address);
      this.#trying = this.#listen(new WebSocket(address, SUBPROTOCOL));
    } catch (error) {
      if (!this.#open) this.#reports.push({ kind: "closed", why: /** @type {Error} */ (error).message });
    }
  }

  /** Closes the open socket, and forgets what it has brought. */
  abandon(/** @type {string} */ why) {
    if (!this.#open && this.#reports.length === 0) return;
    this.#hangUp();
    this.#reports.push({ kind: "closed", why });
  }

  send(/** @type {Uint8Array} */ bytes, /** @type {boolean} */ reliable) {
    if (this.#open?.readyState !== WebSocket.OPEN || (!reliable && this.#open.bufferedAmount > MOST_BUFFERED)) return;
    this.#open.send(bytes);
    this.bytesSent += bytes.length;
  }

  /** @returns {Report | undefined} */
  receive() {
    const report = this.#reports.shift();
    if (report?.kind === "message") this.#queued -= report.bytes.length + QUEUE_OVERHEAD;
    if (report || this.#trying?.readyState !== WebSocket.OPEN) return report;
    // The sockets change places only here, so that nothing is sent on the new one before the client knows of it.
    this.#hangUp();
    [this.#open, this.#trying] = [this.#trying, null];
    return { kind: "opened" };
  }

  #listen(/** @type {WebSocket} */ socket) {
    socket.binaryType = "arraybuffer";
    socket.onopen = this.#wake;
    socket.onmessage = ({ data }) => {
      if (socket === this.#open) this.#keep(data);
      this.#wake();
    };
    socket.onclose = ({ code }) => {
      const wasOpen = socket === this.#open;
      if (wasOpen) this.#open = null;
      else this.#trying = null;
      // A browser keeps the cause of a failure from the page.
      const why = wasOpen
        ? `the WebSocket closed with code ${code}`
        : "no WebSocket opened: the server is down, or refuses this page's origin, or its certificate is not trusted";
      if (!this.#open) this.#reports.push({ kind: "closed", why });
      this.#wake();
    };
    return socket;
  }

  #keep(/** @type {ArrayBuffer | string} */ data) {
    if (typeof data === "string") return this.abandon("the server sent text");
    this.#giveUpTry();
    this.bytesReceived += data.byteLength;
    this.#queued += data.byteLength + QUEUE_OVERHEAD;
    if (this.#queued > MOST_QUEUED) return this.abandon("messages came faster than updates took them");
    this.#reports.push({ kind: "message", bytes: new Uint8Array(data) });
  }

  #giveUpTry() {
    discard(this.#trying);
    this.#trying = null;
  }

  #hangUp() {
    discard(this.#open);
    this.#open = null;
    this.#reports = [];
    this.#queued = 0;
  }
}

function discard(/** @type {WebSocket | null} */ socket) {
  if (!socket) return;
  socket.onopen = socket.onmessage = socket.onclose = null;
  socket.close();
}
