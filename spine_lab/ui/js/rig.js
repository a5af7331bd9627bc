// A rig in a scene: its furniture, each follower, and each leader as a ghost over its follower.
// `model` is what ui/rig_model.py makes. A pose is each joint's angle, then the gripper's opening.
import THREE from "./three.js";
import { cssValue, h } from "./dom.js";
import { Scene } from "./scene.js";
import { ghostly, linear, place, solid } from "./shapes.js";

const LEADERS = 1; // A layer that the rig's own cameras do not see.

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
      if (material) solids.forEach((mesh) => mesh.layers.set(LEADERS));
      if (motion) this.joints.push({ ...motion, axis: new THREE.Vector3(...motion.axis), link, solids });
    }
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

  /** Colour and name some joints, given as {arm, index, text}, and no others. */
  mark(marks) {
    for (const [side, arm] of Object.entries(this.followers)) {
      for (const joint of arm.joints) {
        const mark = marks.find((mark) => mark.arm === side && mark.index === joint.channel);
        for (const { material, userData } of joint.solids) {
          userData.colour ??= material.color.clone();
          material.color.copy(mark ? this.alarm : userData.colour);
          material.emissive.copy(this.alarm).multiplyScalar(mark ? 0.25 : 0);
        }
        const isFirst = arm.joints.find((other) => other.channel === joint.channel) === joint;
        this.scene.label(joint.link, mark?.text && isFirst && h("span.tag.bad", {}, mark.text));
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
