// A park in a web page, on the plaza-client package and three.js. docs/web-park.md is the guide.
import { PlazaError, idKind, load, venueIndex } from "plaza-client";
import { Vector3 } from "three";

import { Crowd } from "./avatars/crowd.js";
import { loadRigs } from "./avatars/rigs.js";
import { Controls } from "./controls.js";
import { Login } from "./login.js";
import { Saved } from "./saved.js";
import { Bodies } from "./scene/bodies.js";
import { Props } from "./scene/props.js";
import { Scenery } from "./scene/scenery.js";
import { Session } from "./session.js";
import { showHand } from "./ui/cards.js";
import { byId, setText } from "./ui/dom.js";
import { chooseOutfit } from "./ui/outfit.js";
import { Overlay } from "./ui/overlay.js";
import { PlayButtons } from "./ui/play.js";
import { Prompt, showEmotes } from "./ui/prompt.js";
import { showScore } from "./ui/score.js";
import { Status, showStatus } from "./ui/status.js";
import { showOffers } from "./ui/swaps.js";
import { Tags } from "./ui/tags.js";
import { sentence } from "./ui/toasts.js";
import { chooseVenue } from "./ui/travel.js";
import { FollowCamera } from "./view/camera.js";
import { Stage } from "./view/stage.js";
import { Visitor } from "./visitor.js";
import { Zones } from "./zones.js";

/** Hair and cloth share the one thread with drawing, on phones too. */
const SECONDARY = { capacity: 64, fullDistance: 9, budget: 100000 };

/** Puts the parts together, and gives the function that makes a frame. */
async function start() {
  const plaza = await load("plaza.wasm");
  const query = new URLSearchParams(location.search);
  const server = query.get("server") ?? location.origin.replace(/^http/, "ws");
  const saved = new Saved(server);
  const visitor = new Visitor(saved, query.get("name"));
  const client = plaza.createClient();
  const session = new Session(client, server);
  const login = new Login(session, saved, visitor);
  const canvas = /** @type {HTMLCanvasElement} */ (byId("park"));
  const camera = new FollowCamera();
  const stage = new Stage(canvas, camera.lens);
  const controls = new Controls(canvas, camera);
  const zones = new Zones(session);
  const crowd = new Crowd(session, plaza.createSecondary(SECONDARY), await loadRigs(plaza));
  const props = new Props(session);
  const bodies = new Bodies(session);
  stage.scene.add(crowd.object, props.object, bodies.object);

  const [status, prompt, tags] = [new Status(session, login), new Prompt(session), new Tags(session)];
  const overlay = new Overlay({ session, stage, camera, crowd });
  const playButtons = new PlayButtons(session, controls);
  showHand(session);
  showScore(session);
  showOffers(session);
  showEmotes(session);
  byId("show-outfit").addEventListener("click", () => chooseOutfit(session, visitor, camera));
  byId("show-travel").addEventListener("click", () => chooseVenue(session));

  /** @type {Scenery | undefined} Its last picture stays as a backdrop when the park has gone. */
  let scenery;
  const present = () => (scenery?.park === client.park() ? scenery : undefined);
  session.on(["fixtureChanged"], ({ fixture }) => present()?.fixtureChanged(fixture));
  session.on(["venueChanged", "attributesChanged"], ({ subject }) => {
    if (idKind(subject) === "venue") present()?.venueChanged(venueIndex(subject));
  });
  session.on(["bodyAdded"], () => camera.lookOverHead());
  session.on(["placed"], ({ reason }) => reason === "teleport" && camera.cutTo(client.pose()));
  // A tab that opens in the background must not take the guest from the one in use. A ticket cannot wait.
  if (!login.holdsTickets) await new Promise(requestAnimationFrame);
  login.join();

  return (/** @type {number} */ now, /** @type {number} */ seconds) => {
    if (session.info.state === "inside") controls.steer(client, zones.waterLevel, seconds);
    session.update(now);
    const park = client.park();
    if (park && session.info.state === "inside") {
      const pose = client.pose();
      if (scenery?.park !== park) {
        scenery?.dispose();
        scenery = new Scenery(park, client.life);
        stage.scene.add(scenery.object);
        camera.cutTo(pose);
      }
      camera.update(park, pose, zones.viewpoint, controls.speed > 0, seconds);
      scenery.update(new Vector3().copy(pose.position), now / 1000, seconds, camera.venue, client.movement().keys);
      overlay.update(scenery, now);
      setText(byId("place"), zones.zoneName ?? park.info().name);
    }
    crowd.update(session.info, controls.speed, camera.lens, seconds);
    props.update(camera.lens.position, seconds);
    bodies.update(seconds);
    tags.update(crowd.seen, camera.lens, now);
    prompt.update();
    playButtons.update();
    status.update();

    if (session.info.state === "inside") stage.render(zones.lighting, now / 1000, seconds);
  };
}

try {
  const frame = await start();
  for (let before; ;) {
    /** @type {number} */
    const now = await new Promise(requestAnimationFrame);
    frame(now, (now - (before ?? now)) / 1000);
    before = now;
  }
} catch (error) {
  showStatus("The park cannot be shown", sentence(error instanceof Error ? error.message : String(error)), true);
  if (!(error instanceof PlazaError)) throw error;
}
