// A TCP relay on loopback that delays what passes as a mobile link does.
import { once } from "node:events";
import { connect, createServer } from "node:net";

const [LATENCY_MS, JITTER_MS] = [50, 20];

/** Gives the address that stands in for this one. */
export async function mobileLink(url) {
  const { hostname, port } = new URL(url);
  const pass = (from, to) => {
    let queue = Promise.resolve();
    const later = (send) => {
      const due = new Promise((resolve) => setTimeout(resolve, LATENCY_MS + JITTER_MS * (2 * Math.random() - 1)));
      queue = queue.then(() => due).then(send);
    };
    from.setNoDelay().unref();
    from.on("data", (bytes) => later(() => to.write(bytes)));
    from.on("close", () => later(() => to.end()));
    from.on("error", () => to.destroy());
  };
  const relay = createServer((near) => {
    const far = connect(port, hostname);
    pass(near, far);
    pass(far, near);
  });
  await once(relay.listen(0, "127.0.0.1").unref(), "listening");
  return `ws://127.0.0.1:${relay.address().port}`;
}
