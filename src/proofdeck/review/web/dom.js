// What every page builds its elements with. The pages are plain scripts that share one scope,
// because browsers load no module from a file on disk.
"use strict";

const byId = (id) => document.getElementById(id);

/** An element with these properties and children. Strings become text, never markup. */
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const div = (className, ...children) => make("div", { className }, children);
const span = (className, ...children) => make("span", { className }, children);
const spelled = (number) => number.toLocaleString("en");

function counted(number, noun) {
  return `${spelled(number)} ${noun}${number === 1 ? "" : "s"}`;
}

function isShortcut(event) {
  return !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing);
}

function folded(text) {
  return text.normalize().toLowerCase();
}
