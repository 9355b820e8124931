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

const NEW_TICKET = "Get one where you got the last, and your account is as you left it. A guest is a separate account.";
const ELSEWHERE = "Another tab or device has joined as you. Join again to go on here instead.";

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
  #replaced = false;
  #session;
  #login;

  /** @param {import("../session.js").Session} session @param {import("../login.js").Login} login */
  constructor(session, login) {
    this.#session = session;
    this.#login = login;
    session.on(["restarted", "disconnected"], closePanel);
    session.on(["restarted"], ({ reason }) => (this.#restart = RESTARTS[reason] ?? RESTARTS.lost));
    session.on(["ready"], () => {
      if (this.#restart) toast(`${this.#restart}, and you are back`);
      if (!login.lasts)
        toast("This browser lets the page save nothing, so what you earn lasts only until you leave", "bad");
      this.#restart = "";
    });
    session.on(["resumed"], () => toast("The connection is back"));
    session.on(["announcement"], ({ text }) => toast(`Announcement: ${text}`));
    session.on(["placed"], ({ reason }) => reason in PLACINGS && toast(PLACINGS[reason], "bad"));
    session.on(["disconnected"], ({ reason, text }) => {
      this.#ending = sentence(text);
      this.#replaced = reason === "replaced";
      this.#restart = "";
    });
    byId("rejoin").addEventListener("click", () => session.info.state === "offline" && login.join());
    byId("as-guest").addEventListener("click", () => login.needsTicket && login.joinAsGuest());
  }

  update() {
    const { state, queuePosition, interrupted, held } = this.#session.info;
    document.body.dataset.state = state;
    const needsTicket = this.#login.needsTicket;
    byId("rejoin").hidden = state !== "offline" || needsTicket;
    byId("as-guest").hidden = state !== "offline" || !needsTicket;
    if (needsTicket) showStatus("You need a new ticket", NEW_TICKET, true);
    else if (state === "offline" && this.#replaced) showStatus("You are in the park elsewhere", ELSEWHERE, true);
    else if (state === "offline") showStatus("Disconnected", this.#ending, true);
    else if (queuePosition) showStatus("The park is full", `You are number ${queuePosition} in the queue`);
    else if (interrupted) showStatus("Connection interrupted", "Trying to get it back");
    else if (state !== "inside") showStatus(this.#restart || "Connecting", "On the way into the park");
    else showStatus(held ? "Waiting for the ground ahead" : "");
  }
}
