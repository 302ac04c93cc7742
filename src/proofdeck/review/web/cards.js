// Shows cards, in the preview and the HTML diff. Loaded before MathJax, which it configures.
"use strict";

// Anki's settings. MathJax's menu is off, since its entries load further scripts.
window.MathJax = {
  tex: {
    inlineMath: [["\\(", "\\)"]],
    displayMath: [["\\[", "\\]"]],
    processEscapes: false,
    processEnvironments: false,
    processRefs: false,
    packages: { "[+]": ["noerrors", "mathtools"], "[-]": ["textmacros"] },
  },
  options: { enableMenu: false },
  startup: { typeset: false },
};

const NOT_CONTENT = "script, style, link, meta, base, iframe, frame, object, embed, form, template";

/** An element with these properties and children. Strings become text, never markup. */
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** Display formulas become inline ones, and those of several rows an ellipsis. */
function oneLine(title) {
  return title.replace(/\\[([](.*?)\\[)\]]/g, (_, tex) => (/\\begin|\\\\|\\tag/.test(tex) ? "…" : `\\(${tex}\\)`));
}

/** The text of `parts` before, in and after the stretch where they differ from `others`. */
function splitAtDifference(parts, others) {
  const shorter = Math.min(parts.length, others.length);
  let [start, end] = [0, 0];
  while (start < shorter && parts[start] === others[start]) start++;
  while (start + end < shorter && parts.at(-1 - end) === others.at(-1 - end)) end++;
  const stop = parts.length - end;
  return [parts.slice(0, start), parts.slice(start, stop), parts.slice(stop)].map((run) => run.join(""));
}

/** Typesets the formulas in these elements, once MathJax has started. */
async function typeset(...elements) {
  await MathJax.startup.promise;
  MathJax.texReset(); // or a card's \label would clash with its last showing
  try {
    MathJax.typeset(elements.filter((element) => element.isConnected));
  } catch (error) {
    if (!error.retry) throw error; // else a \require of what Anki lacks too, which stays as typed
  }
  MathJax.typesetClear();
}

/** Puts one side of a card in `card`. `mediaUrl` gives the address of a media name, if it has one. */
function showFace(card, face, mediaUrl) {
  // A template loads and runs nothing. A package made elsewhere may hold anything.
  const { content } = make("template", { innerHTML: face });
  content.querySelectorAll(NOT_CONTENT).forEach((element) => element.remove());
  for (const element of content.querySelectorAll("*")) {
    for (const name of element.getAttributeNames()) {
      if (/^(on.*|srcset|name)$/.test(name)) element.removeAttribute(name);
    }
  }
  for (const link of content.querySelectorAll("a")) {
    Object.assign(link, { target: "_blank", rel: "noreferrer" });
  }
  for (const element of content.querySelectorAll("[src]")) {
    const url = mediaUrl(element.getAttribute("src"));
    if (url) element.setAttribute("src", url);
    else element.replaceWith(absentMedia(element));
  }
  card.replaceChildren(content);
  return typeset(card);
}

function absentMedia(element) {
  const what = element.matches(".figure") ? "Figure not drawn" : "Not shown here";
  const box = make("span", {}, `${what}: ${element.alt || element.getAttribute("src") || "no description"}`);
  box.className = "absent-media";
  box.style.cssText = "display:block; margin:.7em 0; padding:1.5em 1em; text-align:center;"
    + "font-size:.8em; color:var(--faint); border:1px dashed; border-radius:6px";
  return box;
}
