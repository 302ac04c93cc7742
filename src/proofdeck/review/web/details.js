// What is said beside the card: its source, its formulas' verdicts and the deck's problems.
"use strict";

const MEANINGS = {
  proved: "Shown symbolically, for all values.",
  tested: "Held at every sampled point; no proof was found.",
  definition: "Taken as given, not verified.",
  wrong: "Shown as a mistake to avoid, and confirmed false.",
  skipped: "Not checked.",
  refuted: "False or ill-shaped.",
  undecided: "Could not be read or decided.",
};
const KEYS = [
  ["Space", "flip the card"],
  ["← →", "previous, next"],
  ["/", "search"],
  ["A P N", "answers, phone, night"],
];

function drawDetails(deck, card, search) {
  if (!card) return byId("details").replaceChildren();
  const { note } = card;
  const section = (title, ...parts) => (parts.length ? [make("h2", {}, title), ...parts] : []);
  const copyable = (text) => make("div", { className: "mono copyable" }, text);
  const tags = note.tags.map((tag) => make("button", { onclick: () => search(`tag:${tag}`) }, tag));
  const deckName = deck.decks[note.deck];
  const description = make("div", { className: "description" });
  byId("details").replaceChildren(
    ...section("Source", copyable(`${note.path}:${note.line}`)),
    ...section("Id", copyable(note.id)),
    ...section("Formulas", ...note.claims.map(claimBox)),
    ...section("Tags", ...(tags.length ? [make("div", { className: "chips" }, ...tags)] : [])),
    ...section("Deck", make("div", {}, deckName.replaceAll("::", " › ")), description),
    ...section("Keys", make("div", { className: "keys" },
      ...KEYS.flatMap(([key, effect]) => [make("kbd", {}, key), make("span", {}, effect)]))),
  );
  if (Object.hasOwn(deck.descriptions, deckName)) {
    showFace(description, deck.descriptions[deckName], () => null);
  }
}

function claimBox({ verdict, line, source, detail }) {
  return make("div", { className: "claim" },
    make("span", { className: `badge ${verdict}`, title: MEANINGS[verdict] }, verdict),
    make("span", { className: "muted" }, ` line ${line}`),
    formulaBox(source.trim()),
    make("div", { className: "muted" }, ...withCode(detail || MEANINGS[verdict])));
}

/** Typeset, or as typed where it holds blanks or the deck's own macros. */
function formulaBox(source) {
  const box = make("div", { className: "formula", title: source }, `\\(\\displaystyle ${source}\n\\)`);
  const asTyped = () => box.replaceChildren(make("span", { className: "mono" }, source));
  if (/\{\{c\d|\\(\w*newcommand|def|let|Declare\w+|require)\b/.test(source)) asTyped();
  else typeset(box).then(() => box.querySelector('mjx-merror, [mathcolor="red"]') && asTyped());
  return box;
}

/** Messages quote the source in backticks. */
function withCode(text) {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? make("code", { className: "mono" }, part) : part));
}

function drawProblems({ problems, errors, warnings }, cardAt) {
  const panel = byId("problems");
  const tone = errors ? "error" : "caveat";
  // It opens for each new error, and otherwise stays as the reader left it.
  if (errors > (panel.errors ?? 0) || panel.className !== tone) panel.open = errors > 0;
  panel.errors = errors;
  panel.className = tone;
  panel.hidden = !problems.length;
  panel.firstChild.textContent = [
    errors && `${counted(errors, "error")}: the deck will not build`,
    warnings && counted(warnings, "warning"),
  ].filter(Boolean).join(" · ");
  const unlisted = errors + warnings - problems.length;
  panel.lastChild.replaceChildren(
    ...problems.map((problem) => problemBox(problem, cardAt(problem))),
    unlisted ? make("div", { className: "problem" }, `${unlisted} more: “proofdeck check” lists them all.`) : "",
  );
}

function problemBox({ severity, path, line, column, message, hint, excerpt }, card) {
  const place = `${path}:${line}:${column}`;
  const [before, at, after] = excerpt;
  return make("div", { className: `problem ${severity === "error" ? "error" : "caveat"}` },
    make("span", { className: "badge" }, severity), " ",
    card ? make("a", { className: "mono", href: `#${card.key}` }, place) : make("span", { className: "mono" }, place),
    make("div", {}, ...withCode(message)),
    (before || at) && make("div", { className: "excerpt mono" }, before, make("mark", {}, at), after),
    hint && make("div", { className: "muted" }, ...withCode(hint)));
}
