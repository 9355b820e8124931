// Which account the page joins as: that of a ticket, or this browser's guest. Only the visitor turns one into the other.

/**
 * What a tab remembers across a reload. It is in history.state, which works even where storage is forbidden.
 * @typedef {object} TabLogin
 * @property {boolean} holdsTickets
 * @property {string} [ticket] Until it is spent.
 */

/** After the # it is not sent with the request for the page, and so stays out of logs. */
const ticketInAddress = () => new URLSearchParams(location.hash.slice(1)).get("ticket");

export class Login {
  /** The page has no backend to ask for a ticket, so the visitor must bring one. */
  needsTicket;
  #session;
  #saved;
  #visitor;
  /** @type {TabLogin} */
  #tab = { holdsTickets: false };
  /** The client keeps a ticket until it is spent, and a resume token after that. Giving it again would drop the token. */
  #gaveTicket = false;
  #rejoins = false;

  /**
   * @param {import("./session.js").Session} session
   * @param {import("./saved.js").Saved} saved
   * @param {import("./visitor.js").Visitor} visitor
   */
  constructor(session, saved, visitor) {
    this.#session = session;
    this.#saved = saved;
    this.#visitor = visitor;
    const ticket = ticketInAddress();
    if (ticket) this.#choose({ holdsTickets: true, ticket });
    else this.#remember(history.state ?? { holdsTickets: saved.get("login") === "ticket" });
    this.needsTicket = this.#tab.holdsTickets && !this.#tab.ticket;
    // A link that differs only after the # loads nothing by itself.
    addEventListener("hashchange", () => ticketInAddress() && location.reload());

    session.on(["credential"], () => this.#shareCredential());
    saved.watch("credential", () => this.#shareCredential());
    session.on(["ready"], () => {
      visitor.save();
      this.#dropTicket();
    });
    session.on(["ticketNeeded"], () => {
      this.needsTicket = true;
      session.client.disconnect();
    });
    session.on(["disconnected"], ({ reason }) => {
      this.needsTicket ||= reason === "ticket" && this.holdsTickets;
      if (this.needsTicket) this.#dropTicket();
      if (this.#rejoins) this.join();
    });
  }

  get holdsTickets() {
    return this.#tab.holdsTickets;
  }

  /** False if this guest will be forgotten with the page. */
  get lasts() {
    return this.holdsTickets || this.#saved.lasts;
  }

  /** As the same account as before. It does nothing while a ticket is needed. */
  join() {
    if (this.needsTicket) return;
    const { name, outfit } = this.#visitor;
    const account = this.holdsTickets
      ? { ticket: this.#gaveTicket ? undefined : this.#tab.ticket }
      : { ticket: null, credential: this.#saved.get("credential") || undefined };
    this.#session.connect({ name, outfit, ...account });
    this.#gaveTicket = true;
    this.#rejoins = false;
  }

  joinAsGuest() {
    this.#choose({ holdsTickets: false });
    this.needsTicket = false;
    this.join();
  }

  /** Two tabs that open at once are given a guest each. Both go on as the one that is saved. */
  #shareCredential() {
    const { client } = this.#session;
    const [own, saved] = [client.credential(), this.#saved.get("credential")];
    if (this.holdsTickets || !own || own === saved) return;
    if (!saved) return this.#saved.set("credential", own);
    this.#rejoins = client.info().state !== "offline";
    client.disconnect();
  }

  /** For this tab, and for those that open later. @param {TabLogin} tab */
  #choose(tab) {
    this.#saved.set("login", tab.holdsTickets ? "ticket" : "guest");
    this.#remember(tab);
  }

  #dropTicket() {
    this.#remember({ holdsTickets: this.holdsTickets });
  }

  /** It also takes a ticket out of the address bar. @param {TabLogin} tab */
  #remember(tab) {
    this.#tab = tab;
    history.replaceState(tab, "", location.pathname + location.search);
  }
}
