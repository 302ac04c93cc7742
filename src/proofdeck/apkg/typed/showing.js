// Puts the verdict on the back, in place of Anki's comparison of letters.

const VERDICTS = { right: "✓ Right.", wrong: "✗ Not right.", unreadable: "? This could not be read." };

function showTyped(card) {
  const box = card && card.querySelector("code#typeans");
  if (!box) return;
  const make = (tag, className, textContent) => Object.assign(document.createElement(tag), { className, textContent });
  // Anki marks the typing up in runs, above the first line break.
  const runs = Array.from(box.querySelectorAll(".typeGood, .typeBad, br"));
  const end = runs.findIndex((run) => run.tagName === "BR");
  const typed = runs.slice(0, end < 0 ? runs.length : end).map((run) => run.textContent).join("").replace(/\s+/g, " ").trim();
  const [keyed, drilled] = [card.querySelector("[data-answer]"), card.querySelector(".typed")];

  if (keyed) {
    box.textContent = typed;
    if (!typed) return;
    const { verdict, note, tex } = judge(typed, JSON.parse(keyed.dataset.answer));
    const panel = make("div", "judged", "");
    panel.dataset.typed = verdict;
    box.replaceWith(panel);
    if (tex) panel.append(make("div", "understood", `\\(\\displaystyle ${tex}\\)`));
    panel.append(box, make("div", "verdict", `${VERDICTS[verdict]} ${note}`.trim()));
  } else if (drilled) {
    // Anki has compared the typing with the first variant's answer.
    const isRight = typed.replace(/\s/g, "") === drilled.textContent.replace(/\s/g, "");
    box.textContent = typed ? "" : drilled.textContent;
    if (typed) box.append(make("span", isRight ? "typeGood" : "typeBad", typed));
    if (typed && !isRight) box.append(" → ", make("span", "typeMissed", drilled.textContent));
  }
  if (typed && !keyed) box.dataset.typed = box.querySelector(".typeBad, .typeMissed") ? "wrong" : "right";
}
