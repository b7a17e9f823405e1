// Elements are built here and nowhere else. Text only ever becomes a text node.

export const $ = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  set(element, attributes);
  element.append(...children.flat(2).filter((child) => child || child === 0));
  return element;
}

export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === false || value == null) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : value);
  }
}

export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const option = (value, text) => html("option", { value }, text);

export const shortened = (text, most) =>
  text.length > most ? `${text.slice(0, Math.max(1, most - 1))}…` : text;

export const fixed = (value, places = 2) =>
  value === null ? "?" : value.toFixed(places).replace(/^-(0\.?0*)$/, "$1").replace("-", "−");

/** A table whose first `headings` columns name its rows. */
export const tableOf = (head, rows, headings = 1) => [
  html("thead", {}, html("tr", {}, head.map((name) => html("th", { scope: "col" }, name)))),
  html("tbody", {}, rows.map((row) =>
    html("tr", {}, row.map((cell, x) => html(x < headings ? "th" : "td", {}, cell))))),
];

/** Replace the children, and give the focus to whichever new one has the same id. */
export function refill(parent, children) {
  const focused = parent.contains(document.activeElement) && document.activeElement.id;
  parent.replaceChildren(...children);
  if (focused) $(focused)?.focus();
}

/** Make a button that stays pressed, or expanded. */
export function toggle(button, state, changed) {
  button.addEventListener("click", () => {
    const on = button.getAttribute(state) !== "true";
    button.setAttribute(state, on);
    changed(on);
  });
}

export function notify(message) {
  $("notice").hidden = !message;
  $("notice").firstElementChild.textContent = message;
}
