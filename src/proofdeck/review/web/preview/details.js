// What is said beside the card: its formulas' verdicts, its source and the deck's problems.
"use strict";

const KEYS = [
  ["Space", "flip the card"],
  ["← →", "previous, next"],
  ["↑ ↓", "scroll the card"],
  ["1 2 3", "tick an option"],
  ["R", "a drill's next numbers"],
  ["/", "search"],
  ["V", "all that is not verified"],
  ["L D", "to the list, to the details"],
  ["E X", "last edit, first error"],
  ["A P N", "answers, phone, night"],
];

function noteLink(note, text, go) {
  const onclick = (event) => {
    event.preventDefault();
    go(note.key);
  };
  return make("a", { className: "mono", href: `#${note.key}`, onclick }, text);
}

/** Of a drill, the claims of the variant in view. An author sees a less verified variant first. */
function claimsFor({ formulas, variants }, inView, deck) {
  const rank = ({ verdict }) => (deck.forAuthor ? Object.keys(deck.verdicts).indexOf(verdict) : 0);
  return formulas.map((claims) => {
    const claim = claims.reduce((worst, one) => (rank(one) < rank(worst) ? one : worst), claims[inView] ?? claims[0]);
    const numbers = claims.length === variants.length && variants[claims.indexOf(claim)];
    return { ...claim, variant: numbers && `For ${numbers}: one of ${counted(variants.length, "variant")}.` };
  });
}

function drawDetails(deck, note, answer, claims, searchFor) {
  const section = (title, parts) => parts.length && [make("h2", {}, title), parts];
  // The lines that verify the whole answer are offered once.
  const boxes = claims.map((claim) => claimBox(answer?.lines.length ? { ...claim, remedy: [] } : claim, deck.verdicts, deck.forAuthor));
  const waiting = deck.checking && !claims.length ? [div("muted", "Checking…")] : [];
  // A drill's statement has one variant's numbers, which may not be those in view.
  const status = answer && answerBox(claims.some(({ variant }) => variant) ? { ...answer, statement: "" } : answer, deck.statuses, deck.forAuthor);
  const facts = [section("Answer", status ? [status] : []), section("Formulas", [...boxes, ...waiting])];
  const hasDescription = Object.hasOwn(deck.descriptions, note.deck);
  const description = div("description", hasDescription && cardContent(deck.descriptions[note.deck], () => null));
  if (deck.forAuthor) {
    const tags = note.tags.map((tag) => make("button", { onclick: () => searchFor(`tag:${tag}`) }, tag));
    facts.unshift(div("mono selectable", `${note.path}:${note.line}`), div("mono selectable", note.id));
    facts.push(
      section("Tags", tags.length ? [div("chips", tags)] : []),
      section("Deck", [div("", note.deck.replaceAll("::", " › ")), description]),
      div("keys", section("Keys", KEYS.map(([key, effect]) => [make("kbd", {}, key), span("", effect)]))),
    );
  }
  byId("facts").replaceChildren(div("", facts));
  typesetFindings(byId("facts").firstChild);
  typeset([description]);
}

function drawProblems({ problems, errors, warnings }, go) {
  const panel = byId("problems");
  const tone = errors ? "error" : "caution";
  // It opens for each new error, and otherwise stays as the reader left it.
  if (errors > (panel.errors ?? 0) || panel.className !== tone) panel.open = errors > 0;
  panel.errors = errors;
  panel.className = tone;
  panel.hidden = !problems.length;
  panel.firstChild.textContent = [
    errors && `${counted(errors, "error")}: the deck will not build`,
    warnings && counted(warnings, "warning"),
  ].filter(Boolean).join(" · ");
  const boxes = problems.map((problem) => {
    const place = `${problem.path}:${problem.line}:${problem.column}`;
    return problemBox(problem, problem.note ? noteLink(problem.note, place, go) : span("mono", place));
  });
  const unlisted = errors + warnings - problems.length;
  const rest = unlisted && div("problem", `${spelled(unlisted)} more: “proofdeck check” lists them all.`);
  panel.lastChild.replaceChildren(div("", boxes, rest));
}
