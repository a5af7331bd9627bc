// The replay: one time cursor over the arms in 3D, the joints' plots and the cameras.
// Its model has `rig` (ui/rig_model.py), `runs` (ui/runs.py), `cycle`, `compare` and `time`.
import { h, oncePerFrame, save } from "./dom.js";
import { Plots, valueAt } from "./plots.js";
import { RigView } from "./rig.js";
import { Timeline } from "./timeline.js";

/** Put a rig's arms where they were at a time of a run. */
function pose(view, run, time) {
  for (const [side, follower] of Object.entries(view.followers)) {
    const channels = run.channels.filter((channel) => channel.arm === side && channel.index !== null);
    const poseOf = (role) => {
      const values = [...follower.description.rest];
      for (const channel of channels) values[channel.index] = valueAt(channel[role], time) ?? values[channel.index];
      return values;
    };
    follower.setPose(poseOf("follower"));
    const leader = view.leaders[side];
    const [times, , isLive] = channels[0]?.leader ?? [[]];
    leader.setPose(poseOf("leader"));
    leader.root.visible = times.length > 0;
    // The ghost fades where its leader was not read.
    const isRead = isLive || times.some((stamp) => Math.abs(stamp - time) < run.seconds / 50);
    leader.material.uniforms.strength.value = isRead ? 1 : 0.4;
  }
  view.scene.redraw();
}

class Replay {
  views = [];
  drawings = [];

  constructor(model, el) {
    Object.assign(this, { model, el });
    const onRest = (time) => save(model, "time", time);
    this.timeline = new Timeline({ onChange: () => this.tick(), onRest });
    this.plots = new Plots((time) => this.timeline.seek(time));
    this.plots.el.onpointerup = () => onRest(this.timeline.time);
    for (const name of ["toolbar", "problems", "stages", "cameras", "sides", "note"]) this[name] = h(`div.${name}`);
    this.left = h("div.pictures", {}, this.stages, this.cameras);
    this.right = h("div.charts", {}, this.sides, this.plots.el);
    const body = h("div.body", {}, this.left, this.right);
    el.append(h("div.replay", {}, this.toolbar, this.problems, body, this.timeline.el, this.note));
  }

  /** The run that is chosen, after the one that it is compared with. */
  get shown() {
    const runs = this.model.get("runs");
    const run = runs[this.model.get("cycle") - 1] ?? runs.at(-1);
    const other = runs[this.model.get("compare") - 1];
    return [other !== run && other, run].filter(Boolean);
  }

  show() {
    const [run, other] = this.shown.toReversed();
    this.el.firstChild.classList.toggle("unplayed", !run?.channels.length);
    this.showToolbar(run, other);
    this.showStages();
    this.showCameras(run);
    const failing = run?.channels.filter((channel) => channel.problem) ?? [];
    this.problems.replaceChildren(
      ...(run?.problems ?? []).map(({ joints, text }) => h("p", {}, h("b", {}, joints), ` ${text}`)),
    );
    this.note.textContent = run?.note ?? "The replay appears once a cycle has run.";
    this.showPlots((failing[0] ?? run?.channels[0])?.side);
    this.timeline.pause();
    this.timeline.setDuration(Math.max(0, ...this.shown.map((run) => run.seconds)), run?.start ?? 0);
  }

  showToolbar(run, other) {
    const { model } = this;
    const runs = model.get("runs");
    const chips = runs.map((each, index) =>
      h(
        `button.chip.${each.outcome}`,
        {
          "aria-pressed": each === run,
          "aria-label": each.title,
          title: `${each.title}: ${each.summary}`,
          onclick: () => save(model, "cycle", index + 1),
        },
        `${index + 1}`,
      ),
    );
    const options = runs.map((each, index) => each !== run && new Option(each.title, index + 1, false, each === other));
    const onchange = (event) => save(model, "compare", Number(event.target.value));
    const compare = h("select", { "aria-label": "Compare with", onchange }, new Option("Compare with…", 0), options);
    const title = run ? [h("b", {}, run.title), h("span.summary", {}, run.summary)] : [];
    this.toolbar.replaceChildren(...title, ...(runs.length > 1 ? [h("div.chips", {}, chips), compare] : []));
  }

  showStages() {
    const rig = this.model.get("rig");
    const shown = rig ? this.shown : [];
    if (this.views[0]?.model !== rig) this.views.splice(0).forEach((view) => view.scene.dispose());
    while (this.views.length < shown.length) {
      const view = new RigView(rig, this.el);
      view.scene.orbit = this.views[0]?.scene.orbit ?? view.scene.orbit;
      view.scene.onOrbit = () => this.views.forEach((each) => each.scene.redraw());
      this.views.push(view);
    }
    const stages = shown.map((run, index) => {
      const view = this.views[index];
      const failing = run.channels.filter((channel) => channel.problem);
      const name = (channel) => failing.length <= 3 && `${channel.title} · ${channel.error}`;
      view.mark(failing.map((channel) => ({ ...channel, text: name(channel) })));
      return h("div.stage", {}, view.scene.el, shown.length > 1 && h(`span.tag.${run.outcome}`, {}, run.title));
    });
    this.stages.replaceChildren(...stages);
  }

  /** Each camera's own frame, and beside it the model drawn from where the camera is. */
  showCameras(run) {
    this.drawings.splice(0).forEach(({ camera }) => camera.removeFromParent());
    const view = this.views[this.shown.length - 1];
    const figures = (run?.frames ?? []).map(({ part, title, source, size }) => {
      const camera = run.channels.length > 0 && view?.cameraAt(part);
      const canvas = camera && h("canvas", { role: "img", "aria-label": `The model, from the ${title}'s place` });
      if (camera) this.drawings.push({ camera, canvas });
      const frame = h("img", { src: source, alt: `The ${title}'s frame` });
      const pair = [
        h("div.frame", { title: `The camera's own last frame, kept at ${size}` }, frame, h("span", {}, "frame")),
        canvas && h("div.drawn", { title: "Drawn from the model. The camera did not see this." }, canvas, h("span", {}, "model")),
      ];
      const onclick = (event) => (event.currentTarget.classList.toggle("large"), view?.scene.redraw());
      return h("figure", { onclick }, h("div", {}, pair), h("figcaption", {}, title));
    });
    this.cameras.replaceChildren(...figures);
    const draw = () => this.drawings.forEach(({ camera, canvas }) => view.scene.photograph(camera, canvas));
    this.views.forEach((each) => (each.scene.onDraw = each === view ? draw : null));
  }

  showPlots(side) {
    const [run, other] = this.shown.toReversed();
    const channels = run?.channels ?? [];
    const sides = [...new Set(channels.map((channel) => channel.side))];
    const tabs = sides.map((each) => {
      const isFailing = channels.some((channel) => channel.side === each && channel.problem);
      const onclick = () => (this.showPlots(each), this.tick());
      return h(`button.chip${isFailing ? ".failed" : ""}`, { "aria-pressed": each === side, onclick }, each);
    });
    const key = [h("span.leader", {}, run?.leader), h("span.follower", {}, "follower"), other && h("span.compared", {}, other.title)];
    this.sides.replaceChildren(h("div.chips", {}, sides.length > 1 && tabs), h("div.key", {}, key));
    const seconds = Math.max(run?.seconds ?? 0, other?.seconds ?? 0);
    this.plots.show(channels.filter((channel) => channel.side === side), other?.channels ?? [], seconds);
  }

  tick() {
    const { time } = this.timeline;
    this.plots.setTime(time);
    this.shown.forEach((run, index) => this.views[index] && pose(this.views[index], run, time));
  }
}

export default {
  render({ model, el }) {
    const replay = new Replay(model, el);
    // The colours are read from the page, so nothing is drawn until the view is on it.
    const show = oncePerFrame(() => el.isConnected && replay.show());
    const appearing = new ResizeObserver(() => el.clientWidth && (appearing.disconnect(), show()));
    appearing.observe(el);
    for (const name of ["rig", "runs", "cycle", "compare"]) model.on(`change:${name}`, show);
    model.on("change:time", () => replay.timeline.seek(model.get("time")));
    return () => {
      appearing.disconnect();
      replay.timeline.pause();
      replay.plots.dispose();
      replay.views.forEach((view) => view.scene.dispose());
    };
  },
};
