// The materials of the park. A thousand lanterns light it through one map, so a pixel costs one look-up.
import { AdditiveBlending, Color, DoubleSide, ShaderMaterial, Texture, Vector4 } from "three";

/** Every material shares these. */
export const uniforms = {
  time: { value: 0 },
  ambient: { value: new Color() },
  lightMap: { value: new Texture() },
  /** The corner of the ground that maps cover, and one over its size. */
  mapped: { value: new Vector4(0, 0, 1, 1) },
  /** The height of the ground, above which that light fades. */
  ground: { value: 0 },
  /** The size in pixels of a metre at a distance of one metre. */
  focalLength: { value: 1 },
};

export const LIGHTING_GLSL = /* glsl */ `
  #ifndef HAZE_METRES
    #define HAZE_METRES 170.0
  #endif
  uniform vec3 ambient;
  uniform sampler2D lightMap;
  uniform vec4 mapped;
  uniform float ground;
  vec2 onMap(vec2 place) { return (place - mapped.xy) * mapped.zw; }
  vec3 lamplight(vec2 place) { return texture2D(lightMap, onMap(place)).rgb * 2.6; }
  vec4 develop(vec3 light, vec3 place) {
    float far = distance(place, cameraPosition) / HAZE_METRES;
    light = mix(vec3(0.075, 0.045, 0.13), light, exp(-far * far));
    return vec4(sqrt(1.0 - exp(-1.25 * light)), 1.0);
  }`;

/** For what a Builder makes, whether plain, instanced or skinned. */
export const litMaterial = new ShaderMaterial({
  uniforms,
  vertexColors: true,
  side: DoubleSide,
  vertexShader: /* glsl */ `
    #include <skinning_pars_vertex>
    attribute float glow;
    varying vec3 place, facing;
    varying vec4 paint;
    void main() {
      vec3 transformed = position, objectNormal = normal;
      #include <skinbase_vertex>
      #include <skinnormal_vertex>
      #include <skinning_vertex>
      mat4 model = modelMatrix;
      paint = vec4(color.rgb, glow);
      #ifdef USE_INSTANCING
        model *= instanceMatrix;
      #endif
      #ifdef USE_INSTANCING_COLOR
        paint.rgb *= instanceColor;
      #endif
      place = (model * vec4(transformed, 1.0)).xyz;
      facing = normalize(mat3(model) * objectNormal);
      gl_Position = projectionMatrix * viewMatrix * vec4(place, 1.0);
    }`,
  fragmentShader: /* glsl */ `
    ${LIGHTING_GLSL}
    varying vec3 place, facing;
    varying vec4 paint;
    void main() {
      vec3 eyeward = normalize(cameraPosition - place);
      float toward = dot(facing, eyeward);
      vec3 light = ambient * (0.7 + 0.3 * facing.y + 0.35 * abs(toward));
      light += vec3(0.3, 0.13, 0.07) * max(dot(facing, vec3(-0.6, 0.25, -0.75)), 0.0);
      light += lamplight(place.xz + facing.xz) * (0.55 + 0.2 * facing.y) * (1.0 - smoothstep(2.0, 13.0, place.y - ground));
      gl_FragColor = develop(paint.rgb * (light + paint.a * (0.45 + 0.55 * abs(toward))), place);
    }`,
});

/** Soft points of light. Each has a colour and a width in metres. */
export const haloMaterial = new ShaderMaterial({
  uniforms,
  vertexColors: true,
  transparent: true,
  depthWrite: false,
  blending: AdditiveBlending,
  vertexShader: /* glsl */ `
    uniform float time, focalLength;
    attribute float width;
    varying vec3 tint;
    void main() {
      vec4 seen = modelViewMatrix * vec4(position, 1.0);
      float flicker = 0.9 + 0.1 * sin(time * 3.0 + dot(position, vec3(7.0)));
      tint = sqrt(color.rgb) * flicker * smoothstep(1.0, 4.0, -seen.z);
      gl_PointSize = max(width * focalLength / -seen.z, 2.0);
      gl_Position = projectionMatrix * seen;
    }`,
  fragmentShader: /* glsl */ `
    varying vec3 tint;
    void main() {
      float core = max(1.0 - 2.0 * length(gl_PointCoord - 0.5), 0.0);
      gl_FragColor = vec4(tint, core * core * 0.85);
    }`,
});

const UV_VERTEX_GLSL = /* glsl */ `
  varying vec2 at;
  void main() {
    at = uv;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }`;

/** The picture behind a stage. */
export const screenMaterial = new ShaderMaterial({
  uniforms,
  vertexShader: UV_VERTEX_GLSL,
  fragmentShader: /* glsl */ `
    uniform float time;
    varying vec2 at;
    void main() {
      float column = floor(at.x * 36.0);
      float level = 0.42 + 0.22 * sin(column * 0.5 + time * 3.0) + 0.16 * sin(column * 1.7 - time * 5.0);
      float bar = step(at.y, level) * step(0.15, fract(at.x * 36.0)) * step(0.2, fract(at.y * 20.0));
      float rings = 0.5 + 0.5 * sin(length((at - 0.5) * vec2(2.5, 1.0)) * 16.0 - time * 2.0);
      vec3 hue = 0.62 + 0.38 * cos(time * 0.4 + at.x * 4.0 + at.y * 2.0 + vec3(0.0, 2.1, 4.2));
      gl_FragColor = vec4(mix(vec3(0.2, 0.08, 0.4) + rings * vec3(0.3, 0.05, 0.2), hue, bar), 1.0);
    }`,
});

/** A searchlight's cone, which fades toward its top. */
export const beamMaterial = new ShaderMaterial({
  uniforms,
  transparent: true,
  depthWrite: false,
  blending: AdditiveBlending,
  vertexShader: UV_VERTEX_GLSL,
  fragmentShader: /* glsl */ `
    uniform float time;
    varying vec2 at;
    void main() {
      vec3 hue = 0.7 + 0.3 * cos(time * 0.4 + vec3(2.0, 4.1, 0.2));
      gl_FragColor = vec4(hue, 0.4 * (1.0 - at.y) * (1.0 - at.y));
    }`,
});

/** What can be seen through, with light that ripples over it. @param {string} tint @param {number} opacity */
const veilMaterial = (tint, opacity) =>
  new ShaderMaterial({
    uniforms: { time: uniforms.time, tint: { value: new Color(tint) }, opacity: { value: opacity } },
    transparent: true,
    depthWrite: false,
    vertexShader: /* glsl */ `
      varying vec3 place;
      void main() {
        place = position;
        gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
      }`,
    fragmentShader: /* glsl */ `
      uniform float time, opacity;
      uniform vec3 tint;
      varying vec3 place;
      void main() {
        float ripple = sin(3.0 * place.x + 1.3 * time + sin(2.0 * place.z + time)) * sin(2.6 * (place.z + place.y) - time);
        gl_FragColor = vec4(sqrt(tint) + 0.18 * ripple * ripple, opacity);
      }`,
  });

export const waterMaterial = veilMaterial("#1587c9", 0.6);
export const gateMaterials = { shut: veilMaterial("#e0304a", 0.8), open: veilMaterial("#3ce08c", 0.2) };
