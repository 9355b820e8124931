// Says what is the matter whenever the visitor is not simply in the park.
import { byId, setText } from "./dom.js";
import { closePanel } from "./panel.js";
import { sentence, toast } from "./toasts.js";

/** @type {Record<string, string>} */
const RESTARTS = {
  lost: "The server has restarted",
  moved: "The park is moving to another server",
  portal: "Going through a portal",
};

/** @type {Record<string, string>} */
const PLACINGS = {
  venueFull: "That venue is full",
  tooFast: "The server has put you back",
  blocked: "The server has put you back",
  flying: "The server has put you back",
  tooSteep: "The server has put you back",
};

/** @param {string} title Empty to show nothing. @param {string} [detail] @param {boolean} [isFinal] */
export function showStatus(title, detail = "", isFinal = false) {
  byId("status").hidden = !title;
  byId("status").classList.toggle("final", isFinal);
  setText(byId("status-title"), title);
  setText(byId("status-detail"), detail);
}

export class Status {
  #restart = "";
  #ending = "";
  #needsTicket = false;
  #session;

  /** @param {import("../session.js").Session} session */
  constructor(session) {
    this.#session = session;
    session.on(["restarted", "disconnected"], closePanel);
    session.on(["restarted"], ({ reason }) => (this.#restart = RESTARTS[reason] ?? RESTARTS.lost));
    session.on(["ready"], () => {
      if (this.#restart) toast(`${this.#restart}, and you are back`);
      this.#restart = "";
    });
    session.on(["resumed"], () => toast("The connection is back"));
    session.on(["announcement"], ({ text }) => toast(`Announcement: ${text}`));
    session.on(["placed"], ({ reason }) => reason in PLACINGS && toast(PLACINGS[reason], "bad"));
    session.on(["ticketNeeded"], () => {
      this.#needsTicket = true;
      session.client.disconnect(); // This page has no backend to ask for one.
    });
    session.on(["disconnected"], ({ text }) => {
      this.#ending = this.#needsTicket ? "The server wants a new ticket" : sentence(text);
      this.#restart = "";
      this.#needsTicket = false;
    });
    byId("rejoin").addEventListener("click", () => session.connect());
  }

  update() {
    const { state, queuePosition, interrupted, held } = this.#session.info;
    document.body.dataset.state = state;
    byId("rejoin").hidden = state !== "offline";
    if (state === "offline") showStatus("Disconnected", this.#ending, true);
    else if (queuePosition) showStatus("The park is full", `You are number ${queuePosition} in the queue`);
    else if (interrupted) showStatus("Connection interrupted", "Trying to get it back");
    else if (state !== "inside") showStatus(this.#restart || "Connecting", "On the way into the park");
    else showStatus(held ? "Waiting for the ground ahead" : "");
  }
}
