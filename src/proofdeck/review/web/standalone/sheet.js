// Lays out a revision sheet or a worksheet from the data in the page.
"use strict";

const sheet = JSON.parse(byId("data").textContent);
const isAsked = sheet.kind === "worksheet";
const TALLEST = 850; // pixels: what is left of A4 or Letter under the titles
const NEEDS_NO_ROOM = ["choice", "cloze", "typed", "steps", "occlusion"];
const SHRINKINGS = 8; // at most, for one card
const BATCH = 20; // cards typeset between two paints

function itemBox({ kind, number, html, media }) {
  const card = div("card", cardContent(html, embeddedMedia(media, sheet.media)));
  card.querySelectorAll(".topic, .card-id, center:has(input), div:has(> code#typeans)").forEach((part) => part.remove());
  card.querySelectorAll("audio").forEach((sound) => sound.replaceWith("[sound]"));
  card.querySelectorAll("details").forEach((details) => (isAsked && !details.open ? details.remove() : (details.open = true)));
  if (kind === "occlusion") numberMasks(card);
  if (isAsked) leaveGaps(card, kind);
  const hasRoom = isAsked && !NEEDS_NO_ROOM.includes(kind);
  return make("article", { className: `${isAsked ? "asked" : "revealed"} ${hasRoom ? "room" : ""}` },
    number && span("item-number", `${number}.`), card);
}

/** On paper all masks are asked at once, so each gets a letter, and so does its label. */
function numberMasks(card) {
  const numbers = [...new Set([...card.querySelectorAll(".mask")].map((mask) => mask.dataset.mask))];
  for (const part of card.querySelectorAll("[data-mask]")) {
    const index = numbers.indexOf(part.dataset.mask);
    part.dataset.letter = numbers.length > 26 ? index + 1 : String.fromCharCode(65 + index);
  }
  if (!isAsked) return;
  card.querySelector(".mask-labels")?.remove();
  card.querySelectorAll(".mask > *").forEach((blank) => blank.replaceChildren());
  card.append(div("mask-lines", numbers.map((number) => (
    div("", card.querySelector(`.mask[data-mask="${number}"]`).dataset.letter, " ", span("gap"))
  ))));
}

/** A line to write on in place of each "[...]". A hint stays. */
function leaveGaps(card, kind) {
  if (kind === "typed") card.append(span("gap wide"));
  card.querySelectorAll(".steps > .cloze ~ :is(.between, .after)").forEach((text) => text.remove()); // it tells of the step before
  for (const blank of card.querySelectorAll(":not(.mask) > .cloze")) {
    const hint = blank.textContent === "[...]" ? "" : blank.textContent;
    blank.replaceChildren(span(`gap ${blank.matches(".steps > *") ? "wide" : ""}`), hint && " ", hint);
  }
}

function topicBox({ title, items }) {
  const [first, ...others] = items.map(itemBox);
  return [div("opening", title && make("h2", {}, title), first), others]; // a title stays with a card
}

/** How much of its size a card can keep, to be no taller than a page and no wider than its column. */
function shareThatFits(card) {
  const parts = [...card.querySelectorAll(SCROLLING)];
  const wide = parts.filter((part) => part.scrollWidth > part.clientWidth);
  return Math.min(TALLEST / card.getBoundingClientRect().height, ...wide.map((part) => part.clientWidth / part.scrollWidth));
}

/** Lines break otherwise in a card that was shrunk, so it is measured again. */
function finish(cards) {
  typeset(cards);
  cards.forEach((card) => fitFormulas(card, 0));
  for (let round = 0; round < SHRINKINGS && cards.length; round++) {
    const shares = cards.map((card) => [card, shareThatFits(card)]).filter(([, share]) => share < 1);
    for (const [card, share] of shares) card.style.zoom = (card.style.zoom || 1) * share * 0.98;
    cards = shares.map(([card]) => card);
  }
}

async function drawPage() {
  document.title = `${sheet.name}: ${sheet.kind}`;
  document.querySelector('[name="viewport"]').content = "width=790"; // a phone shows the whole paper
  const header = make("header", {},
    make("h1", {}, document.title),
    sheet.seed && span("muted", `Seed ${sheet.seed}`),
    isAsked && div("name", "Name ", span("gap")),
    make("button", { onclick: () => print() }, "Print"));
  document.body.append(make("main", {}, header, div(isAsked ? "" : "columns", sheet.topics.map(topicBox))));
  const waiting = [...document.querySelectorAll(".card")];
  addEventListener("beforeprint", () => finish(waiting.splice(0)));
  await Promise.allSettled([document.fonts.ready, ...[...document.images].map((picture) => picture.decode())]);
  while (waiting.length) {
    finish(waiting.splice(0, BATCH));
    await new Promise((resume) => { setTimeout(resume); });
  }
  document.body.classList.add("finished");
}

MathJax.startup.promise.then(drawPage);
