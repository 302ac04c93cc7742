// Lays out a revision sheet or a worksheet from the data in the page.
"use strict";

const sheet = JSON.parse(byId("data").textContent);
const TALLEST = 850; // pixels: what is left of A4 or Letter under the titles
const NEEDS_NO_ROOM = ["choice", "cloze", "typed", "steps", "occlusion"];
const BATCH = 20; // cards typeset between two paints

function itemBox(item, side, number) {
  const card = div("card", cardContent(item[side], embeddedMedia(item.media, sheet.media)));
  card.querySelectorAll(".topic, .card-id, center:has(input), div:has(> code#typeans)").forEach((part) => part.remove());
  card.querySelectorAll("audio").forEach((sound) => sound.replaceWith("[sound]"));
  card.querySelectorAll("details").forEach((details) => { details.open = true; });
  if (item.kind === "occlusion") numberMasks(card, side);
  if (side === "question") leaveGaps(card, item.kind);
  const hasRoom = side === "question" && !NEEDS_NO_ROOM.includes(item.kind);
  return make("article", { className: `${side === "answer" ? "revealed" : "asked"} ${hasRoom ? "room" : ""}` },
    number && span("item-number", `${number}.`), card);
}

/** On paper all masks are asked at once, so each gets a letter, and so does its label. */
function numberMasks(card, side) {
  const numbers = [...new Set([...card.querySelectorAll(".mask")].map((mask) => mask.dataset.mask))];
  for (const part of card.querySelectorAll("[data-mask]")) {
    const index = numbers.indexOf(part.dataset.mask);
    part.dataset.letter = numbers.length > 26 ? index + 1 : String.fromCharCode(65 + index);
  }
  if (side === "answer") return;
  card.querySelector(".mask-labels")?.remove();
  card.querySelectorAll(".mask > *").forEach((blank) => blank.replaceChildren());
  card.append(div("mask-lines", numbers.map((number) => (
    div("", card.querySelector(`.mask[data-mask="${number}"]`).dataset.letter, " ", span("gap"))
  ))));
}

/** A line to write on in place of each "[...]". A hint stays. */
function leaveGaps(card, kind) {
  if (kind === "typed") card.append(span("gap wide"));
  if (kind === "steps") card.querySelector(".steps > .after")?.remove();
  for (const blank of card.querySelectorAll(":not(.mask) > .cloze")) {
    const hint = blank.textContent === "[...]" ? "" : blank.textContent;
    blank.replaceChildren(span(`gap ${blank.matches(".steps > *") ? "wide" : ""}`), hint && " ", hint);
  }
}

function topicsOf(side) {
  let count = 0;
  return sheet.topics.map(({ title, items }) => {
    const [first, ...others] = items.map((item) => itemBox(item, side, sheet.questions && ++count));
    return [div("opening", title && make("h2", {}, title), first), others]; // a title stays with a card
  });
}

/** Shrinks a card that is taller than a page, which would otherwise be split. */
function finish(cards) {
  typeset(cards);
  cards.forEach((card) => fitFormulas(card, 0));
  for (const card of cards) {
    const parts = [...card.querySelectorAll(".question, .answer, .text, .extra, .table, pre, .option > div")];
    const shares = parts.filter((part) => part.scrollWidth > part.clientWidth + 1).map((part) => part.clientWidth / part.scrollWidth - 0.01);
    const share = Math.min(TALLEST / card.offsetHeight, ...shares);
    if (share < 1) card.style.zoom = share;
  }
}

async function drawPage() {
  const title = `${sheet.name}: ${sheet.questions ? "worksheet" : "revision sheet"}`;
  document.title = title;
  const button = make("button", { onclick: () => print() }, "Print");
  const header = make("header", {}, make("h1", {}, title), sheet.questions && div("name", "Name ", span("gap")), button);
  const answers = div("columns", topicsOf("answer"));
  const parts = sheet.questions
    ? [div("", topicsOf("question")), make("section", { id: "answers" }, make("h1", {}, "Answers"), answers)]
    : [answers];
  document.body.append(make("main", {}, header, parts));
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
