// Turns two readings of /metrics into the figures of the time between them.

/** @typedef {{atMs: number, values: Map<string, number>}} Reading The keys are names with their labels. */

/** @param {string} text @param {number} atMs @returns {Reading} */
export function parseMetrics(text, atMs) {
  const lines = [...text.matchAll(/^([a-z].*) (\S+)$/gm)];
  return { atMs, values: new Map(lines.map(([, key, value]) => [key, Number(value)])) };
}

/** Rates are NaN across a restart, when counters start again. @param {Reading} now @param {Reading} [before] */
export function measure(now, before) {
  /** @param {string} key */
  const gauge = (key) => now.values.get(key) ?? NaN;
  const start = "process_start_time_seconds";
  const earlier = before?.values.get(start) === gauge(start) ? before : undefined;
  /** @param {string} key */
  const rise = (key) => gauge(key) - (earlier?.values.get(key) ?? NaN);
  /** @param {string} key */
  const rate = (key) => (1000 * rise(key)) / (now.atMs - (earlier?.atMs ?? NaN));
  const ticks = rise("plaza_tick_seconds_count");
  const fullBucket = [...now.values.keys()].find(
    (key) => key.startsWith("plaza_tick_seconds_bucket") && rise(key) === ticks,
  );
  return {
    atMs: now.atMs,
    clients: gauge("plaza_clients"),
    places: gauge("plaza_max_clients"),
    load: gauge("plaza_load_ratio"),
    overload: gauge("plaza_overload_level"),
    memory: gauge("process_resident_memory_bytes"),
    tickMs: (1000 * rise("plaza_tick_seconds_sum")) / ticks,
    tickBoundMs: 1000 * Number(fullBucket?.split('"')[1].replace("Inf", "Infinity")),
    sent: rate("plaza_sent_bytes_total"),
    received: rate("plaza_received_bytes_total"),
    storeUp: gauge("plaza_store_up") !== 0,
    transactions: rate("plaza_transactions_total"),
    unsettled: gauge("plaza_unsettled_transactions"),
    inFleet: now.values.has("plaza_fleet_up"),
    fleetUp: gauge("plaza_fleet_up") !== 0,
  };
}

/** @typedef {ReturnType<typeof measure>} Figures */
