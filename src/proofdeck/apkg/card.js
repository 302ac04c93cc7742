// Shows one variant of a drill, shuffles a choice's options and takes taps on them, and helps with
// what does not fit. The front stores what it drew and the back reads that, since some apps load each
// side as a new page. Where nothing can be stored the card stays as it was packed, so that its sides
// still agree. Anki's templates hold this text: two braces in a row would be read as a field.
// Returns the number of the variant that it shows.
function showProofdeckCard(card) {
  if (!card) return 0;
  const all = (selector) => Array.from(card.querySelectorAll(selector));
  const isBack = card.classList.contains("back");
  const below = (count) => Math.floor(Math.random() * count);
  const keyed = card.querySelector("[data-key]");
  const name = keyed && "proofdeck-" + keyed.dataset.key;
  const store = () => sessionStorage.setItem(name, JSON.stringify(state));
  let state;
  const boxes = all(".variants");
  try {
    if (keyed) recall();
  } catch (error) {
    state = null;
  }
  if (state) {
    // An edit in Anki may have cost one field its later variants, and an answer must fit its question.
    if (!boxes.every((box) => box.children[state.variant])) state.variant = 0;
    // Taking the others out spares MathJax from typesetting them.
    for (const box of boxes) {
      const variants = Array.from(box.children);
      variants.forEach((variant) => variant.remove());
      box.insertBefore(variants[state.variant], box.firstChild).hidden = false;
    }
    all(".options").forEach(showOptions);
  }
  markCuts();
  if (card.querySelector(".mask > .cloze")) showMask();
  return state ? state.variant : 0;

  // Anki shows a front again when the editor closes, so only an answer ends a draw.
  function recall() {
    state = JSON.parse(sessionStorage.getItem(name));
    const count = boxes.length ? boxes[0].children.length : 1;
    const list = card.querySelector(".options");
    const options = Array.from(list ? list.children : []);
    const fits = state && state.variant < count && state.order.length === options.length;
    if (!isBack && (!fits || state.isAnswered)) {
      const order = [];
      options.forEach((option, index) => order.splice(option.classList.contains("last") ? index : below(index + 1), 0, index));
      state = { variant: state ? (state.variant + 1 + below(count - 1)) % count : below(count), order, ticks: [] };
    }
    if (state) state.isAnswered = isBack;
    store();
  }

  function showOptions(list) {
    const options = Array.from(list.children);
    if (options.length !== state.order.length) return;
    const several = list.classList.contains("several");
    const showTicks = () => options.forEach((option, index) => {
      const isChosen = state.ticks.includes(index);
      option.classList.toggle("chosen", isChosen);
      option.classList.toggle("missed", option.matches(".right") && !isChosen && state.ticks.length > 0);
      option.setAttribute("aria-checked", isChosen);
    });
    list.setAttribute("role", several ? "group" : "radiogroup");
    for (const index of state.order) {
      const option = list.appendChild(options[index]);
      option.setAttribute("role", several ? "checkbox" : "radio");
      if (isBack) continue;
      option.classList.add("tappable");
      option.tabIndex = 0;
      option.onclick = () => {
        const others = several ? state.ticks.filter((tick) => tick !== index) : [];
        state.ticks = state.ticks.includes(index) ? others : others.concat(index);
        store();
        showTicks();
      };
    }
    showTicks();
    if (isBack) return;
    takeKeys(list);
    spareGestures(list);
  }

  // Desktop Anki keeps the press of a digit for itself, and lets the page have its release. So the
  // digit that graded the last card is released on this one, and has to be let pass.
  function takeKeys(list) {
    let readyAt = performance.now() + 400;
    const listener = (event) => {
      if (!list.isConnected) return removeEventListener(event.type, listener);
      const { key, target } = event;
      const option = key === " " ? target.parentNode === list && target : /^[1-9]$/.test(key) && list.children[key - 1];
      if (!option || event.ctrlKey || event.altKey || event.metaKey) return;
      event.preventDefault();
      if (event.type === "keydown") readyAt = 0;
      else if (performance.now() > readyAt) option.click();
    };
    addEventListener("keydown", listener);
    addEventListener("keyup", listener);
  }

  // AnkiDroid's classic reviewer takes every tap for a gesture, unless it is on a link.
  function spareGestures(element) {
    if (!document.documentElement.classList.contains("android")) return;
    const link = Object.assign(document.createElement("a"), { href: "#", className: "taps", tabIndex: -1, draggable: false });
    link.onclick = (event) => { if (event.target.closest("a") === link) event.preventDefault(); };
    element.replaceWith(link);
    link.append(element);
  }

  // A formula that is cut off may read as a whole one, and a phone shows no scroll bar.
  function markCuts() {
    const mark = () => all(".question, .answer, .text, .extra, .table, pre, .option > div, .understood, mjx-container[display]").forEach((box) => {
      box.classList.toggle("cut", box.scrollWidth - box.clientWidth - Math.abs(box.scrollLeft) > 3);
    });
    card.addEventListener("scroll", mark, true);
    new MutationObserver(() => requestAnimationFrame(mark)).observe(card, { childList: true, subtree: true });
    if (window.ResizeObserver) new ResizeObserver(mark).observe(card);
  }

  function showMask() {
    card.classList.add("masked");
    const bringIntoView = () => {
      const { top, bottom } = card.querySelector(".mask > .cloze").getBoundingClientRect();
      if (card.isConnected && (top < 0 || bottom > innerHeight - 40)) scrollBy(0, Math.min(top, (top + bottom - innerHeight) / 2));
    };
    Promise.all(all(".occlusion > img").map((picture) => picture.decode().catch(() => {}))).then(bringIntoView);
    if (window.onShownHook) onShownHook.push(bringIntoView); // Anki scrolls to the top after its scripts
    if (!isBack || !card.querySelector(".occlusion:not(.hide-one) .cloze-inactive")) return;
    const button = Object.assign(document.createElement("button"), { className: "open-masks tappable", textContent: "Open the other masks" });
    button.onclick = () => {
      button.textContent = `${card.classList.toggle("opened") ? "Shut" : "Open"} the other masks`;
      button.blur(); // or Space, which grades the card, would press it again
    };
    card.querySelector(".text").after(button);
    spareGestures(button);
  }
}
