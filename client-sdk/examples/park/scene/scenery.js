// The park that the server has sent, built up nearest first and kept up with its changes.
import { venueId } from "plaza-client";
import * as THREE from "three";

import { discard } from "./builder.js";
import { Features, isFeature } from "./features.js";
import { garlands } from "./garlands.js";
import { Ground } from "./ground.js";
import { boundsOf } from "./pieces.js";
import { Plot, frameOf } from "./plot.js";

const PATCH_METRES = 32;
const LEAST_BUILD_MS = 8;
const MOST_BUILD_MS = 50;

export class Scenery {
  #features = new Features();
  object = new THREE.Group().add(this.#features.object);
  /** @type {Map<string, Plot>} */
  #plots = new Map();
  /** @type {Map<number, Plot>} By the index of a solid. */
  #homes = new Map();
  /** @type {Set<Plot>} */
  #unbuilt = new Set();
  /** @type {Set<number>} Solids whose meshes have yet to arrive. */
  #pending = new Set();
  #missingMeshes = 0;
  #garlands = new THREE.Group();
  #isLit = false;
  #ground;
  #floor;
  #life;

  /** @param {import("plaza-client").Park} park @param {import("plaza-client").Life} life */
  constructor(park, life) {
    this.park = park;
    this.venues = park.venues();
    this.#life = life;
    const info = park.info();
    this.#floor = info.min.y;
    const doors = this.venues.map((venue) => new THREE.Vector3(0, 0, 4).applyMatrix4(frameOf(venue)));
    this.#ground = new Ground(boundsOf(info), doors);
    this.object.add(this.#ground.object);
    for (const { index } of this.venues) {
      this.#unbuilt.add(this.#venuePlot(index));
      this.venueChanged(index);
    }
    for (let index = 0; index < info.fixtureCount; index++) this.fixtureChanged(index);
    for (const plot of this.#plots.values()) plot.sketch();
  }

  /** How many plots are still placeholders, in whole or in part. */
  get unfinished() {
    return new Set([...this.#unbuilt, ...[...this.#pending].map((index) => this.#homes.get(index))]).size;
  }

  /** @param {string} key @param {() => Plot} create */
  #plot(key, create) {
    let plot = this.#plots.get(key);
    if (!plot) {
      this.#plots.set(key, (plot = create()));
      this.object.add(plot.object);
    }
    return plot;
  }

  /** @param {number} index */
  #venuePlot(index) {
    return this.#plot(`venue ${index}`, () => new Plot(this.venues[index].name, this.venues[index], 0));
  }

  /** @param {import("plaza-client").Fixture} solid */
  #plotFor({ platform, venue, min }) {
    if (!platform && venue !== null) return this.#venuePlot(venue);
    const key = platform
      ? `platform ${platform}`
      : `patch ${Math.floor(min.x / PATCH_METRES)} ${Math.floor(min.z / PATCH_METRES)}`;
    return this.#plot(key, () => new Plot(key, undefined, platform));
  }

  /** @param {number} index */
  fixtureChanged(index) {
    const former = this.#homes.get(index);
    if (former?.solids.delete(index)) this.#unbuilt.add(former);
    this.#pending.delete(index);
    const fixture = this.park.fixture(index);
    this.#features.fixtureChanged(index, fixture);
    if (fixture?.kind !== "solid" || isFeature(fixture)) return;
    const plot = this.#plotFor(fixture);
    plot.add(fixture);
    this.#homes.set(index, plot);
    this.#unbuilt.add(plot);
    if (isPending(fixture)) this.#pending.add(index);
  }

  /** @param {number} index */
  venueChanged(index) {
    const plot = this.#venuePlot(index);
    const neon = this.#life.attributes(venueId(index)).lighting === "neon";
    if (neon !== plot.neon) this.#unbuilt.add(plot);
    plot.neon = neon;
  }

  /** @param {THREE.Vector3} visitor @param {number} time @param {number} seconds Since the last frame.
   * @param {number | undefined} opened A venue to look into. @param {number} keys The visitor's, for gates. */
  update(visitor, time, seconds, opened, keys) {
    this.#takeMeshes();
    this.#buildNearest(visitor, THREE.MathUtils.clamp((seconds * 1000) / 4, LEAST_BUILD_MS, MOST_BUILD_MS));
    const platforms = this.park.platforms();
    this.#features.update(platforms, keys);
    for (const plot of this.#plots.values()) {
      if (plot.platform) plot.object.matrix.fromArray(platforms[plot.platform - 1].matrix);
      if (plot.cover) plot.cover.visible = !plot.venue || plot.venue.index !== opened;
      for (const move of plot.site?.motions ?? []) move(time);
    }
  }

  #takeMeshes() {
    const { missingMeshes } = this.park.info();
    if (missingMeshes === this.#missingMeshes) return;
    this.#missingMeshes = missingMeshes;
    for (const index of [...this.#pending]) if (!isPending(this.park.fixture(index))) this.fixtureChanged(index);
  }

  /** @param {THREE.Vector3} visitor @param {number} milliseconds The time to spend building. */
  #buildNearest(visitor, milliseconds) {
    if (this.#isLit && !this.#unbuilt.size) return;
    const deadline = performance.now() + milliseconds;
    const distance = (/** @type {Plot} */ plot) => plot.bounds.distanceToPoint(visitor);
    for (const plot of [...this.#unbuilt].sort((a, b) => distance(a) - distance(b))) {
      const gaveLight = plot.givesLight;
      plot.build(this.#floor);
      if (gaveLight || plot.givesLight) this.#isLit = false;
      this.#unbuilt.delete(plot);
      if (performance.now() > deadline) break;
    }
    if (!this.#isLit && !this.#unbuilt.size) this.#light();
  }

  #light() {
    this.#isLit = true;
    const sites = [...this.#plots.values()].flatMap(({ site, platform }) => (site && !platform ? [site] : []));
    const strings = garlands(sites.flatMap(({ hooks }) => hooks));
    discard(this.#garlands);
    this.object.add((this.#garlands = strings.build()));
    this.#ground.illuminate(
      [strings, ...sites.flatMap(({ body, cover }) => [body, cover])].flatMap(({ pools }) => pools),
    );
  }

  dispose() {
    this.#ground.dispose();
    discard(this.object);
  }
}

/** @param {import("plaza-client").Fixture | null} fixture */
const isPending = (fixture) => Boolean(fixture?.pieces.some(({ shape }) => shape === "pending"));
