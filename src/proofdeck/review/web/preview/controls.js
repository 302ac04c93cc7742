// The layout, the buttons and the keys of the preview and of the exported site. Starts the page.
"use strict";

const SMALL_WINDOW = matchMedia("(max-width: 900px), (max-height: 420px)");
const SCROLL_KEYS = ["arrowup", "arrowdown", "pageup", "pagedown", "home", "end"];
const chosenView = stored("proofdeck") ?? {};
const view = { night: matchMedia("(prefers-color-scheme: dark)").matches, phone: false, answers: false, ...chosenView };

/** The card has the window to itself, and the list and the details open over it. */
function isCompact() {
  return !deck.forAuthor || SMALL_WINDOW.matches;
}

function opensOnAnswer() {
  return deck.forAuthor && view.answers;
}

function frameSettings() {
  const isFree = [document.body, byId("card")].includes(document.activeElement);
  const mayFocus = isFree && !panel && !matchMedia("(pointer: coarse)").matches; // a keyboard would cover the card
  return { night: view.night, tapFlips: isCompact(), fits: !deck.forAuthor, mayFocus };
}

function applyView() {
  const classes = { nightMode: view.night, phone: view.phone, compact: isCompact(), student: !deck.forAuthor };
  for (const [name, isOn] of Object.entries(classes)) document.documentElement.classList.toggle(name, isOn);
  for (const name of Object.keys(view)) byId(name).ariaPressed = view[name];
  const home = byId(isCompact() ? "finder" : "bar");
  if (byId("view").parentElement !== home) home.append(byId("view"));
  document.body.classList.remove("loading");
}

function toggle(name) {
  chosenView[name] = view[name] = !view[name];
  if (name === "answers") back = opensOnAnswer();
  stored("proofdeck", chosenView);
  applyView();
  showCard();
}

function showPanel(name) {
  const open = isCompact() ? name : "";
  const { dataset } = document.documentElement;
  if (dataset.panel && !open) document.activeElement.blur();
  dataset.panel = open;
  byId("menu").ariaExpanded = open === "menu";
  byId("about").ariaExpanded = open === "details";
  document.querySelector("main").inert = open === "menu";
}

/** Opens a panel if it is not always in view, and puts the keyboard in it. */
function enter(name, target) {
  if (isCompact()) setPanel(name);
  target()?.focus();
}

function closePanel() {
  const isUntouched = history.state?.openedAt === location.hash;
  if (isUntouched) history.back(); else setPanel("");
}

function focusRow() {
  showRows();
  return document.querySelector('.row[aria-current="true"]') ?? byId("list");
}

const ACTIONS = {
  flip,
  previous: () => go(move(-1)),
  next: goOn,
  numbers: nextVariant,
  night: () => toggle("night"),
  phone: () => toggle("phone"),
  answers: () => toggle("answers"),
  menu: () => enter("menu", () => document.querySelector("#sidebar .close")),
  about: () => (panel ? closePanel() : enter("details", () => byId("details"))),
};
const SHORTCUTS = new Map(Object.entries({
  " ": flip,
  enter: flip,
  arrowleft: ACTIONS.previous,
  k: ACTIONS.previous,
  arrowright: ACTIONS.next,
  j: ACTIONS.next,
  n: ACTIONS.night,
  r: nextVariant,
  escape: () => (panel ? closePanel() : document.activeElement.blur()),
  l: () => enter("menu", focusRow),
  d: () => shown.details && enter("details", () => byId("details")),
  "/": () => {
    enter("menu", () => byId("search"));
    byId("search").select();
  },
}));
const AUTHOR_SHORTCUTS = new Map(Object.entries({
  a: ACTIONS.answers,
  p: ACTIONS.phone,
  v: () => setFilters({ status: filters.status === NOT_VERIFIED ? "" : NOT_VERIFIED }),
  e: () => lastEdited && goToKey(lastEdited),
  x: () => go(deck.problems.find(({ note }) => note)?.note.cards[0]),
}));

function shortcutFor(key) {
  return SHORTCUTS.get(key) ?? (deck.forAuthor ? AUTHOR_SHORTCUTS.get(key) : undefined);
}

/** What a key does, given where the keyboard is. Nothing, if it is left to the browser. */
function actionFor(key, target) {
  if (target.matches("input")) {
    if (key === "enter" && panel) return () => go(current);
    if (key === "enter" || (key === "escape" && !panel)) return () => target.blur();
    return key === "escape" ? closePanel : key === "arrowdown" && SHORTCUTS.get("l");
  }
  if (target.matches("button, summary") ? [" ", "enter"].includes(key) : target.matches("a") && key === "enter") return null;
  if (target.closest("#list") && ["arrowup", "arrowdown"].includes(key)) {
    return () => {
      go(move(key === "arrowup" ? -1 : 1), { keepsPanel: true });
      focusRow().focus();
    };
  }
  if (/^[1-9]$/.test(key)) return () => tellFrame({ option: key });
  if (target.matches(".tex") && key.startsWith("arrow")) return null; // a wide formula scrolls
  const scrollsItself = target.closest("#details, #problems, #sidebar");
  return SCROLL_KEYS.includes(key) ? !scrollsItself && (() => tellFrame({ scroll: key })) : shortcutFor(key);
}

addEventListener("keydown", (event) => {
  const action = deck && isShortcut(event) && actionFor(event.key.toLowerCase(), event.target);
  if (!action) return;
  event.preventDefault();
  action();
});

addEventListener("message", ({ source, data }) => {
  if (source !== byId("card").contentWindow || !deck) return;
  if (data.ready) showCard();
  else if (data.tap) (panel ? closePanel : flip)();
  else shortcutFor(data.key.toLowerCase())?.();
});

// After a click, Space is to flip the card and not to press that button again.
addEventListener("click", (event) => event.detail && document.activeElement.closest("button, summary, a")?.blur());
document.body.onclick = ({ target }) => { if (target === document.body && panel) closePanel(); };
addEventListener("popstate", followAddress);
addEventListener("resize", showRows);
SMALL_WINDOW.addEventListener("change", () => {
  if (!deck) return;
  applyView();
  show(false);
});
for (const [id, action] of Object.entries(ACTIONS)) byId(id).onclick = action;
for (const button of document.querySelectorAll(".close")) button.onclick = closePanel;
byId("search").oninput = (event) => searchFor(event.target.value);
byId("list").onscroll = byId("browser").onscroll = showRows;

byId("card").src = "frame.html"; // only now, so that its "ready" is heard
MathJax.startup.promise.then(() => loadScript(`deck.js?${Date.now()}`)); // never a host's cached one
