// The state of the preview and of the exported site. deck.js calls receiveDeck, and each pages/N.js
// calls receivePage: scripts, unlike fetched data, also load when the site is opened from disk.
"use strict";

const LOADING = "loading";
const FAILED = "failed";

let deck = null;
let { filters } = readAddress();
let place = { key: readAddress().key }; // only the reader moves it, so it outlasts a bad save
let panel = ""; // "menu" or "details", while that is open over the card
let listed = []; // the cards that pass the filters, and the current one even if it does not
let matching = new Set();
let current = null;
let back = false;
let variant = null; // of a drill; chosen once its page has come
let bookmark = { topic: "", keys: {} }; // where the reader is when not searching, and was in each topic
let isOffline = false;
let requested = null; // the version that was last asked for
let shown = {}; // what the frame and the details hold
const pages = new Map(); // the present version's sides and claims, by page number

function loadScript(src, onDone) {
  const script = make("script", { src, async: false }); // in order, so that the newest deck comes last
  script.onload = script.onerror = () => {
    script.remove();
    onDone?.();
  };
  document.head.append(script);
}

function receiveDeck(data) {
  if (data.version === deck?.version) return;
  const earlier = deck;
  deck = readCatalogue(data);
  pages.clear();
  document.title = deck.forAuthor ? `${deck.errors ? "✗ " : ""}${deck.name} · proofdeck` : deck.name;
  byId("name").textContent = deck.name;
  if (!earlier) {
    applyView();
    back = opensOnAnswer();
    if (!deck.forAuthor) bookmark = stored(bookmarkName()) ?? bookmark;
    if (!location.hash) returnToBookmark();
    if (deck.live) followServer(receiveNews, () => setOffline(true));
  }
  drawProblems(deck, goToKey);
  applyFilters();
  settle(earlier);
  if (earlier) announceEdits(deck, earlier, current, goToKey);
  else scrollToRow(listed.indexOf(current));
}

function receivePage(version, number, notes) {
  if (version === deck.version) pages.set(number, notes);
  else loadScript(`deck.js?${version}`);
}

function receiveNews({ version, activity }) {
  byId("activity").textContent = activity;
  setOffline(false);
  // An edit that is undone brings back the version in view, while the other may be on its way.
  if (version !== deck.version || version !== (requested ?? version)) loadScript(`deck.js?${(requested = version)}`);
}

function setOffline(value) {
  if (value === isOffline) return;
  isOffline = value;
  if (isOffline) showCard(); else retry();
}

function retry() {
  for (const [number, page] of pages) if (page === FAILED) pages.delete(number);
  showCard();
}

// Which card

function applyFilters() {
  const found = search(deck, filters);
  const isGone = !deck.errors && !deck.decks.some((name) => isWithin(name, filters.deck)); // an error may hide it for a while
  if (isGone) filters.deck = "";
  matching = new Set(filters.deck ? found.filter(({ note }) => isWithin(note.deck, filters.deck)) : found);
  byId("search").value = filters.text;
  if (deck.forAuthor) drawStatusFilters(deck, filters.status, (status) => setFilters({ status }));
  drawTree(deck, found, filters.deck, chooseDeck);
}

/** Finds the card at `place`, after a save or a change of address. */
function settle(earlier) {
  const [key, label] = place.key.split("/");
  const card = key ? findCard(deck, place.key) : [...matching][0];
  const heir = !card && cardOf(successor(place.note, deck, earlier), label);
  const formerKey = heir && place.note.isPinned && key;
  select(card || heir || null);
  if (heir || (card && (!label || card.label === label))) remember(formerKey);
  show(false);
}

function select(card) {
  if (card?.key !== current?.key) variant = null;
  current = card;
  const order = filters.text ? new Set([...matching, ...deck.cards]) : deck.cards;
  listed = [...order].filter((one) => matching.has(one) || one === current);
}

function remember(formerKey) {
  const { key, note } = current;
  place = { key, note, position: listed.indexOf(current), formerKey: formerKey || (key === place.key && place.formerKey) };
  if (!filters.text) setBookmark();
}

function bookmarkName() {
  return `proofdeck ${location.pathname.replace(/index\.html$/, "")}`; // one host may have several decks
}

function setBookmark() {
  bookmark = { topic: filters.deck, keys: { ...bookmark.keys, [filters.deck]: current.key } };
  if (!deck.forAuthor) stored(bookmarkName(), bookmark);
}

function bookmarked(topic) {
  const card = Object.hasOwn(bookmark.keys, topic) && findCard(deck, bookmark.keys[topic]);
  return card && (!topic || isWithin(card.note.deck, topic)) ? card : null;
}

function returnToBookmark() {
  filters = { ...filters, text: "", deck: bookmark.topic };
  place = { key: bookmarked(bookmark.topic)?.key ?? "" };
}

function go(card, { keepsPanel = false } = {}) {
  if (!card) return;
  const isMove = card !== current && !panel; // an open panel has taken the step already
  if (card !== current) back = opensOnAnswer();
  if (!keepsPanel) panel = "";
  variant = null;
  select(card);
  remember();
  if (deck.forAuthor) setBookmark(); // who searched in order to get here
  show(isMove);
  scrollToRow(place.position);
}

function goToKey(key) {
  go(findCard(deck, key));
}

/** Where the card has gone, its neighbours are still there. */
function move(direction) {
  const gap = Math.min(place.position ?? 0, listed.length);
  return listed[current ? listed.indexOf(current) + direction : gap - (direction < 0)];
}

function setFilters(change) {
  filters = { ...filters, ...change };
  applyFilters();
  const card = [current ?? findCard(deck, place.key), ...matching].find((one) => matching.has(one));
  if (card !== current) back = opensOnAnswer();
  select(card ?? null);
  if (card) remember();
  show(false);
  scrollToRow(listed.indexOf(current));
}

/** A search is of the whole deck. To clear it is to go back to where it began. */
function searchFor(text) {
  if (text) return setFilters({ text, deck: filters.text ? filters.deck : "" });
  returnToBookmark();
  if (place.key !== current?.key) back = opensOnAnswer();
  applyFilters();
  settle();
  scrollToRow(listed.indexOf(current));
}

/** In the drawer, to choose a topic is to go on with it, or to start it again. Beside the card, a second click lists all. */
function chooseDeck(name) {
  const left = bookmarked(name);
  setFilters({ deck: name === filters.deck && !panel ? "" : name });
  if (panel) go(matching.has(left) && left !== listed.at(-1) ? left : listed[0]);
}

/** At the end of a topic, the first card of the one after it. */
function afterTopic() {
  const isAtEnd = filters.deck && !filters.text && !filters.status && current && !move(1);
  return isAtEnd ? deck.cards.slice(deck.cards.indexOf(current)).find(({ note }) => !isWithin(note.deck, filters.deck)) : undefined;
}

function goOn() {
  const first = afterTopic();
  if (first) {
    filters.deck = first.note.deck.split("::").slice(0, filters.deck.split("::").length).join("::");
    applyFilters();
  }
  go(first ?? move(1));
}

function setPanel(name) {
  if (name === panel) return;
  const isOpening = !panel;
  panel = name;
  show(isOpening);
}

function followAddress() {
  if (!deck) return;
  const address = readAddress();
  if (address.key !== place.key) [place, back] = [{ key: address.key }, opensOnAnswer()];
  ({ filters, panel } = address);
  applyFilters();
  settle();
  scrollToRow(listed.indexOf(current));
}

/** An author starts at the variant that an error names, and a student at any. */
function firstVariant({ variants }) {
  if (!deck.forAuthor) return Math.floor(Math.random() * variants.length);
  const messages = deck.problems.filter(({ note }) => note === current.note).map(({ message }) => message).join();
  return Math.max(0, variants.findIndex((numbers) => messages.includes(`with ${numbers},`)));
}

function nextVariant() {
  if (byId("numbers").hidden) return;
  variant++;
  back &&= deck.forAuthor;
  showCard();
}

function flip() {
  if (panel && !deck.forAuthor) closePanel();
  back = !back;
  showCard();
}

// Drawing

/** `isStep` lets Back return to what was shown before. */
function show(isStep) {
  writeAddress({ key: place.key, filters, panel }, isStep);
  showPanel(panel);
  byId("position").textContent = `${current ? spelled(listed.indexOf(current) + 1) : "–"} / ${spelled(listed.length)}`;
  byId("previous").disabled = !move(-1);
  const isOnward = Boolean(afterTopic());
  const [textContent, ariaLabel, className] = isOnward ? ["Next topic", null, "onward"] : ["›", "Next card", ""];
  Object.assign(byId("next"), { textContent, ariaLabel, className, disabled: !move(1) && !isOnward });
  showCard();
  showRows();
}

function showRows() {
  if (deck) drawRows(deck, listed, current, goToKey);
}

/** The current note's sides and claims, or else LOADING or FAILED. */
function currentPage() {
  const [number, { version }] = [Math.floor(current.note.index / deck.pageSize), deck];
  if (!pages.has(number)) {
    pages.set(number, LOADING);
    loadScript(`pages/${number}.js?${version}`, () => {
      if (version === deck.version && pages.get(number) === LOADING) pages.set(number, FAILED);
      showCard();
    });
  }
  const page = pages.get(number);
  return Array.isArray(page) ? page[current.note.index % deck.pageSize] : page;
}

/** A card and its verdicts come in one file and are drawn together, so they always agree. */
function showCard() {
  const note = current && currentPage();
  byId("flip").textContent = back ? "Show question" : "Show answer";
  byId("flip").disabled = !current;
  showNotices();
  if (note === LOADING && shown.key === current.key) return; // a newer version, in a moment
  const isReady = Boolean(note?.cards);
  const count = isReady ? note.variants.length : 0;
  if (isReady) variant = (variant ?? firstVariant(note)) % (count || 1);
  byId("numbers").hidden = count < 2;
  byId("numbers").textContent = deck.forAuthor ? `Variant ${variant + 1} of ${count} ›` : "New numbers";
  byId("stage").classList.toggle("empty", !isReady);
  byId("empty").replaceChildren(div("", !isReady && absence(note)));
  // A proof holds the answer, so a student sees it only after that.
  const isOpen = isReady && (deck.forAuthor || (back && !note.hidesLaterSteps[current.number]));
  const details = isOpen ? note : null;
  showAboutButton(details);
  if (!details) byId("facts").replaceChildren();
  else if (details !== shown.details || variant !== shown.variant) {
    drawDetails(deck, current.note, note.answer, claimsFor(note, variant, deck), searchFor);
  }
  if (shown.key !== current?.key) byId("details").scrollTop = 0;
  shown = isReady ? { key: current.key, details, variant } : {};
  const side = isReady ? note.cards[current.number][Number(back)] : "";
  tellFrame({ card: { key: shown.key, side, back, variant, media: note?.media ?? [], style: deck.style, ...frameSettings() } });
}

function absence(page) {
  if (page === LOADING) return span("slow", "Loading…");
  if (page === FAILED) return [div("", "This card could not be loaded."), make("button", { onclick: retry }, "Try again")];
  if (!deck.cards.length && !place.key) return "There are no cards to show yet.";
  if (place.key && !findCard(deck, place.key)) {
    const verb = place.note ? "is no longer" : "is not";
    const excuse = deck.errors ? " It may be in a file with an error." : "";
    const onward = move(1) ?? move(-1);
    return [
      div("", `The card “${place.key}” ${verb} in the deck.${excuse}`),
      onward && make("button", { onclick: () => go(onward) }, "Go to another card"),
    ];
  }
  return [div("", "No card matches."), make("button", { onclick: () => setFilters(NO_FILTERS) }, "Show all cards")];
}

function showNotices() {
  const warnings = [
    isOffline && "The preview has stopped, so this may be out of date. It goes on when you start it again.",
    deck.stale && "These cards are from before the error. They are out of date, and have no verdicts.",
  ];
  const remarks = [
    current && current.key !== place.key && `“${place.key}” is not in the deck. This is “${current.key}”.`,
    current && place.formerKey && `“${place.formerKey}” is gone. This is “${current.note.id}”, which has taken its place.`,
    current && !matching.has(current) && "This card does not match the filter.",
    current?.note.withheld && `Not in the package: ${current.note.withheld}.`,
  ];
  const boxes = (texts, tone) => texts.filter(Boolean).map((text) => div(tone, text));
  const notices = div("", boxes(warnings, "caution"), boxes(remarks, "notice"));
  if (notices.textContent !== byId("notices").textContent) byId("notices").replaceChildren(...notices.children);
  document.body.classList.toggle("stale", deck.stale);
}

function showAboutButton(details) {
  const hasProof = details?.formulas.flat().some(({ verdict }) => verdict === "proved");
  const button = byId("about");
  button.textContent = deck.forAuthor ? "Details" : hasProof ? "Proof" : "Checks";
  button.className = (deck.forAuthor && current && stateOf(current.note)) || "";
  button.style.visibility = details && (deck.forAuthor || details.answer || details.formulas.length) ? "" : "hidden";
}

function tellFrame(message) {
  byId("card").contentWindow.postMessage(message, "*");
}
