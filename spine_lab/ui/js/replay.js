// The replay: one time cursor over the arms in 3D, the joints' plots and the cameras.
// Its model has the traits of ArmReplay, in ui/arms.py.
import { Cameras } from "./cameras.js";
import { h, oncePerFrame, save } from "./dom.js";
import { Dragging } from "./dragging.js";
import { Plots, valueAt, wasRead } from "./plots.js";
import { RigView } from "./rig.js";
import { Timeline } from "./timeline.js";

/** Put a rig's arms where they were at a time of a run. */
function pose(view, run, time) {
  for (const [side, follower] of Object.entries(view.followers)) {
    const channels = run.channels.filter(({ arm, index }) => arm === side && index !== null);
    const poseOf = (role) => {
      const values = [...follower.description.rest];
      for (const channel of channels)
        values[channel.index] = valueAt(channel[role], time) ?? values[channel.index];
      return values;
    };
    const [leader, readings] = [view.leaders[side], channels[0]?.leader ?? [[]]];
    follower.setPose(poseOf("follower"));
    leader.setPose(poseOf("leader"));
    leader.root.visible = readings[0].length > 0;
    leader.material.uniforms.strength.value = wasRead(readings, time, run.seconds) ? 1 : 0.45;
  }
  view.scene.redraw();
}

class Replay {
  views = [];
  cameras = new Cameras();

  constructor(model, el) {
    Object.assign(this, { model, el });
    const onRest = (time) => save(model, "time", time);
    this.timeline = new Timeline({ onChange: () => this.tick(), onRest });
    this.plots = new Plots((time) => this.timeline.seek(time));
    this.plots.el.onpointerup = () => onRest(this.timeline.time);
    for (const name of ["toolbar", "problems", "stages", "sides", "note"])
      this[name] = h(`div.${name}`);
    const pictures = h("div.pictures", {}, this.stages, this.cameras.el);
    const body = h("div.body", {}, pictures, h("div.charts", {}, this.sides, this.plots.el));
    this.root = h("div.replay", {}, this.toolbar, this.problems, body, this.timeline.el, this.note);
    el.append(this.root);
  }

  show() {
    const runs = this.model.get("runs");
    const run = (this.run = runs[this.model.get("cycle") - 1] ?? runs.at(-1));
    this.other = runs.find(
      (each, index) => index + 1 === this.model.get("compare") && each !== run,
    );
    /** The one or two runs that are shown, the earlier first. */
    this.shown = runs.filter((each) => each === run || each === this.other);
    this.drag(false);
    this.root.classList.toggle("unplayed", !this.shown.some((each) => each.seconds));
    this.showToolbar(runs);
    this.showStages();
    this.cameras.show(run?.frames ?? [], run?.seconds ? this.views[this.shown.indexOf(run)] : null);
    const line = (each) => (problem) => {
      const name = this.other ? `${each.title}, ${problem.parts}` : problem.parts;
      return h("p", {}, h("b", {}, `${name}: `), problem.text);
    };
    this.problems.replaceChildren(...this.shown.flatMap((each) => each.problems.map(line(each))));
    this.note.textContent = run?.note ?? "The replay appears once a cycle has run.";
    // It opens on the side, and at the time, of the largest error of a joint that failed.
    const failing = this.shown
      .flatMap((each) => each.channels)
      .filter((channel) => channel.problem);
    const [worst] = failing.sort((a, b) => b.worst - a.worst);
    this.seconds = Math.max(0, ...this.shown.map((each) => each.seconds));
    this.showPlots(worst?.side);
    this.timeline.pause();
    this.timeline.setDuration(this.seconds, worst?.worst_at ?? 0);
  }

  showToolbar(runs) {
    const { model, run, other } = this;
    const chip = (each, index) => {
      const onclick = () => save(model, "cycle", index + 1);
      const names = { "aria-label": each.title, title: `${each.title}. ${each.summary}` };
      return h(
        `button.chip.${each.outcome}`,
        { "aria-pressed": each === run, ...names, onclick },
        `${index + 1}`,
      );
    };
    const options = runs.map(
      (each, index) => each !== run && new Option(each.title, index + 1, false, each === other),
    );
    const onchange = (event) => save(model, "compare", Number(event.target.value));
    const none = new Option(other ? "No comparison" : "Compare with…", 0);
    const canDrag = Object.keys(model.get("joints") ?? {}).length > 0;
    const parts = [
      run && h("b", {}, run.title),
      (run || canDrag) && h("span.summary", {}, run?.summary ?? "No cycle yet."),
      runs.length > 1 && h("div.chips", {}, runs.map(chip)),
      runs.length > 1 && h("select", { "aria-label": "Compare with", onchange }, none, options),
      canDrag && h("button", { onclick: () => this.drag(true) }, "Drag a leader"),
    ];
    this.toolbar.replaceChildren(...parts.filter(Boolean));
  }

  showStages() {
    const rig = this.model.get("rig");
    if (this.views[0]?.model !== rig) this.views.splice(0).forEach((view) => view.scene.dispose());
    const stages = (rig ? (this.run ? this.shown : [null]) : []).map((run, index) => {
      if (!this.views[index]) {
        const { scene } = (this.views[index] = new RigView(rig, this.el));
        scene.orbit = this.views[0].scene.orbit;
        scene.onOrbit = () => this.views.forEach((view) => view.scene.redraw());
      }
      const view = this.views[index];
      view.mark(run?.channels ?? []);
      const title = run?.seconds ? this.other && run.title : "Start pose, not measured";
      const outcome = run?.seconds ? run.outcome : "plain";
      return h("div.stage", {}, view.scene.el, title && h(`span.tag.${outcome}`, {}, title));
    });
    this.stages.replaceChildren(...stages);
  }

  showPlots(wanted) {
    const [run, other] = this.run?.seconds || !this.other ? [this.run, this.other] : [this.other];
    const channels = run?.seconds ? run.channels : [];
    const sides = [...new Set(channels.map((channel) => channel.side))];
    const side = wanted ?? sides[0];
    const tab = (each) => {
      const isFailing = channels.some((channel) => channel.side === each && channel.problem);
      const onclick = () => this.showPlots(each);
      return h(
        isFailing ? "button.chip.failed" : "button.chip",
        { "aria-pressed": each === side, onclick },
        each,
      );
    };
    const onclick = () => ((this.plots.isRaw = !this.plots.isRaw), this.showPlots(side));
    const unit = h(
      "button",
      { title: "Switch between degrees and radians", onclick },
      this.plots.isRaw ? "rad" : "deg",
    );
    const key = [
      h("span.leader", {}, run?.leader),
      h("span.follower", {}, "follower"),
      other && h("span.compared", {}, other.title),
    ];
    this.sides.replaceChildren(
      h("div.chips", {}, sides.length > 1 && sides.map(tab)),
      h("div.key", {}, key, unit),
    );
    const compared = (other?.seconds ? other.channels : []).map((channel) => ({
      ...channel,
      error: `${other.title}: ${channel.error}`,
    }));
    this.plots.show(
      channels.filter((channel) => channel.side === side),
      compared,
      this.seconds,
    );
  }

  tick() {
    const { time } = this.timeline;
    this.plots.setTime(time);
    this.shown?.forEach((run, index) => this.views[index] && pose(this.views[index], run, time));
  }

  drag(isWanted) {
    this.timeline.pause();
    this.dragging?.dispose();
    const actions = { onRestart: () => this.drag(true), onLeave: () => this.drag(false) };
    this.dragging = isWanted ? new Dragging(this.model, this.el, actions) : null;
    this.root.hidden = isWanted;
  }

  dispose() {
    this.drag(false);
    this.plots.dispose();
    this.views.forEach((view) => view.scene.dispose());
  }
}

export default {
  render({ model, el }) {
    const replay = new Replay(model, el);
    const show = oncePerFrame(() => el.isConnected && replay.show());
    const seek = () => requestAnimationFrame(() => replay.timeline.seek(model.get("time")));
    // The colours are read from the page, so nothing is drawn until the view is on it.
    const appearing = new ResizeObserver(() => {
      if (!el.clientWidth) return;
      appearing.disconnect();
      show();
      if (model.get("time")) seek();
    });
    appearing.observe(el);
    for (const name of ["rig", "runs", "cycle", "compare"]) {
      model.on(`change:${name}`, () => (el.isConnected ? show() : appearing.observe(el)));
    }
    model.on("change:time", () => model.get("time") !== replay.timeline.time && seek());
    return () => (appearing.disconnect(), replay.dispose());
  },
};
