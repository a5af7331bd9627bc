// Starts a view, in a notebook or in a page. Only this file is sent with each widget.

/** Apply the style sheets, and return a function that imports a module of `sources`. */
function library(sources) {
  const style = document.querySelector("style#spine-lab") ?? document.createElement("style");
  const sheets = Object.keys(sources).filter((name) => name.endsWith(".css"));
  style.id = "spine-lab";
  style.textContent = sheets.map((name) => sources[name]).join("\n");
  document.head.append(style);
  const urls = {};
  const link = (_, name) => `from "${url(name)}"`;
  const url = (name) => {
    if (!urls[name]) {
      const code = sources[name].replace(/from "\.\/([\w-]+\.js)"/g, link);
      urls[name] = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
    }
    return urls[name];
  };
  return (name) => import(url(name));
}

async function start(load, module, model, el) {
  const view = (await load(module)).default;
  el.replaceChildren();
  el.classList.add("spine-view");
  el.dataset.lmSuppressShortcuts = "true"; // Keys pressed in a view are not JupyterLab's.
  return view.render({ model, el });
}

/** What a view needs of a widget's model, where there is no kernel. */
function localModel(state) {
  const events = new EventTarget();
  return {
    get: (name) => state[name],
    set(name, value) {
      if (state[name] === value) return;
      state[name] = value;
      events.dispatchEvent(new Event(`change:${name}`));
    },
    on: (event, listener) => events.addEventListener(event, listener),
    off: (event, listener) => events.removeEventListener(event, listener),
    save_changes() {},
    send() {},
  };
}

function startEmbedded(sources) {
  const load = library(sources);
  for (const el of document.querySelectorAll("[data-module]")) {
    const state = JSON.parse(el.querySelector("script").textContent);
    start(load, el.dataset.module, localModel(state), el);
  }
}

export default {
  async render({ model, el, host }) {
    // Jupyter marks its own widgets so when the kernel goes, but not those of anywidget.
    model.on("comm_live_update", () => el.classList.add("jupyter-widgets-disconnected"));
    const reference = model.get("_library");
    const loaded = (globalThis.spineLabLibraries ??= {});
    loaded[reference] ??= host.getModel(reference).then((held) => library(held.get("sources")));
    return start(await loaded[reference], model.get("_module"), model, el);
  },
};
