// Shows one variant of a drill, and shuffles a choice's options and takes taps on them. The front
// stores what it drew and the back reads that, since some apps load each side as a new page.
// Where nothing can be stored the card stays as it was packed, so that its sides still agree.
// Anki's templates hold this text: two braces in a row would be read as a field.
function showProofdeckCard(card) {
  const all = (selector, within = card) => Array.from(within.querySelectorAll(selector));
  const keyed = card && card.querySelector("[data-key]");
  if (!keyed) return;
  const name = "proofdeck-" + keyed.dataset.key;
  const isBack = card.classList.contains("back");
  const below = (count) => Math.floor(Math.random() * count);
  const store = () => sessionStorage.setItem(name, JSON.stringify(state));
  let state;
  try {
    state = JSON.parse(sessionStorage.getItem(name));
    if (!isBack) {
      state = drawn(state);
      store();
    }
  } catch (error) {
    return;
  }
  if (!state) return;

  // Taking the others out spares MathJax from typesetting them.
  for (const { children } of all(".variants")) {
    const shown = children[state.variant] || children[0];
    Array.from(children).forEach((variant) => variant === shown || variant.remove());
    shown.hidden = false;
  }
  for (const list of all(".options")) {
    const options = Array.from(list.children);
    if (options.length !== state.order.length) continue;
    const showTicks = () => options.forEach((option, index) => {
      option.classList.toggle("chosen", state.ticks.includes(index));
      option.setAttribute("aria-checked", state.ticks.includes(index));
    });
    const several = list.classList.contains("several");
    list.setAttribute("role", several ? "group" : "radiogroup");
    for (const index of state.order) {
      const option = list.appendChild(options[index]);
      option.setAttribute("role", several ? "checkbox" : "radio");
      if (isBack) continue;
      option.classList.add("tappable");
      option.onclick = () => {
        const others = several ? state.ticks.filter((tick) => tick !== index) : [];
        state.ticks = state.ticks.includes(index) ? others : others.concat(index);
        store();
        showTicks();
      };
    }
    showTicks();
  }

  const expected = card.querySelector(".typed");
  const comparison = card.querySelector("code#typeans");
  if (expected && comparison) compareAgain(comparison, expected.textContent);

  // Anki has compared the typing with the first variant's answer, and marked it up in runs.
  function compareAgain(box, answer) {
    const runs = all(".typeGood, .typeBad, br", box);
    const end = runs.findIndex((run) => run.tagName === "BR");
    const typed = runs.slice(0, end < 0 ? runs.length : end).map((run) => run.textContent).join("");
    const isRight = typed.replace(/\s/g, "") === answer.replace(/\s/g, "");
    const run = (className, textContent) => Object.assign(document.createElement("span"), { className, textContent });
    box.textContent = typed ? "" : answer;
    if (typed) box.append(run(isRight ? "typeGood" : "typeBad", typed));
    if (typed && !isRight) box.append(" → ", run("typeMissed", answer));
  }

  function drawn(last) {
    const variants = card.querySelector(".variants");
    const count = variants ? variants.children.length : 1;
    const variant = last ? (last.variant + 1 + below(count - 1)) % count : below(count);
    const list = card.querySelector(".options");
    const order = [];
    Array.from(list ? list.children : []).forEach((option, index) => {
      order.splice(option.classList.contains("last") ? index : below(index + 1), 0, index);
    });
    return { variant, order, ticks: [] };
  }
}
