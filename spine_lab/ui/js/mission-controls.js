// The mission box and its buttons, the planner's question, and Export. The kernel acts on each.
import { h } from "./dom.js";

export class Controls {
  /** `send(command, value)` goes to the kernel. */
  constructor(send) {
    this.send = send;
    const onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.submit();
    };
    this.box = h("textarea", { rows: 1, "aria-label": "Mission", spellcheck: false, onkeydown });
    this.main = h("button.primary", { onclick: () => this.submit() });
    this.pause = h("button", {
      onclick: () => send(this.state.phase === "paused" ? "unpause" : "pause"),
    });
    this.interrupt = h("button.danger", { onclick: () => send("interrupt") }, "Interrupt");
    this.formats = h("div");
    this.exports = h("details.menu", {}, h("summary", {}, "Export"), this.formats);
    this.notes = h("div.mission-notes");
    const bar = h(
      "div.mission-bar",
      {},
      this.box,
      this.main,
      this.pause,
      this.interrupt,
      this.exports,
    );
    this.el = h("div", {}, bar, this.notes);
  }

  submit() {
    const text = this.box.value.trim();
    if (!text) return this.box.focus();
    this.send(this.main.textContent.toLowerCase(), text);
    if (this.state.phase !== "idle") this.box.value = "";
  }

  export(format) {
    this.exports.open = false;
    this.isExporting = true;
    this.send("export", format);
  }

  show(state) {
    const { phase, question, error, examples, formats } = state;
    const isIdle = phase === "idle";
    const before = this.state;
    this.state = state;
    if (!isIdle && before?.phase === "idle") this.box.value = "";
    if (isIdle && (before?.phase !== "idle" || before.text !== state.text))
      this.box.value ||= state.text;
    this.box.placeholder = isIdle
      ? "What should they do?"
      : question
        ? "Your reply"
        : "Add to the mission";
    this.main.textContent = isIdle ? "Run" : question ? "Reply" : "Amend";
    this.pause.textContent = phase === "paused" ? "Continue" : "Pause";
    this.pause.hidden = this.interrupt.hidden = isIdle;
    this.exports.hidden = !formats.length;
    const format = (name) => h("button", { onclick: () => this.export(name) }, name);
    this.formats.replaceChildren(...formats.map(format));
    const option = (text) => h("button.chip", { onclick: () => this.send("reply", text) }, text);
    const example = (text) =>
      h("button.chip", { onclick: () => ((this.box.value = text), this.box.focus()) }, text);
    const notes = [
      error && h("div.mission-note.error", { role: "alert" }, error),
      question &&
        h(
          "div.mission-note.question",
          { role: "alert" },
          h("span", {}, question.text),
          question.options.map(option),
        ),
      isIdle &&
        examples.length &&
        h("div.examples", {}, h("span", {}, "Try"), examples.map(example)),
    ];
    this.notes.replaceChildren(...notes.filter(Boolean));
  }
}

/** Have the browser save a file that the kernel has sent. */
export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
