// A beam on each performer, which neither haze nor distance hides.
import * as THREE from "three";

const MOST = 16;
const HEIGHT = 24;
/** Beyond this a beam grows with its distance, and so keeps its size in the picture. */
const FULL_SIZE_METRES = 70;

const material = new THREE.ShaderMaterial({
  transparent: true,
  depthWrite: false,
  blending: THREE.AdditiveBlending,
  vertexShader: /* glsl */ `
    varying vec3 outward, eyeward;
    varying float height;
    void main() {
      vec4 place = instanceMatrix * vec4(position, 1.0);
      outward = normal;
      eyeward = cameraPosition - place.xyz;
      height = uv.y;
      gl_Position = projectionMatrix * viewMatrix * place;
    }`,
  fragmentShader: /* glsl */ `
    varying vec3 outward, eyeward;
    varying float height;
    void main() {
      float core = abs(dot(normalize(outward.xz), normalize(eyeward.xz)));
      gl_FragColor = vec4(1.0, 0.88, 0.6, 0.6 * core * core * (1.0 - height));
    }`,
  // Only the far wall, so that the performer stands before the light and is not washed out by it.
  side: THREE.BackSide,
});

export class Spotlights {
  #beam = new THREE.CylinderGeometry(0.3, 1.4, HEIGHT, 20, 1, true).translate(0, HEIGHT / 2, 0);
  object = Object.assign(new THREE.InstancedMesh(this.#beam, material, MOST), { frustumCulled: false, count: 0 });
  #matrix = new THREE.Matrix4();

  /** @param {Iterable<import("./person.js").Person>} people */
  update(people) {
    const beams = this.object;
    beams.count = 0;
    for (const { performer, position, distance } of people) {
      if (!performer || beams.count === MOST) continue;
      const scale = Math.max(distance / FULL_SIZE_METRES, 1);
      beams.setMatrixAt(beams.count++, this.#matrix.makeScale(scale, scale, scale).setPosition(position));
      beams.instanceMatrix.needsUpdate = true;
    }
  }
}
