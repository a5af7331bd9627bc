// The user drags a leader, and the kernel's copy of the twin (ui/dragging.py) moves the follower.
import THREE from "./three.js";
import { h } from "./dom.js";
import { Plots, shown } from "./plots.js";
import { Arm, RigView } from "./rig.js";

const WINDOW_S = 10;
const PERIOD_MS = 50;

/** Turn an arm's joints, within their ranges, to bring its tip near a point. */
function reach(arm, ranges, point) {
  const pose = [...arm.pose];
  const joints = arm.joints.filter((joint) => joint.channel < pose.length - 1 && !joint.is_coupled);
  for (let round = 0; round < 30; round++) {
    // Coordinate descent, damped so that the large joints do most of the work.
    for (const { link, axis, slides, scale, channel } of joints) {
      const tip = link.worldToLocal(arm.tip.getWorldPosition(new THREE.Vector3()));
      const miss = link.worldToLocal(point.clone()).sub(tip);
      const sweep = (slides ? axis.clone() : axis.clone().cross(tip)).multiplyScalar(scale);
      const step = sweep.dot(miss) / (sweep.lengthSq() + (8 * arm.description.radius) ** 2);
      pose[channel] = THREE.MathUtils.clamp(pose[channel] + step / 2, ...ranges[channel]);
      arm.setPose(pose);
    }
  }
}

export class Dragging {
  session = String(Math.random());
  /** By side: an arm that is not drawn, at the pose to which the hand is taking the leader. */
  hands = {};
  channels = [];
  sent = performance.now();
  listener = (message) => message.session === this.session && this.receive(message);

  constructor(model, parent, { onRestart, onLeave }) {
    this.model = model;
    this.view = new RigView(model.get("rig"), parent);
    this.plots = new Plots();
    this.status = h("span.summary", {}, "Starting the rig's programs…");
    this.problems = h("div.problems");
    this.sides = h("div.sides");
    const button = (label, onclick) => h("button", { onclick }, label);
    const buttons = [button("Restart", onRestart), button("Back to the replay", onLeave)];
    const stage = h("div.stages", {}, h("div.stage", {}, this.view.scene.el));
    const note = "A copy of the twin, faults included. Nothing here changes the rig or its case.";
    this.el = h(
      "div.replay.dragging",
      {},
      h("div.toolbar", {}, h("b", {}, "Live"), this.status, buttons),
      this.problems,
      h(
        "div.body",
        {},
        h("div.pictures", {}, stage),
        h("div.charts", {}, this.sides, this.plots.el),
      ),
      h("div.note", {}, note),
    );
    parent.append(this.el);
    model.on("msg:custom", this.listener);
    this.send();
  }

  send() {
    const [before, now] = [this.sent, (this.sent = performance.now())];
    const goals = Object.fromEntries(
      Object.entries(this.hands).map(([side, hand]) => [side, hand.pose]),
    );
    this.model.send({ session: this.session, goals, seconds: (now - before) / 1000 });
  }

  receive({ samples, ranges, problem, ended }) {
    if (ended) return (this.status.textContent = `${ended} Press Restart.`);
    const { time, arms } = samples.at(-1);
    if (!this.channels.length) this.begin(arms, ranges);
    for (const channel of this.channels) {
      const { side, index } = channel;
      for (const role of ["leader", "follower"]) {
        const [times, values] = channel[role];
        samples.forEach(
          (sample) => (times.push(sample.time), values.push(sample.arms[side][role][index])),
        );
        while (times[0] < time - WINDOW_S) (times.shift(), values.shift());
      }
      const error = Math.abs(arms[side].leader[index] - arms[side].follower[index]);
      channel.problem = arms[side].is_off[index];
      channel.error = `${shown(channel, error)} off`;
    }
    const look = JSON.stringify(arms, (_, value) => value.toFixed?.(3) ?? value);
    if (look !== this.look) {
      this.look = look; // Arms that stand still are not drawn again.
      for (const [side, arm] of Object.entries(arms)) {
        this.view.leaders[side].setPose(arm.leader);
        this.view.followers[side].setPose(arm.follower);
      }
      this.view.mark(this.channels);
    }
    this.plots.scrollTo(time);
    if (this.problems.textContent !== problem) this.problems.replaceChildren(h("p", {}, problem));
    // The next message waits for a frame, so a tab that is out of sight asks for nothing.
    const next = () => (this.frame = requestAnimationFrame(() => this.send()));
    this.timer = setTimeout(next, this.sent + PERIOD_MS - performance.now());
  }

  begin(arms, ranges) {
    const sides = Object.keys(arms);
    for (const side of sides) {
      const description = this.view.model.arms[side];
      const hand = (this.hands[side] = new Arm(description));
      hand.setPose(arms[side].leader);
      this.view.scene.label(hand.tip, this.handle(side, ranges[side]));
      this.model.get("joints")[side].forEach((name, index) => {
        const [min, max] = ranges[side][index];
        const title = sides.length > 1 ? `${side} ${name}` : name;
        const oninput = () => hand.setPose(hand.pose.with(index, control.valueAsNumber));
        const control = h("input", {
          type: "range",
          min,
          max,
          step: "any",
          value: hand.pose[index],
          "aria-label": title,
          oninput,
        });
        const series = { leader: [[], [], true], follower: [[], [], true] };
        this.channels.push({
          side,
          arm: side,
          index,
          name,
          title,
          control,
          range: [min, max],
          ...series,
        });
      });
    }
    this.status.textContent = "Drag the orange handle, or a joint's slider.";
    this.showSide(sides[0]);
  }

  showSide(side) {
    const sides = Object.keys(this.hands);
    const tab = (each) =>
      h("button.chip", { "aria-pressed": each === side, onclick: () => this.showSide(each) }, each);
    const key = h(
      "div.key",
      {},
      h("span.leader", {}, "leader"),
      h("span.follower", {}, "follower"),
    );
    this.sides.replaceChildren(h("div.chips", {}, sides.length > 1 && sides.map(tab)), key);
    this.plots.show(
      this.channels.filter((channel) => channel.side === side),
      [],
      WINDOW_S,
    );
  }

  /** Return a handle that moves a hand across the screen, at the depth where it was picked up. */
  handle(side, ranges) {
    const { scene } = this.view;
    const hand = this.hands[side];
    const onpointerdown = ({ currentTarget: handle, pointerId }) => {
      const facing = scene.camera.getWorldDirection(new THREE.Vector3());
      const plane = new THREE.Plane().setFromNormalAndCoplanarPoint(
        facing,
        hand.tip.getWorldPosition(new THREE.Vector3()),
      );
      this.showSide(side);
      handle.setPointerCapture(pointerId);
      handle.onlostpointercapture = () => (handle.onpointermove = null);
      handle.onpointermove = (event) => {
        reach(hand, ranges, scene.ray(event).ray.intersectPlane(plane, new THREE.Vector3()));
        for (const { arm, control, index } of this.channels)
          if (arm === side) control.value = hand.pose[index];
        scene.redraw();
      };
    };
    return h("div.handle", { title: `Drag the ${side} leader`, onpointerdown });
  }

  dispose() {
    clearTimeout(this.timer);
    cancelAnimationFrame(this.frame);
    this.model.off("msg:custom", this.listener);
    this.model.send({ session: this.session, stop: true });
    this.view.scene.dispose();
    this.plots.dispose();
    this.el.remove();
  }
}
