// A frame of HTML whose panes and rows of buttons the kernel fills. ui/screen.py has its model.
// Tabs, the choice of a part and the clock of a wait need no kernel, so they answer at once.
import { h, save } from "./dom.js";

const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

class Screen {
  shown = {};

  constructor(model, el) {
    Object.assign(this, { model, el });
    el.classList.add("screen");
    el.innerHTML = model.get("frame");
    el.addEventListener("click", (event) => this.activate(event.target));
    el.addEventListener("keydown", (event) => this.press(event));
    el.addEventListener("change", ({ target }) => {
      if (target.matches("select.parts")) save(model, "part", target.value);
    });
  }

  all = (selector) => [...this.el.querySelectorAll(selector)];

  activate(target) {
    const part = target.closest("[data-part]");
    const tab = target.closest("[role=tab]");
    const enlarge = target.closest("[data-enlarge]");
    if (part) save(this.model, "part", part.dataset.part);
    if (enlarge) enlarge.ariaPressed = enlarge.ariaPressed !== "true";
    for (const each of tab ? this.all("[role=tab]") : []) {
      each.ariaSelected = each === tab;
      each.tabIndex = each === tab ? 0 : -1;
      this.el.querySelector(`[data-pane="${each.dataset.tab}"]`).hidden = each !== tab;
    }
  }

  /** The arrow keys go through the tabs, and through the parts of the diagram. */
  press(event) {
    const group = ["[role=tab]", "svg [data-part]"].find((kind) => event.target.matches(kind));
    const step = STEPS[event.key] ?? { Enter: 0, " ": 0 }[event.key];
    if (!group || step === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    const items = this.all(group);
    const next = items.at((items.indexOf(event.target) + step) % items.length);
    next.focus();
    this.activate(next);
  }

  showPanes() {
    for (const pane of this.all("[data-pane]")) {
      const name = pane.dataset.pane;
      const html = this.model.get("panes")[name] ?? "";
      if (html === this.shown[name]) continue;
      pane.innerHTML = this.shown[name] = html;
      if (name === "history") requestAnimationFrame(() => (pane.scrollTop = pane.scrollHeight));
    }
    this.showPart();
    this.showPage();
  }

  showRows() {
    const focused = document.activeElement;
    const row = this.el.contains(focused) && focused.closest("[data-row]");
    for (const each of this.all("[data-row]")) {
      const old = [...each.children];
      const offered = this.model.get("rows")[each.dataset.row] ?? [];
      const buttons = offered.map(([key, label, isMain, tip]) => {
        // A button that stays keeps its element, so that a click which has begun on it lands.
        const button = old.find((kept) => kept.textContent === label) ?? h("button", {}, label);
        button.onclick = (event) => {
          // The second half of a double click must not answer the next question.
          if (button.ariaDisabled !== "true" && event.detail < 2) this.model.send({ click: key });
        };
        return Object.assign(button, { className: isMain ? "main" : "", title: tip });
      });
      const isSame = buttons.length === old.length && buttons.every((b, i) => b === old[i]);
      if (!isSame) each.replaceChildren(...buttons);
    }
    this.showBusy();
    if (row && focused !== document.activeElement) {
      const next = this.el.querySelector("button.main") ?? this.el.querySelector(".focusable");
      (focused.isConnected ? focused : next)?.focus({ preventScroll: true });
    }
  }

  showPart() {
    const part = this.model.get("part");
    const boxes = this.all("svg [data-part]");
    const stop = boxes.find((box) => box.dataset.part === part) ?? boxes[0];
    for (const box of boxes) {
      box.setAttribute("role", "button");
      box.setAttribute("aria-pressed", box.dataset.part === part);
      box.tabIndex = box === stop ? 0 : -1;
    }
    for (const select of this.all("select.parts")) select.value = part;
  }

  showBusy() {
    const doing = this.model.get("busy");
    const buttons = this.all("[data-row]:not([data-row=choices]) button");
    for (const button of buttons) button.ariaDisabled = Boolean(doing);
    if (doing === this.doing) return;
    this.doing = doing;
    clearInterval(this.clock);
    const started = Date.now();
    const tick = () => {
      const seconds = Math.floor((Date.now() - started) / 1000);
      const text = doing && `${doing}…${seconds ? ` ${seconds} s` : ""}`;
      for (const label of this.all(".working")) label.textContent = text;
    };
    tick();
    if (doing) this.clock = setInterval(tick, 1000);
  }

  openPage(name, bytes) {
    if (this.page) URL.revokeObjectURL(this.page.url);
    this.page = { name, url: URL.createObjectURL(new Blob([bytes], { type: "text/html" })) };
    this.showPage();
    // Of several views of one widget, only the one that was clicked opens it.
    const wasClicked = this.el.contains(document.activeElement) || this.el.matches(":hover");
    if (wasClicked) window.open(this.page.url);
  }

  showPage() {
    for (const link of this.page ? this.all("a[data-page]") : []) {
      link.href = this.page.url;
      if (link.hasAttribute("download")) link.download = this.page.name;
    }
  }
}

export default {
  render({ model, el }) {
    const screen = new Screen(model, el);
    model.on("change:panes", () => screen.showPanes());
    model.on("change:rows", () => screen.showRows());
    model.on("change:part", () => screen.showPart());
    model.on("change:busy", () => screen.showBusy());
    model.on("msg:custom", ({ page }, [bytes]) => screen.openPage(page, bytes));
    screen.showPanes();
    screen.showRows();
    return () => clearInterval(screen.clock);
  },
};
