// The deck as deck.js lists it, and the filters on its cards.
"use strict";

const NO_FILTERS = { text: "", verdict: "", deck: "" };
const NOT_VERIFIED = "unverified"; // a filter for several verdicts

function readCatalogue(data) {
  const copies = new Map(); // a card may have been pasted with its id
  const unpinned = new Set(data.unpinned);
  const notes = data.notes.map(([id, subdeck, file, line, summary, verdicts], index) => {
    const [titles, text, labels, tags, checksum] = summary;
    copies.set(id, (copies.get(id) ?? 0) + 1);
    const note = {
      id, line, index, text, tags, checksum, verdicts,
      key: copies.get(id) > 1 ? `${id}~${copies.get(id)}` : id,
      deck: data.decks[subdeck],
      path: data.files[file],
      title: titles[0],
      isPinned: !unpinned.has(id),
      withheld: Object.hasOwn(data.withheld, id) && data.withheld[id],
    };
    note.cards = labels.map((label, number) => (
      { note, label, number, title: titles[number] ?? note.title, key: label ? `${note.key}/${label}` : note.key }
    ));
    return note;
  });
  for (const problem of data.problems) {
    problem.note = notes.find(({ path, line }) => `${path}:${line}` === problem.note);
    if (problem.note && problem.severity === "error") problem.note.hasError = true;
  }
  return { ...data, notes, cards: notes.flatMap((note) => note.cards) };
}

/** The least verified state of a note, if it has any. */
function stateOf(note, deck) {
  return note.hasError ? "error" : Object.keys(deck.verdicts).find((verdict) => note.verdicts.includes(verdict));
}

function hasVerdict(verdict, wanted, deck) {
  return wanted === NOT_VERIFIED ? !deck.verdicts[verdict].verified : verdict === wanted;
}

function isWithin(name, parent) {
  return `${name}::`.startsWith(`${parent}::`);
}

/** The cards that pass the search and the verdict filter, in whichever deck. */
function search(deck, { text, verdict }) {
  const terms = searchTerms(text);
  return deck.cards.filter(({ note }) => (
    (!verdict || note.verdicts.some((own) => hasVerdict(own, verdict, deck))) && terms.every((term) => matches(note, term))
  ));
}

/** As in Anki's browser, quotes keep words together. */
function searchTerms(text) {
  const terms = folded(text).match(/(?:["“”][^"“”]*["“”]?|[^\s"“”])+/g) ?? [];
  return terms.map((term) => term.replace(/["“”]/g, ""));
}

function matches(note, term) {
  const [, field, name] = term.match(/^(id|tag|deck|is):(.*)/) ?? [];
  if (field === "id") return folded(note.id) === name;
  if (field === "tag") return note.tags.some((tag) => isWithin(folded(tag), name));
  if (field === "deck") return `::${folded(note.deck)}::`.includes(`::${name}::`);
  if (field === "is" && name === "draft") return note.withheld;
  note.searchable ??= folded([note.text, note.id, note.path, note.deck, ...note.tags].join(" "));
  return note.searchable.includes(term);
}

/**
 * The card at a place, and a notice if it is not quite the one that was asked for.
 * `earlier` is the deck before the last save.
 */
function findCard(deck, place, earlier) {
  const [key, label] = place.key.split("/");
  const note = deck.notes.find((one) => one.key === key) ?? successor(place.note, deck, earlier);
  if (!note) return {};
  const card = note.cards.find((one) => one.label === label) ?? note.cards[0];
  if (label && card.label !== label) {
    return { card, isStandIn: true, notice: `“${note.id}” has no card ${label}. This is its ${card.label ? `card ${card.label}` : "only card"}.` };
  }
  const isRenamed = note.key !== key && place.note.isPinned;
  return { card, notice: isRenamed && `“${key}” is gone. This is “${note.id}”, which has taken its place.` };
}

/** A card without a pinned id gets a new one with each edit. */
function successor(note, deck, earlier) {
  if (!note || !earlier) return undefined;
  const known = new Set(earlier.notes.map(({ key }) => key));
  const fresh = deck.notes.filter(({ key, path }) => path === note.path && !known.has(key));
  const wasRead = earlier.notes.some(({ path }) => path === note.path); // else all its cards are fresh
  return fresh.find(({ title }) => title === note.title) ?? (wasRead ? fresh.find(({ line }) => line === note.line) : undefined);
}
