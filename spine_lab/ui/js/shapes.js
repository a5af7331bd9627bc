// Solids and materials for a scene. Metres and radians, with z up.
import THREE from "./three.js";

/** Give an object a pose as a URDF writes it: x, y, z, roll, pitch and yaw. */
export function place(object, [x, y, z, roll = 0, pitch = 0, yaw = 0]) {
  object.position.set(x, y, z);
  object.rotation.set(roll, pitch, yaw, "ZYX");
  return object;
}

export const linear = (colour) => new THREE.Color(colour).convertSRGBToLinear();

export const paint = (colour, options = {}) =>
  new THREE.MeshStandardMaterial({ color: linear(colour), roughness: 0.45, ...options });

/** A see-through material that is brightest at its outline, and lies just outside a solid's. */
export const ghostly = (colour, margin) =>
  new THREE.ShaderMaterial({
    transparent: true,
    depthWrite: false,
    uniforms: {
      colour: { value: new THREE.Color(colour) },
      margin: { value: margin },
      strength: { value: 1 },
    },
    vertexShader: `uniform float margin; varying vec3 outward, seen;
      void main() {
        vec4 point = modelViewMatrix * vec4(position + margin * normal, 1.0);
        outward = normalMatrix * normal; seen = point.xyz;
        point.xyz += 7.0 * margin * normalize(seen); // Where the two agree, only a halo shows.
        gl_Position = projectionMatrix * point;
      }`,
    fragmentShader: `uniform vec3 colour; uniform float strength; varying vec3 outward, seen;
      void main() {
        float edge = 1.0 - abs(dot(normalize(outward), normalize(seen)));
        gl_FragColor = vec4(colour, strength * (0.38 + 0.55 * edge * edge));
      }`,
  });

function roundedBox([x, y, z]) {
  const radius = Math.min(x, y, z) / 7;
  const geometry = new THREE.BoxGeometry(2, 2, 2, 5, 5, 5);
  const { position, normal } = geometry.attributes;
  const core = new THREE.Vector3(x, y, z).multiplyScalar(0.5).subScalar(radius);
  for (let index = 0; index < position.count; index++) {
    // The middle strip of each face is stretched to be the flat, and the others bend round.
    const point = new THREE.Vector3().fromBufferAttribute(position, index);
    const corner = new THREE.Vector3(...point.toArray().map(Math.sign));
    const outward = point.addScaledVector(corner, -0.2).normalize();
    normal.setXYZ(index, ...outward);
    position.setXYZ(index, ...corner.multiply(core).addScaledVector(outward, radius));
  }
  return geometry;
}

/** A cylinder along z, whose rims are rounded by `fillet`. */
function turned(radius, length, fillet) {
  const flat = length / 2 - fillet;
  const outline = new THREE.Path().moveTo(0, -length / 2);
  outline.absarc(radius - fillet, -flat, fillet, -Math.PI / 2, 0);
  outline.absarc(radius - fillet, flat, fillet, 0, Math.PI / 2).lineTo(0, length / 2);
  return new THREE.LatheGeometry(outline.getPoints(3), 28).rotateX(Math.PI / 2);
}

const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer;

function triangles({ vertices, faces }) {
  const geometry = new THREE.BufferGeometry();
  geometry.setAttribute(
    "position",
    new THREE.BufferAttribute(new Float32Array(bytes(vertices)), 3),
  );
  geometry.setIndex(new THREE.BufferAttribute(new Uint16Array(bytes(faces)), 1));
  geometry.computeVertexNormals();
  return geometry;
}

const GEOMETRIES = {
  box: ({ size }) => roundedBox(size),
  sphere: ({ size }) => new THREE.SphereGeometry(size[0] / 2, 24, 16),
  cylinder: ({ size: [width, , length] }) => turned(width / 2, length, Math.min(width, length) / 7),
  cone: ({ size }) => new THREE.ConeGeometry(size[0] / 2, size[2], 24).rotateX(Math.PI / 2),
  mesh: triangles,
};

/**
 * Return a solid that casts a shadow. `shape` is {kind, size, pose, colour}: a box, sphere,
 * cylinder or cone, with the size of the box around it and its axis along z. A mesh has, in place
 * of a size, `vertices` (float32) and `faces` (uint16) in base 64.
 */
export function solid(shape, material) {
  material ??= paint(shape.colour, { flatShading: shape.kind === "mesh" });
  const mesh = new THREE.Mesh(GEOMETRIES[shape.kind](shape), material);
  mesh.castShadow = mesh.receiveShadow = !material.transparent;
  return place(mesh, shape.pose ?? [0, 0, 0]);
}
