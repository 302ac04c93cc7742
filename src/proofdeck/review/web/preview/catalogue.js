// The deck as deck.js lists it, and the filters on its cards.
"use strict";

const NO_FILTERS = { text: "", status: "", deck: "" };
const NOT_VERIFIED = "unverified"; // a filter for several statuses

function readCatalogue(data) {
  const copies = new Map(); // a card may have been pasted with its id
  const unpinned = new Set(data.unpinned);
  const notes = data.notes.map(([id, subdeck, file, line, summary, status], index) => {
    const [titles, text, labels, tags, checksum] = summary;
    copies.set(id, (copies.get(id) ?? 0) + 1);
    const note = {
      id, line, index, text, tags, checksum, status,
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
  const byPlace = new Map(data.problems.length ? notes.map((note) => [`${note.path}:${note.line}`, note]) : []);
  for (const problem of data.problems) {
    problem.note = byPlace.get(problem.note);
    if (problem.note && problem.severity === "error") problem.note.hasError = true;
  }
  return { ...data, notes, cards: notes.flatMap((note) => note.cards) };
}

/** A note with no mathematics has no status. */
function stateOf(note) {
  return note.hasError ? "error" : note.status || undefined;
}

function hasStatus({ status }, wanted) {
  return wanted === NOT_VERIFIED ? Boolean(status) && status !== "verified" : status === wanted;
}

function isWithin(name, parent) {
  return `${name}::`.startsWith(`${parent}::`);
}

/** The cards that pass the search and the status filter, in whichever deck. Those that ask about the words come first. */
function search(deck, { text, status }) {
  const terms = searchTerms(text);
  const found = deck.cards.filter(({ note }) => (
    (!status || hasStatus(note, status)) && terms.every((term) => matches(note, term))
  ));
  const lacking = (words) => terms.filter((term) => !words.includes(term)).length;
  const rank = ({ note }) => lacking((note.asked ??= folded(note.title))) * 100 + lacking((note.said ??= folded(note.text)));
  return terms.length ? found.map((card) => [rank(card), card]).sort(([a], [b]) => a - b).map(([, card]) => card) : found;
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

/** The card with this key, or else another card of its note. */
function findCard(deck, key) {
  const [noteKey, label] = key.split("/");
  return cardOf(deck.notes.find((note) => note.key === noteKey), label);
}

function cardOf(note, label) {
  return note?.cards.find((card) => card.label === label) ?? note?.cards[0];
}

/** The note that a save has given another id, as each edit does where the id is not pinned. */
function successor(note, deck, earlier) {
  if (!note || !earlier) return undefined;
  const known = new Set(earlier.notes.map(({ key }) => key));
  const fresh = deck.notes.filter(({ key, path }) => path === note.path && !known.has(key));
  const wasRead = earlier.notes.some(({ path }) => path === note.path); // else all its cards are fresh
  return fresh.find(({ title }) => title === note.title) ?? (wasRead ? fresh.find(({ line }) => line === note.line) : undefined);
}
