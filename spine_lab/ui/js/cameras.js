// Each camera's own last frame. On a twin, the model is drawn from the camera's place beside it.
import { h } from "./dom.js";

export class Cameras {
  el = h("div.cameras");
  drawings = [];

  /** `view` is the RigView to draw from, if there is one. */
  show(frames, view) {
    this.drawings.splice(0).forEach(({ camera }) => camera.removeFromParent());
    if (this.view) this.view.scene.onDraw = null;
    this.view = view;
    this.el.replaceChildren(...frames.map((frame) => this.figure(frame)));
    if (!view) return;
    view.scene.onDraw = () =>
      this.drawings.forEach(({ camera, canvas }) => view.scene.photograph(camera, canvas));
  }

  figure({ part, title, source, size, problem }) {
    const labelled = (kind, label, explanation, picture) =>
      h(`div.${kind}`, { title: explanation }, picture, h("span", {}, label));
    const image = h("img", { src: source, alt: `The ${title}'s last frame` });
    const pictures = [
      labelled("frame", "last frame", `The camera's own last frame, kept at ${size}`, image),
    ];
    // A clear drawing would only distract from the frame of a camera that has failed a check.
    const camera = !problem && this.view?.cameraAt(part);
    if (camera) {
      const canvas = h("canvas", {
        role: "img",
        "aria-label": `The 3D model, from the ${title}'s place`,
      });
      pictures.push(
        labelled("drawn", "3D model", "Drawn from the model. No camera saw this.", canvas),
      );
      this.drawings.push({ camera, canvas });
    }
    const onclick = ({ currentTarget }) => (
      currentTarget.classList.toggle("large"),
      this.view?.scene.redraw()
    );
    const caption = h(
      "figcaption",
      { title: problem || undefined },
      problem ? `✗ ${title}` : title,
    );
    return h(problem ? "figure.failing" : "figure", { onclick }, h("div", {}, pictures), caption);
  }
}
