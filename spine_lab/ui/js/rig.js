// A rig in a scene: its furniture, each follower, and each leader as a ghost over its follower.
// `model` is what ui/rig_model.py makes. A pose is each joint's angle, then the gripper's opening.
import THREE from "./three.js";
import { cssValue, h } from "./dom.js";
import { Scene } from "./scene.js";
import { ghostly, linear, place, solid } from "./shapes.js";

const MOST_LABELS = 3;
const LEADERS = 1; // A layer that the rig's own cameras do not see.

/** Put a ghost's mesh on its layer, and return a copy that hides the ghost's far side and insides. */
function veil(mesh) {
  mesh.layers.set(LEADERS);
  const copy = mesh.clone();
  copy.material = Object.assign(mesh.material.clone(), { colorWrite: false, depthWrite: true });
  [copy.renderOrder, mesh.renderOrder] = [1, 2];
  return copy;
}

export class Arm {
  links = {};
  joints = [];

  constructor(description, material) {
    Object.assign(this, { description, material });
    this.root = place(new THREE.Group(), description.at);
    for (const { name, parent, pose, motion, shapes } of description.links) {
      const link = (this.links[name] = new THREE.Group());
      (this.links[parent] ?? this.root).add(place(new THREE.Group(), pose).add(link));
      const solids = shapes.map((shape) => solid(shape, material));
      if (solids.length) link.add(...solids);
      if (material) solids.forEach((mesh) => link.add(veil(mesh)));
      if (motion)
        this.joints.push({ ...motion, axis: new THREE.Vector3(...motion.axis), link, solids });
    }
    // A gripper's fingers are small, so the hand that carries them is marked with them.
    const finger = this.joints.find((joint) => joint.channel === description.rest.length - 1);
    finger?.solids.push(...this.links.flange.children.filter((child) => child.isMesh));
    this.tip = place(new THREE.Object3D(), description.tip);
    this.links.flange.add(this.tip);
    this.setPose(description.rest);
  }

  setPose(pose) {
    this.pose = pose;
    for (const { link, axis, slides, channel, scale, offset } of this.joints) {
      const position = scale * pose[channel] + offset;
      if (slides) link.position.copy(axis).multiplyScalar(position);
      else link.quaternion.setFromAxisAngle(axis, position);
    }
  }
}

export class RigView {
  followers = {};
  leaders = {};

  /** `themed` is an element that is already on the page, for its colours. */
  constructor(model, themed) {
    this.model = model;
    this.alarm = linear(cssValue(themed, "--bad"));
    const scene = (this.scene = new Scene("3D view of the arms"));
    const reach = new THREE.Box3();
    model.props.forEach((shape) => scene.add(solid(shape)));
    for (const [side, arm] of Object.entries(model.arms)) {
      this.followers[side] = new Arm(arm);
      this.leaders[side] = new Arm(arm, ghostly(cssValue(themed, "--leader"), arm.radius / 12));
      reach.expandByObject(scene.add(this.followers[side].root));
      scene.add(this.leaders[side].root);
    }
    scene.camera.layers.enable(LEADERS);
    scene.orbit.azimuth = model.azimuth;
    scene.frame(reach.isEmpty() ? null : reach.expandByScalar(model.margin));
  }

  /** Colour the joints of the channels that have a `problem`, and name them if they are few. */
  mark(channels) {
    const failing = channels.filter((channel) => channel.problem);
    for (const [side, arm] of Object.entries(this.followers)) {
      for (const joint of arm.joints) {
        const channel = failing.find(({ arm, index }) => arm === side && index === joint.channel);
        for (const { material, userData } of joint.solids) {
          userData.colour ??= material.color.clone();
          material.color.copy(channel ? this.alarm : userData.colour);
          material.emissive.copy(this.alarm).multiplyScalar(channel ? 0.25 : 0);
        }
        const isFirst = arm.joints.find((other) => other.channel === joint.channel) === joint;
        const isNamed = channel && isFirst && failing.length <= MOST_LABELS;
        const style = `--row: ${failing.indexOf(channel)}`;
        this.scene.label(
          joint.link,
          isNamed && h("span.tag.bad", { style }, `${channel.title} · ${channel.error}`),
        );
      }
    }
    this.scene.redraw();
  }

  /** Return a camera of three.js where one of the rig's is, or nothing if the model lacks it. */
  cameraAt(name) {
    const point = this.model.cameras[name];
    if (!point) return null;
    const camera = new THREE.PerspectiveCamera(point.vertical_degrees, 4 / 3, 0.01, 50);
    camera.position.set(...point.at);
    camera.up.set(...point.up);
    camera.lookAt(...point.toward);
    (this.followers[point.rides_on]?.links.flange ?? this.scene.world).add(camera);
    return camera;
  }
}
