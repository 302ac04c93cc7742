// The preview's state. deck.js calls receiveDeck, and each pages/N.js calls receivePage: scripts,
// unlike fetched data, also load when an exported copy is opened from disk.
"use strict";

let deck = null;
let cards = []; // all of them, in order
let listed = []; // those that pass the filters
let current = null;
let back = false;
// Only the reader moves this, so it outlasts a save in which the card is broken or missing.
let place = { key: keyInAddress() };
const filters = { text: "", verdict: "", deck: "" };
const pages = new Map(); // the faces of the present version, by page number; null while loading
const view = {
  night: matchMedia("(prefers-color-scheme: dark)").matches,
  phone: false,
  answers: false,
  ...stored(),
};

function stored(settings) {
  try {
    if (settings) localStorage.setItem("proofdeck", JSON.stringify(settings));
    return JSON.parse(localStorage.getItem("proofdeck"));
  } catch {
    return null; // the browser keeps nothing for this page
  }
}

function keyInAddress() {
  return new URLSearchParams(`key=${location.hash.slice(1)}`).get("key");
}

function loadScript(src, onerror) {
  const script = make("script", { src, onerror, onload: () => script.remove() });
  document.head.append(script);
}

function receiveDeck(data) {
  const before = deck;
  deck = data;
  deck.notes = data.notes.map(([id, subdeck, file, line, [title, text, labels, tags, checksum]], index) => (
    { id, deck: subdeck, path: data.files[file], line, title, text, labels, tags, checksum, index, claims: [] }
  ));
  deck.claims = data.claims.map(([note, verdict, line, source, detail]) => ({ note, verdict, line, source, detail }));
  deck.claims.forEach((claim) => deck.notes[claim.note].claims.push(claim));
  cards = deck.notes.flatMap((note) => note.labels.map((label, number) => (
    { note, label, number, key: label ? `${note.id}/${label}` : note.id }
  )));
  const faulty = new Map(deck.problems.map((problem) => [problem, cardAt(problem)]));
  faulty.forEach((card, { severity }) => { if (card && severity === "error") card.note.hasError = true; });
  pages.clear();
  document.title = `${deck.errors ? "✗ " : ""}${deck.name} · proofdeck`;
  byId("name").textContent = deck.name;
  drawProblems(deck, (problem) => faulty.get(problem));
  if (before) {
    applyFilters();
    announceEdits(before);
  } else {
    back = view.answers;
    applyFilters();
    scrollToRow(listed.indexOf(current));
    if (deck.live) followEdits();
  }
}

function receivePage(version, number, notes) {
  if (version !== deck.version) return; // a newer deck is on its way
  pages.set(number, notes);
  showCard();
}

/** The first card of the note that this line belongs to. */
function cardAt({ path, line }, among = cards) {
  const note = among.findLast((card) => card.note.path === path && card.note.line <= line)?.note;
  return note && among.find((card) => card.note === note);
}

function applyFilters() {
  const words = searchTerms(filters.text);
  const matching = cards.filter(({ note }) => (
    (!filters.verdict || note.claims.some((claim) => claim.verdict === filters.verdict))
    && words.every((word) => matches(note, word))
  ));
  const inDeck = deck.decks.map((name) => `${name}::`.startsWith(`${filters.deck}::`));
  if (!inDeck.includes(true)) filters.deck = "";
  listed = filters.deck ? matching.filter((card) => inDeck[card.note.deck]) : matching;
  const choose = (name) => (value) => setFilters({ [name]: value });
  drawVerdictFilters(deck.claims, filters.verdict, choose("verdict"));
  drawTree(deck, matching, filters.deck, choose("deck"));
  current = findPlace();
  if (current && (current.key === place.key || !place.path)) remember(current);
  show();
}

/** As in Anki's browser, quotes keep words together. */
function searchTerms(text) {
  const terms = text.normalize().toLowerCase().match(/(?:["“”][^"“”]*["“”]?|[^\s"“”])+/g) ?? [];
  return terms.map((term) => term.replace(/["“”]/g, ""));
}

function matches(note, word) {
  const within = (name, parent) => `${name.toLowerCase()}::`.startsWith(`${parent}::`);
  if (word.startsWith("id:")) return note.id.toLowerCase() === word.slice(3);
  if (word.startsWith("tag:")) return note.tags.some((tag) => within(tag, word.slice(4)));
  if (word.startsWith("deck:")) return within(deck.decks[note.deck], word.slice(5));
  note.searchable ??= [note.text, note.id, note.path, deck.decks[note.deck], ...note.tags].join(" ").normalize().toLowerCase();
  return note.searchable.includes(word);
}

function setFilters(change) {
  Object.assign(filters, change);
  byId("search").value = filters.text;
  applyFilters();
  if (current && current.key !== place.key) go(listed[0]);
  scrollToRow(listed.indexOf(current));
}

/** A card without a pinned id gets a new one with each edit, so its line is tried next. */
function findPlace() {
  const id = place.key.split("/")[0];
  const sameLine = cardAt(place, listed)?.note;
  return listed.find((card) => card.key === place.key)
    ?? listed.find((card) => card.note.id === id)
    ?? listed.find((card) => card.note === sameLine && card.label === place.label)
    ?? listed.find((card) => card.note === sameLine)
    ?? listed[Math.min(place.position ?? 0, listed.length - 1)];
}

function remember(card) {
  const { key, label, note: { path, line } } = card;
  place = { key, label, path, line, position: listed.indexOf(card) };
  if (keyInAddress() !== key) history.replaceState(null, "", `#${key}`);
}

function go(card) {
  if (!card) return;
  current = card;
  back = view.answers;
  remember(card);
  scrollToRow(place.position);
  show();
}

function goToAddress() {
  const key = keyInAddress();
  const card = cards.find((card) => card.key === key) ?? cards.find((card) => card.note.id === key);
  if (card && !listed.includes(card)) setFilters({ text: "", verdict: "", deck: "" });
  go(card);
}

function show() {
  const index = listed.indexOf(current);
  byId("position").textContent = `${(index + 1).toLocaleString("en")} / ${listed.length.toLocaleString("en")}`;
  byId("previous").disabled = index <= 0;
  byId("next").disabled = index === listed.length - 1;
  byId("card").hidden = byId("flip").hidden = !current;
  byId("empty").hidden = Boolean(current);
  byId("empty").textContent = cards.length ? "No card matches." : "There are no cards to show yet.";
  showCard();
  drawRows(listed, current);
  drawDetails(deck, current, (text) => setFilters({ text }));
}

function showCard() {
  if (!current) return;
  byId("flip").textContent = back ? "Show question" : "Show answer";
  const number = Math.floor(current.note.index / deck.pageSize);
  if (!pages.has(number)) {
    pages.set(number, null);
    loadScript(`pages/${number}.js?${deck.version}`, () => pages.delete(number));
  }
  const note = pages.get(number)?.[current.note.index % deck.pageSize];
  if (!note) return;
  const face = note.cards[current.number][back ? 1 : 0];
  const message = { key: place.key, face, back, media: note.media, night: view.night };
  byId("card").contentWindow.postMessage(message, "*");
}

function announceEdits(before) {
  const checksums = new Set(before.notes.map((note) => note.checksum));
  const edited = cards.filter((card) => !checksums.has(card.note.checksum) && card.number === 0);
  const status = byId("status");
  if (!edited.length && byId("edited")) return; // only that edit's verdicts have come
  status.replaceChildren(`Updated at ${new Date().toLocaleTimeString()}`);
  if (edited.length && !edited.some((card) => card.note === current?.note)) {
    const link = make("a", { id: "edited", href: `#${edited[0].key}`, title: "Go to it (E)" }, edited[0].note.id);
    status.append(": ", link, edited.length > 1 ? ` and ${counted(edited.length - 1, "other")}` : "");
  }
}

/** Listens only while in view: browsers allow few connections to one server, across all tabs. */
function followEdits() {
  let events = null;
  const listen = () => {
    events?.close();
    if (document.hidden) return;
    events = new EventSource("events");
    events.onmessage = ({ data }) => {
      const { version, activity } = JSON.parse(data);
      if (version !== deck.version) loadScript(`deck.js?${version}`);
      else byId("status").textContent = activity;
    };
    events.onerror = () => { byId("status").textContent = "The preview has stopped. Waiting for it to start again…"; };
  };
  document.addEventListener("visibilitychange", listen);
  listen();
}

function applyView() {
  document.documentElement.classList.toggle("nightMode", view.night);
  document.documentElement.classList.toggle("phone", view.phone);
  for (const name of ["night", "phone", "answers"]) byId(name).ariaPressed = view[name];
}

function toggle(name) {
  view[name] = !view[name];
  if (name === "answers") back = view.answers;
  stored(view);
  applyView();
  showCard();
}

const ACTIONS = {
  flip: () => { back = !back; showCard(); },
  previous: () => go(listed[listed.indexOf(current) - 1]),
  next: () => go(listed[listed.indexOf(current) + 1]),
  night: () => toggle("night"),
  phone: () => toggle("phone"),
  answers: () => toggle("answers"),
  menu: () => { byId("menu").ariaPressed = document.documentElement.classList.toggle("menu"); },
};
const SHORTCUTS = new Map(Object.entries({
  " ": ACTIONS.flip,
  enter: ACTIONS.flip,
  arrowleft: ACTIONS.previous,
  k: ACTIONS.previous,
  arrowright: ACTIONS.next,
  j: ACTIONS.next,
  n: ACTIONS.night,
  p: ACTIONS.phone,
  a: ACTIONS.answers,
  e: () => byId("edited")?.click(),
  "/": () => byId("search").select(),
}));

for (const [id, action] of Object.entries(ACTIONS)) byId(id).onclick = action;
byId("search").oninput = (event) => setFilters({ text: event.target.value });
byId("list").onscroll = window.onresize = () => drawRows(listed, current);
byId("rows").onclick = () => { if (document.documentElement.matches(".menu")) ACTIONS.menu(); };
window.onhashchange = goToAddress;

// After a click, Space is to flip the card and not to press that button again.
addEventListener("click", (event) => event.detail && event.target.closest("button, summary, a")?.blur());

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const key = event.key.toLowerCase();
  if (event.target.matches("input")) {
    if (key === "enter" || key === "escape") event.target.blur();
  } else if (SHORTCUTS.has(key) && !(event.target.matches("button, summary, a") && [" ", "enter"].includes(key))) {
    event.preventDefault();
    SHORTCUTS.get(key)();
  }
});

addEventListener("message", ({ source, data }) => {
  if (source !== byId("card").contentWindow) return;
  if (data.ready) showCard();
  else SHORTCUTS.get(data.key.toLowerCase())?.();
});

applyView();
byId("card").src = "frame.html"; // only now, so that its "ready" is heard
