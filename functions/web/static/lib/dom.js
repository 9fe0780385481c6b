/**
 * Make an element: `h("button.primary", { onclick, disabled }, "Send")`. Properties may be left out.
 * Strings always become text. Children may be nested in arrays; null, undefined and false are skipped.
 */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  fill(element, children);
  for (const [name, value] of Object.entries(properties)) {
    if (value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "value") element.value = value;
    else if (typeof value === "boolean" && !name.includes("-")) element.toggleAttribute(name, value);
    else element.setAttribute(name, value);
  }
  if (classes.length) element.classList.add(...classes);
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export const NEW_TAB = { target: "_blank", rel: "noopener noreferrer" };

/** Show Markdown that the server has rendered. Nothing else may be passed here. */
export function prose(html) {
  const element = h(".prose", { dir: "auto" });
  element.innerHTML = html;
  for (const link of element.querySelectorAll("a")) Object.assign(link, NEW_TAB);
  for (const wide of element.querySelectorAll("table, pre")) wide.tabIndex = 0;
  return element;
}

/** Draw an outline on a grid of 24 by 24. */
export function icon(path) {
  const svg = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const picture = svg("svg");
  picture.setAttribute("viewBox", "0 0 24 24");
  picture.setAttribute("class", "icon");
  picture.setAttribute("aria-hidden", true);
  picture.appendChild(svg("path")).setAttribute("d", path);
  return picture;
}

export const button = (kind, label, onclick) => h(`button${kind}`, { type: "button", onclick }, label);

export const iconButton = (path, label, onclick) =>
  h("button.round", { type: "button", "aria-label": label, title: label, onclick }, icon(path));

export const CROSS = "M6 6l12 12M18 6 6 18";
