// The card itself. It has a document of its own, as in Anki, so that no page's rules style it and
// its width can be a phone's. Messages carry everything, as pages opened from disk share no origin.
"use strict";

const TAKES_TAPS = "a, button, input, audio, video, summary, .tappable";
const LINE = 60; // pixels
const qa = byId("qa");
let shown = {};
let typed = "";

async function showCard(card) {
  const earlier = shown;
  shown = card;
  document.body.classList.toggle("nightMode", card.night);
  document.body.classList.toggle("fits", card.fits);
  if (card.style !== earlier.style) showStyle(card.style);
  const isSameCard = card.key === earlier.key;
  if (isSameCard && card.side === earlier.side && card.variant === earlier.variant && `${card.media}` === `${earlier.media}`) return;
  if (!isSameCard || card.variant !== earlier.variant || (earlier.back && !card.back)) typed = "";
  const isSameSide = isSameCard && card.back === earlier.back;
  const place = isSameSide ? scrollY : 0;
  qa.replaceChildren(cardContent(card.side, mediaUrl));
  showTyping();
  runCardScript();
  typeset([qa]);
  if (card.fits) fitFormulas(qa, 0.7);
  scrollTo(0, place);
  await Promise.allSettled([...qa.querySelectorAll("img")].map((picture) => picture.decode()));
  if (shown.side === card.side && !isSameSide && (isSameCard || !card.back)) scrollToNews();
}

function showStyle(name) {
  byId("deck-style")?.remove();
  if (name) document.head.append(make("link", { id: "deck-style", rel: "stylesheet", href: `media/${name}` }));
}

/** The page chooses a drill's variant, so the script is left only that one to draw. */
function runCardScript() {
  const card = qa.querySelector(".proofdeck");
  for (const box of qa.querySelectorAll(".variants")) {
    box.replaceChildren(Object.assign(box.children[shown.variant] ?? box.children[0], { hidden: false }));
  }
  showProofdeckCard(card);
  proofdeckTyping.showTyped(card);
}

function mediaUrl(name) {
  if (/^(https?|data):/i.test(name)) return name;
  return shown.media.includes(name) ? `media/${name}` : null;
}

/** Just far enough to show the whole answer or the blank, and never past its start. */
function scrollToNews() {
  const news = qa.querySelector(".answer, .cloze")?.getBoundingClientRect();
  if (news) scrollBy(0, Math.max(0, Math.min(news.bottom + LINE - innerHeight, news.top - LINE / 2)));
}

function showTyping() {
  const box = qa.querySelector("#typeans");
  if (box?.matches("input")) {
    box.value = typed;
    if (shown.mayFocus) box.focus({ preventScroll: true });
  } else if (box && typed) {
    markTyping(box);
  }
}

/** Shows what was typed above what was expected, with the part that differs marked. */
function markTyping(box) {
  const [given, expected] = [typed, box.textContent].map((text) => [...text.trim().normalize()]);
  const line = (letters, others, mistake) => (
    splitAtDifference(letters, others).map((run, index) => span(index === 1 ? mistake : "typeGood", run))
  );
  box.replaceChildren(...line(given, expected, "typeBad"));
  if (given.join("") !== expected.join("")) {
    box.append(make("br"), "↓", make("br"), ...line(expected, given, "typeMissed"));
  }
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

function scrollByKey(key) {
  const [page, all] = [innerHeight - LINE, document.documentElement.scrollHeight];
  scrollBy(0, { arrowup: -LINE, arrowdown: LINE, pageup: -page, pagedown: page, home: -all, end: all }[key]);
}

function tickOption(number) {
  qa.querySelectorAll(".option.tappable")[number - 1]?.click();
}

function showMore() {
  const end = qa.querySelector(".card-id")?.previousElementSibling ?? qa;
  byId("more").hidden = end.getBoundingClientRect().bottom <= innerHeight + 4;
}

/** Keys work the page from here too, but for those that the element under the keyboard needs. */
function isForPage({ key, target }) {
  if (target.matches("input")) return key === "Enter" || (!target.value && [" ", "ArrowLeft", "ArrowRight"].includes(key));
  if (qa.contains(target) && target.scrollWidth > target.clientWidth && key.startsWith("Arrow")) return false;
  if (target.matches(".option")) return key !== " ";
  return !(target.matches(TAKES_TAPS) && [" ", "Enter"].includes(key));
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape") event.target.blur();
  if (!isShortcut(event) || !isForPage(event)) return;
  if (event.key === " " || event.key === "/") event.preventDefault();
  if (!/^[1-9]$/.test(event.key)) parent.postMessage({ key: event.key }, "*"); // the card takes digits
});
addEventListener("click", ({ target }) => {
  if (shown.tapFlips && !target.closest(TAKES_TAPS) && getSelection().isCollapsed) parent.postMessage({ tap: true }, "*");
});
addEventListener("input", (event) => { typed = event.target.value; });
addEventListener("scroll", showMore);
addEventListener("resize", showMore);
new ResizeObserver(showMore).observe(qa);
byId("more").onclick = () => scrollByKey("pagedown");

MathJax.startup.promise.then(() => {
  addEventListener("message", ({ source, data }) => {
    if (source !== parent) return;
    if (data.scroll) scrollByKey(data.scroll);
    else if (data.option) tickOption(data.option);
    else showCard(data.card);
  });
  parent.postMessage({ ready: true }, "*");
});
