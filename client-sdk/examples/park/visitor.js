// Who is visiting, and where to, from the page's address.
import { randomOutfit } from "./avatars/wardrobe.js";

const NAMES = ["Maple", "Plum", "Willow", "Clover", "Pebble", "Comet", "Ginger", "Sparrow"];

export function readAddress() {
  const query = new URLSearchParams(location.search);
  const name =
    query.get("name") || `${NAMES[Math.floor(Math.random() * NAMES.length)]} ${Math.ceil(Math.random() * 99)}`;
  // After the # it is not sent with the request for the page, and so stays out of logs.
  const ticket = new URLSearchParams(location.hash.slice(1)).get("ticket") ?? undefined;
  if (ticket) history.replaceState(null, "", location.pathname + location.search);
  return {
    server: query.get("server") ?? location.origin.replace(/^http/, "ws"),
    visitor: { name, ticket, outfit: randomOutfit() },
  };
}
