// Lays out the HTML diff from the data in the page.
"use strict";

const report = JSON.parse(byId("data").textContent);
const SIGNS = { error: "✗", caution: "!", ready: "✓" };
const MANY_ENTRIES = 1000;
const NAMED_CARDS = 12; // in one finding
const edited = [...report.groups.flatMap((group) => group.entries), ...report.added, ...report.removed];
const editedIds = new Set(edited.map((entry) => entry.id));
const onlyMoved = report.moves.flatMap(([, , notes]) => notes).filter(({ id }) => !editedIds.has(id));
const entries = [...edited, ...onlyMoved];
const entryIds = new Set(entries.map((entry) => entry.id));
let questionsOnly = false;

// All text is in the page from the start, for Find. Formulas are typeset as they near the window,
// so that a diff of any size opens at once, and the rest before printing.
const unpainted = new Map();
const nearby = new IntersectionObserver((sightings) => {
  for (const { target, isIntersecting } of sightings) if (isIntersecting) paint(target);
}, { rootMargin: "1200px" });

function whenNearby(element, painter) {
  unpainted.set(element, painter);
  nearby.unobserve(element);
  nearby.observe(element);
  return element;
}

function paint(element) {
  if (!unpainted.has(element) || !element.checkVisibility()) return;
  nearby.unobserve(element);
  unpainted.get(element)();
  unpainted.delete(element);
}

// Findings

function cardLinks(ids) {
  const links = ids.filter((id) => entryIds.has(id)).slice(0, NAMED_CARDS).map(cardLink);
  return links.map((link) => [" ", link]);
}

function cardLink(id) {
  return entryIds.has(id) ? make("a", { className: "mono", href: `#card/${id}` }, id) : span("mono", id);
}

function errorBox(error, linked) {
  const cards = linked && error.ids.slice(0, NAMED_CARDS).map((id) => [cardLink(id), " "]);
  // On its card the formula is in view already.
  const box = problemBox({ ...error, tex: linked && error.tex }, cards, span("mono muted", `${error.path}:${error.line}`));
  return withTypesetting(box);
}

function caveatBox({ message, remedy, lines, notes, isLoss }, linked) {
  return div(`problem ${isLoss ? "caution" : "notice"}`,
    div("", span("headline", message), linked && isLoss && cardLinks(notes)), div("", withCode(remedy)), lines.map(copyBox));
}

function withTypesetting(box) {
  return box && whenNearby(box, () => typesetFindings(box));
}

function shortfallBox({ card, status, reason, remedy }) {
  return withTypesetting(div("problem notice",
    div("", span(`badge ${status}`, status), " ", cardLink(card), " ", withFormulas(sentence(reason))),
    div("muted", withFormulas(sentence(remedy)))));
}

function unverifiedBox(claim, linked) {
  const box = div(`problem ${claim.isLost ? "caution" : "notice"}`,
    div("", linked && [cardLink(claim.id), " "], span("headline", sentence(claim.state))),
    claimBox(claim, report.verdicts, true));
  return withTypesetting(box);
}

// Cards

function lostClaims({ unverified }) {
  return unverified.map((index) => report.unverified[index]).filter((claim) => claim.isLost);
}

function toneOf(entry) {
  if (entry.status === "moved") return "";
  return entry.errors.length ? "error" : entry.caveats.length || lostClaims(entry).length ? "caution" : "";
}

function badgesOf(entry) {
  return [
    span(`badge ${entry.status}`, entry.status),
    entry.errors.length && span("badge error", counted(entry.errors.length, "error")),
    entry.caveats.length && span("badge caution", "history at risk"),
    lostClaims(entry).length && span("badge caution", "no longer verified"),
    entry.withheld && span("badge definition", entry.withheld),
  ];
}

function entryBox(entry) {
  const { aspects = [], edits = [], verdicts = [] } = entry;
  const { sides, tabs } = comparedCards(entry);
  return make("article", { className: `box ${toneOf(entry)}`, id: `card/${entry.id}`, tabIndex: -1, entry },
    make("header", {},
      badgesOf(entry), make("strong", { className: "mono" }, entry.id), span("muted", aspects.join(", ")),
      tabs, span("place mono muted", entry.place)),
    entry.errors.map((index) => errorBox(report.errors[index])),
    entry.caveats.map((index) => caveatBox(report.caveats[index])),
    lostClaims(entry).map((claim) => unverifiedBox(claim)),
    sides,
    entry.answer && !entry.errors.length && withTypesetting(answerBox(entry.answer, report.statuses, true)),
    edits.map(editBox),
    verdicts.length && div("edits mono muted", verdicts.map((line) => div("", line))));
}

/** The card before and after, and a tab for each card of the note. */
function comparedCards(entry) {
  const notes = [entry.old, entry.new].filter(Boolean);
  const labels = [...new Set(notes.flatMap((note) => note.cards.map(([label]) => label)))].filter(Boolean);
  labels.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  let chosen = entry.first ?? labels[0];
  const side = (note) => {
    // A note's only card has no label, and stands beside the first of the other side.
    const card = note.cards.find(([label]) => label === chosen || (!label && chosen === labels[0]));
    const content = card && cardContent(card[questionsOnly ? 1 : 2], embeddedMedia(note.media, report.media));
    const name = note === entry.old ? "Before" : entry.errors.length ? "After: has an error" : "After";
    return div(`side ${note === entry.new ? "new" : ""}`,
      notes[1] && div("label", name), div(chosen === "all" && !questionsOnly ? "card revealed" : "card", content ?? span("muted absent", `No card ${chosen}.`)));
  };
  const draw = () => {
    tabs.forEach((tab) => { tab.ariaPressed = tab.textContent === chosen; });
    sides.replaceChildren(...notes.map(side));
    whenNearby(sides, () => paintCards([...sides.querySelectorAll(".side > .card")]));
  };
  const choose = (label) => () => {
    chosen = label;
    draw();
  };
  const tabs = labels[1] ? labels.map((label) => make("button", { onclick: choose(label) }, label)) : [];
  const sides = make("div", { className: "sides", draw });
  draw();
  return { sides, tabs };
}

function paintCards(cards) {
  for (const card of cards) {
    typeset([card]);
    fitFormulas(card, 0.75);
    markCuts(card);
  }
  if (cards[1] && !cards.some((card) => card.querySelector(".absent"))) {
    markDifferences(...cards);
    scrollToMarks(...cards);
  }
}

function editBox([title, lines]) {
  const side = (wanted, className) => div(className,
    lines.filter(([sign]) => sign === wanted).map(([sign, text]) => div("", span("sign", `${sign} `), text)));
  const sides = [side("-", "removed"), side("+", "added")];
  const box = div("edits mono", title && div("title", withCode(title)), sides);
  return sides.every((one) => one.firstChild) ? whenNearby(box, () => markDifferences(...sides)) : box;
}

function titleLine(id, title) {
  const words = span("title", oneLine(title));
  return [id, " ", whenNearby(words, () => typeset([words]))];
}

/** Like edits are shown on the first of their cards. The others open on request. */
function groupBox({ title, entries: [first, ...others] }, index) {
  const row = (entry) => make("details", { className: "folded", entry },
    make("summary", {}, titleLine(span("mono", entry.id), entry.title)), entryBox(entry));
  return make("section", { className: "group", id: `group/${index}` },
    make("h3", {}, withCode(title)), entryBox(first), others.map(row));
}

function moveBox([source, target, notes]) {
  const line = (entry) => make("li", { entry, id: editedIds.has(entry.id) ? "" : `card/${entry.id}` }, titleLine(cardLink(entry.id), entry.title));
  return make("article", { className: "box" },
    make("header", {}, span("badge moved", "moved"), `${source} → ${target}`),
    make("ul", {}, notes.map(line)));
}

function descriptionBox([deck, lines]) {
  return make("article", { className: "box" }, make("header", {}, deck), editBox(["", lines]));
}

// The page

function indexBox(singles, groups) {
  const badge = (entry) => span(`badge ${toneOf(entry) || entry.status}`, toneOf(entry) === "error" ? "error" : entry.status);
  const line = (entry) => make("li", { entry }, badge(entry), titleLine(cardLink(entry.id), entry.title));
  const groupLine = ({ title }, index) => make("li", {}, span("badge changed", "changed"), make("a", { href: `#group/${index}` }, withCode(title)));
  return make("ul", { className: "box", id: "index" },
    singles.filter(toneOf).map(line), groups.map(groupLine), singles.filter((entry) => !toneOf(entry)).map(line));
}

function sectionsOf() {
  const changed = report.groups.filter((group) => !group.title).map((group) => group.entries[0]);
  const groups = report.groups.filter((group) => group.title);
  const singles = [...changed, ...report.added, ...report.removed, ...onlyMoved];
  const rank = (entry) => ["error", "caution", ""].indexOf(toneOf(entry));
  const worstFirst = (list) => list.toSorted((a, b) => rank(a) - rank(b));
  const findings = (items, box) => (items.length ? [div("box", items.map((item) => box(item, true)))] : []);
  return [
    ["Errors", "Errors", findings(report.errors, errorBox)],
    ["Learners", report.titles.caveats, findings(report.caveats, caveatBox)],
    ["Answers", report.titles.shortfalls, findings(report.shortfalls, shortfallBox)],
    ["Formulas", report.titles.unverified, findings(report.unverified, unverifiedBox)],
    ["Index", "Index", entries.length > 2 ? [indexBox(worstFirst(singles), groups)] : []],
    ["Changed", "Changed", worstFirst(changed).map(entryBox)],
    ["Added", "Added", worstFirst(report.added).map(entryBox)],
    ["Removed", "Removed", report.removed.map(entryBox)],
    ["Like edits", "Like edits", groups.map(groupBox)],
    ["Moved", "Moved", report.moves.map(moveBox)],
    ["Descriptions", "Deck descriptions", report.descriptions.map(descriptionBox)],
  ].filter(([, , boxes]) => boxes.length).map(([name, title, boxes]) => ({ name, title, boxes }));
}

/** Leaves the cards whose text, formulas, id or file have all these words. */
function narrowTo(text) {
  const words = folded(text).split(/\s+/).filter(Boolean);
  const matches = (entry) => {
    entry.searchable ??= folded([entry.id, entry.place, entry.text, ...(entry.edits ?? []).flat(3)].join(" "));
    return words.every((word) => entry.searchable.includes(word));
  };
  for (const element of document.querySelectorAll("article, .folded, #index li, #Moved li")) {
    const own = [element, ...element.querySelectorAll("li")].flatMap(({ entry }) => entry ?? []);
    element.hidden = words.length > 0 && !own.some(matches);
  }
  document.body.classList.toggle("narrowed", words.length > 0);
  byId("matches").textContent = words.length ? `${spelled(entries.filter(matches).length)} of ${counted(entries.length, "note")}` : "";
}

function step(direction) {
  const top = byId("tools").offsetHeight + 8;
  const stops = [...document.querySelectorAll("article, .folded")].filter((stop) => stop.checkVisibility());
  const isBeyond = (stop) => direction * (stop.getBoundingClientRect().top - top) > 4;
  (direction > 0 ? stops.find(isBeyond) : stops.findLast(isBeyond))?.scrollIntoView();
}

function toggleButton(name, pressed, apply) {
  const button = make("button", { ariaPressed: pressed }, name);
  button.onclick = () => apply((button.ariaPressed = button.ariaPressed !== "true"));
  return button;
}

function toolbar(sections) {
  const search = make("input", { id: "search", type: "search", placeholder: "Search", ariaLabel: "Search" });
  search.oninput = () => narrowTo(search.value);
  return make("nav", { id: "tools" }, search, make("span", { id: "matches", role: "status" }),
    div("links", sections.map(({ name }) => make("a", { href: `#${encodeURIComponent(name)}` }, name))));
}

function setQuestionsOnly(only) {
  questionsOnly = only;
  document.querySelectorAll(".sides").forEach((sides) => sides.draw());
}

function goToAddress() {
  const target = byId(new URLSearchParams(`id=${location.hash.slice(1)}`).get("id"));
  if (!target) return;
  if (byId("search").value && !target.checkVisibility()) narrowTo((byId("search").value = ""));
  target.closest("details")?.setAttribute("open", "");
  target.scrollIntoView();
}

function drawPage() {
  const sections = sectionsOf();
  document.title = `${SIGNS[report.outcome]} ${report.heading}`;
  document.body.classList.toggle("large", entries.length > MANY_ENTRIES);
  document.body.append(
    make("header", {},
      make("h1", {}, report.heading),
      toggleButton("Questions only", false, setQuestionsOnly),
      toggleButton("Night", isNight(), setNight),
      make("div", { id: "outcome", className: report.outcome },
        make("strong", {}, `${SIGNS[report.outcome]} ${report.answer}`),
        [report.totals, ...report.limitations].map((text) => div("", text)))),
    toolbar(sections),
    make("main", {}, sections.map(({ name, title, boxes }) => make("section", { id: name }, make("h2", {}, title), boxes))),
  );
  goToAddress();
}

const SHORTCUTS = new Map([["j", () => step(1)], ["k", () => step(-1)], ["/", () => byId("search").select()]]);

addEventListener("keydown", (event) => {
  if (!isShortcut(event) || event.target.matches("input") || !SHORTCUTS.has(event.key)) return;
  event.preventDefault();
  SHORTCUTS.get(event.key)();
});
addEventListener("hashchange", goToAddress);
addEventListener("toggle", ({ target }) => target.querySelectorAll(".sides, .edits, .problem, .answer-status").forEach(paint), true);
addEventListener("beforeprint", () => {
  document.body.classList.remove("large");
  [...unpainted.keys()].filter((element) => element.checkVisibility()).forEach(paint);
});
MathJax.startup.promise.then(drawPage);
