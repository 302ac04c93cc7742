// Errors and verdicts, in the preview and the diff.
"use strict";

const QUOTED = /`([^`\n]+)`/;
const QUOTED_OR_TEX = /`([^`\n]+)`|(?<!\\)\$((?:\\.|[^$\\])+)\$/;
const DEFINES_MACROS = /\\(\w*newcommand|def|let|Declare\w+|require)\b/;

/** Messages quote the source in backticks. */
function withCode(text) {
  return text.split(QUOTED).map((part, index) => (index % 2 ? make("code", { className: "mono" }, part) : part));
}

/** The checker's sentences also have TeX between dollars. */
function withFormulas(text) {
  const asKind = [(words) => words, (code) => make("code", { className: "mono" }, code), formula];
  return text.split(QUOTED_OR_TEX).map((part, index) => part && asKind[index % 3](part));
}

function formula(tex, style = "") {
  return make("span", { className: "tex", tex }, `\\(${style}${tex}\n\\)`);
}

/** Typesets what `formula` made. TeX that MathJax cannot show by itself is given as typed. */
function typesetFindings(box) {
  const formulas = [...box.querySelectorAll(".tex")];
  typeset(formulas.filter(({ tex }) => !DEFINES_MACROS.test(tex) && !/\{\{c\d/.test(tex)));
  for (const element of formulas) {
    const failed = element.querySelector('mjx-merror, merror, [mathcolor="red"]');
    if (failed || !element.firstElementChild) element.replaceChildren(span("mono", element.tex));
  }
  markCuts(box);
}

function sentence(text) {
  return text.replace(/^[a-z](?=[a-z]| [a-z]{2})/, (letter) => letter.toUpperCase());
}

/** `place` says where it is. `tex` is the formula that it is about, if that is known. */
function problemBox({ severity, message, hint, tex, excerpt: [before, at, after] }, ...place) {
  const [headline, ...details] = message.split("\n");
  return div(`problem ${severity === "error" ? "error" : "caution"}`,
    div("", span("badge", severity), " ", place),
    div("headline", withCode(sentence(headline))),
    details.length && div("", withCode(details.join("\n"))),
    tex && div("formula", formula(tex, "\\displaystyle ")),
    (before || at) && div("excerpt mono", before, make("mark", {}, at), after),
    hint && div("muted", withCode(sentence(hint))));
}

/** `forAuthor` adds what only someone who edits the deck can use. */
function claimBox({ verdict, line, tex, detail, assumptions, steps, remedy, variant }, verdicts, forAuthor) {
  const { label, meaning } = verdicts[verdict];
  const part = (title, ...body) => [make("h3", {}, title), body];
  const list = (tag, items) => make(tag, {}, items.map((item) => make("li", {}, withFormulas(sentence(item)))));
  const isRetold = steps.length && ["proved", "tested"].includes(verdict);
  const reason = detail && !isRetold && div("muted", withFormulas(sentence(detail)));
  const workings = [
    reason,
    assumptions.length && part("Assumed", list("ul", assumptions)),
    steps.length && part(verdict === "proved" ? "Proof" : "Steps", list("ol", steps)),
  ];
  return div(`claim ${verdict}`,
    div("", span("badge", label), forAuthor && span("muted", ` line ${line}`)),
    div("formula", formula(tex.trim(), "\\displaystyle ")),
    variant && div("muted", variant),
    verdict !== "proved" && div("meaning", meaning),
    // The counterexample to a mistake that is shown on purpose would look like an error.
    verdict === "wrong" ? make("details", {}, make("summary", {}, "Why it is false"), workings) : workings,
    forAuthor && remedy.length && part("To check it, paste into the card", copyBox(["```check", ...remedy, "```"].join("\n"))));
}

/** Nothing, for an answer with no mathematics. */
function answerBox({ status, statement, reason, remedy, lines }, meanings, forAuthor) {
  const part = (title, text) => text && [make("h3", {}, title), div("", withFormulas(sentence(text)))];
  return meanings[status] && div(`answer-status ${status}`,
    div("", span("badge", status), " ", meanings[status]),
    part("Checked", statement),
    part("Why", reason),
    forAuthor && part("Next step", remedy),
    forAuthor && lines.length && copyBox(["```check", ...lines, "```"].join("\n")));
}

function copyBox(text) {
  const lines = make("pre", { className: "mono" }, text);
  const onclick = async ({ target }) => {
    getSelection().selectAllChildren(lines);
    target.textContent = await navigator.clipboard?.writeText(text).then(() => "Copied", () => null) ?? "Selected";
  };
  return div("copyable", lines, make("button", { onclick }, "Copy"));
}
