// Builds elements. Strings become text and never markup, so a user's words are safe here.

/** h("button.chip", {onclick, "aria-label": "Play"}, "text", child). Empty children are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

/** Return the value of a CSS variable, such as "--leader", where an element is. */
export const cssValue = (element, name) => getComputedStyle(element).getPropertyValue(name).trim();

/** Return a function that calls `draw` at the next frame, once however often it is called. */
export function oncePerFrame(draw) {
  let isDue = false;
  return () => {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      draw();
    });
  };
}

/** Set a model's trait, and tell the kernel. */
export function save(model, name, value) {
  model.set(name, value);
  model.save_changes();
}
