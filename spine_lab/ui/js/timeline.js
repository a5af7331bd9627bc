// A time cursor, with play, pause and a speed. Times are in seconds.
//
//   const timeline = new Timeline({onChange: (time) => draw(time)});
//   el.append(timeline.el);
//   timeline.setDuration(20);
import { h } from "./dom.js";

export class Timeline {
  time = 0;
  duration = 0;
  isPlaying = false;

  /** `onChange` gets every new time, and `onRest` the one at which the user leaves the cursor. */
  constructor({ onChange, onRest = () => {}, speeds = [0.25, 0.5, 1, 2, 4], speed = 1 }) {
    Object.assign(this, { onChange, onRest });
    this.button = h("button.play", {
      "aria-label": "Play",
      onclick: () => (this.isPlaying ? this.pause() : this.play()),
    });
    this.slider = h("input", {
      type: "range",
      "aria-label": "Time",
      step: "any",
      oninput: () => this.seek(this.slider.valueAsNumber),
      onchange: () => onRest(this.time),
    });
    this.clock = h("span.clock");
    const options = speeds.map((value) => new Option(`${value}×`, value, false, value === speed));
    this.speed = h("select", { "aria-label": "Speed" }, options);
    this.el = h("div.timeline", {}, this.button, this.slider, this.clock, this.speed);
  }

  setDuration(seconds, time = this.time) {
    this.duration = this.slider.max = seconds;
    this.button.disabled = this.slider.disabled = !seconds;
    this.seek(time);
  }

  seek(time) {
    this.time = this.slider.value = Math.min(Math.max(time, 0), this.duration);
    this.slider.style.setProperty("--done", `${(100 * this.time) / (this.duration || 1)}%`);
    this.clock.textContent = `${this.time.toFixed(1)} / ${this.duration.toFixed(1)} s`;
    this.onChange(this.time);
  }

  play() {
    if (this.isPlaying) return;
    if (this.time >= this.duration) this.seek(0);
    this.isPlaying = true;
    this.button.ariaLabel = "Pause";
    let before = performance.now();
    const advance = () => {
      const now = performance.now();
      this.seek(this.time + ((now - before) / 1000) * this.speed.value);
      before = now;
      if (this.time >= this.duration) this.pause();
      else this.frame = requestAnimationFrame(advance);
    };
    this.frame = requestAnimationFrame(advance);
  }

  pause() {
    if (!this.isPlaying) return;
    cancelAnimationFrame(this.frame);
    this.isPlaying = false;
    this.button.ariaLabel = "Play";
    this.onRest(this.time);
  }
}
