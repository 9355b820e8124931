/** In the order of plaza_status. */
export const STATUSES = /** @type {const} */ ([
  "ok",
  "argument",
  "state",
  "memory",
  "config",
  "staleId",
  "limit",
  "file",
  "network",
  "addressInUse",
  "timeout",
  "protocol",
  "version",
  "serverFull",
  "serverStopped",
  "refused",
  "serverBusy",
  "serverKey",
  "ticket",
  "replaced",
  "kicked",
  "banned",
  "store",
  "conflict",
  "lacking",
  "outOfReach",
  "declined",
]);

/** @typedef {typeof STATUSES[number]} Status */

/** What a call that fails throws. */
export class PlazaError extends Error {
  /**
   * @param {Status} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.name = "PlazaError";
    /** What a program branches on. */
    this.status = status;
  }
}

/**
 * The number that C has for a name.
 * @param {readonly string[]} names
 * @param {string} name
 */
export function numberOf(names, name) {
  if (!names.includes(name)) throw new PlazaError("argument", `"${name}" is none of ${names.join(", ")}`);
  return names.indexOf(name);
}
