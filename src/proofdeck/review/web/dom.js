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

const GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma tau upsilon phi chi psi omega".split(" ");

/** For searching: what a keyboard or TeX spells otherwise comes to the same. */
function folded(text) {
  return text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").replace(/[‘’ʼ]/g, "'").replace(/[‐–—−]/g, "-")
    .replace(/[α-ω]/g, (letter) => GREEK[letter.charCodeAt(0) - "α".charCodeAt(0)]);
}
