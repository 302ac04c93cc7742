// Shows cards and their formulas. Loaded before MathJax, which it configures.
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
const DISPLAYED = 'mjx-container[display="true"]';
const SCROLLING = `.question, .answer, .text, .extra, .table, pre, .option > div, .tex, ${DISPLAYED}`;

/** Display formulas become inline ones, and those of several rows an ellipsis. */
function oneLine(title) {
  return title.replace(/\\[([](.*?)\\[)\]]/g, (_, tex) => (/\\begin|\\\\|\\tag/.test(tex) ? "…" : `\\(${tex}\\)`));
}

/** Only once `MathJax.startup.promise` has resolved. */
function typeset(elements) {
  const shown = elements.filter((element) => element.isConnected);
  if (!shown.length) return;
  MathJax.texReset(); // or a card's \label would clash with its last showing
  try {
    MathJax.typeset(shown);
  } catch (error) {
    if (!error.retry) throw error; // else a \require of what Anki lacks too, which stays as typed
  }
  MathJax.typesetClear();
}

/** Shrinks displayed formulas that are too wide, but to no less than `least` of their size. */
function fitFormulas(card, least) {
  const sizes = [...card.querySelectorAll(DISPLAYED)].map((formula) => {
    const share = formula.clientWidth / formula.scrollWidth;
    return [formula, share < 1 && parseFloat(getComputedStyle(formula).fontSize) * Math.max(least, share - 0.01)];
  });
  for (const [formula, size] of sizes) if (size) formula.style.fontSize = `${size}px`;
}

/** A formula that is cut off may read as a whole one, and a phone shows no scroll bar. */
function markCuts(box) {
  const mark = () => box.querySelectorAll(SCROLLING).forEach((part) => {
    part.classList.toggle("cut", part.scrollWidth - part.clientWidth - Math.abs(part.scrollLeft) > 3);
  });
  box.addEventListener("scroll", mark, true);
  new ResizeObserver(mark).observe(box);
}

/** One side of a card, not yet typeset. `mediaUrl` gives the address of a media name, if it has one. */
function cardContent(html, mediaUrl) {
  // A template loads and runs nothing. A package made elsewhere may hold anything.
  const { content } = make("template", { innerHTML: html });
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
  return content;
}

/** For a page that holds its media itself: `places` says where among `urls` each name is. */
function embeddedMedia(places, urls) {
  return (name) => (name.startsWith("data:") ? name : urls[places[name]]);
}

function absentMedia(element) {
  const what = element.matches(".figure") ? "Figure not drawn" : "Not shown here";
  const box = span("absent-media", `${what}: ${element.alt || element.getAttribute("src") || "no description"}`);
  box.style.cssText = "display:block; margin:.7em 0; padding:1.5em 1em; text-align:center;"
    + "font-size:.8em; color:var(--faint); border:1px dashed; border-radius:6px";
  return box;
}
