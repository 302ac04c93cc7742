// The status filters, the deck tree and the list of cards.
"use strict";

const DECKS_AT_ONCE = 100;
const SPARE_ROWS = 4; // drawn beyond each end of the window

/** Replaces the children. The keyboard stays on the button of the same name. */
function redraw(container, children) {
  const focused = container.contains(document.activeElement) && document.activeElement.name;
  container.replaceChildren(...children);
  if (focused) [...container.querySelectorAll("button")].find(({ name }) => name === focused)?.focus();
}

function drawStatusFilters(deck, chosen, choose) {
  const labels = Object.keys(deck.statuses).map((status) => [status, status]);
  const chips = [[NOT_VERIFIED, "not verified"], ...labels].map(([name, label]) => {
    const count = deck.notes.filter((note) => hasStatus(note, name)).length;
    return (count || name === chosen) && make("button", {
      name,
      className: `badge ${name}`,
      title: `Only cards whose answer is ${label}`,
      ariaPressed: name === chosen,
      onclick: () => choose(name === chosen ? "" : name),
    }, `${spelled(count)} ${label}`);
  });
  redraw(byId("statuses"), chips.filter(Boolean));
}

const folds = new Map(); // whether the reader has opened or closed a deck, by its full name
const limits = new Map(); // how many of its subdecks are shown

/** The decks as nodes, each with the number of these cards that it holds. */
function deckTree(names, cards) {
  const top = { path: "", children: new Map() };
  const branches = new Map(names.map((fullName) => {
    let node = top;
    return [fullName, fullName.split("::").map((name, depth, levels) => {
      if (!node.children.has(name)) {
        node.children.set(name, { name, path: levels.slice(0, depth + 1).join("::"), count: 0, children: new Map() });
      }
      return (node = node.children.get(name));
    })];
  }));
  for (const card of cards) branches.get(card.note.deck).forEach((node) => node.count++);
  return top;
}

/** Closed decks cost nothing. */
function drawTree(deck, cards, chosen, choose) {
  const top = deckTree(deck.decks, cards);
  const draw = () => redraw(byId("tree"), items(top));
  const changing = (map, path, value) => () => {
    map.set(path, value);
    draw();
  };
  // Anki lists and studies subdecks in alphabetical order, in which 10 comes before 2.
  const alphabetical = (a, b) => (a.name.toLowerCase() < b.name.toLowerCase() ? -1 : 1);
  const items = (parent) => {
    const nodes = [...parent.children.values()].filter((node) => node.count || isWithin(chosen, node.path)).sort(alphabetical);
    const limit = limits.get(parent.path) ?? DECKS_AT_ONCE;
    const more = { name: `more ${parent.path}`, className: "muted", onclick: changing(limits, parent.path, limit * 5) };
    const rest = nodes.length > limit ? [make("li", {}, make("button", more, `${spelled(nodes.length - limit)} more…`))] : [];
    return [...nodes.slice(0, limit).map(item), ...rest];
  };
  const item = ({ name, path, count, children }) => {
    // One deck leads to the next, down to the first that has several.
    const isTrunk = deck.decks.every((other) => isWithin(other, path));
    const open = folds.get(path) ?? (deck.decks.length <= 8 || isTrunk || (path !== chosen && isWithin(chosen, path)));
    const fold = make("button", {
      name: `fold ${path}`,
      className: "fold",
      disabled: !children.size,
      ariaLabel: `Subdecks of ${name}`,
      ariaExpanded: open,
      onclick: changing(folds, path, !open),
    });
    const label = make("button", {
      name: `deck ${path}`,
      className: "deck",
      title: name,
      ariaPressed: path === chosen,
      onclick: () => choose(path),
    }, span("title", name), " ", span("muted", spelled(count)));
    return make("li", {}, div("", fold, label), open && children.size && make("ul", {}, items({ path, children })));
  };
  draw();
}

function rowHeight() {
  return parseInt(getComputedStyle(byId("rows")).getPropertyValue("--row"), 10);
}

/** Draws only the rows that are in view, so that a list of any length is quick. */
function drawRows(deck, cards, current, go) {
  const [rows, height] = [byId("rows"), rowHeight()];
  rows.style.height = `${cards.length * height}px`;
  const above = Math.floor(-rows.getBoundingClientRect().top / height);
  const first = Math.max(0, above - SPARE_ROWS);
  const inView = cards.slice(first, Math.max(0, above + Math.ceil(innerHeight / height) + SPARE_ROWS));
  const stale = new Map([...rows.children].map((row) => [row.look, row]));
  const fresh = [];
  let previous = null;
  inView.forEach((card, offset) => {
    const state = deck.forAuthor && stateOf(card.note);
    const look = JSON.stringify([card.key, card.title, state, card.note.withheld]);
    let row = stale.get(look);
    stale.delete(look);
    if (!row) {
      fresh.push((row = Object.assign(cardRow(card, state, deck, go), { look })));
      if (previous) previous.after(row); else rows.prepend(row);
    }
    row.style.top = `${(first + offset) * height}px`;
    row.ariaCurrent = card === current;
    row.tabIndex = card === current ? 0 : -1; // the arrow keys reach the others
    previous = row;
  });
  stale.forEach((row) => row.remove());
  setTimeout(() => typeset(fresh)); // after the card, which matters more
}

function cardRow({ key, title, label, note }, state, deck, go) {
  const onclick = (event) => {
    if (!isShortcut(event)) return; // which opens it in another tab
    event.preventDefault();
    event.currentTarget.blur(); // the keys are for the card now
    go(key);
  };
  return make("a", { className: "row", href: addressOf(key, {}), onclick },
    deck.forAuthor && make("span", { className: `dot ${state ?? ""}`, title: state ?? "" }),
    span("title", oneLine(title)),
    note.withheld && span("badge", note.withheld),
    span("muted", label));
}

function scrollToRow(index) {
  const [list, height] = [byId("list"), rowHeight()];
  const top = index * height;
  const inView = top >= list.scrollTop && top + height <= list.scrollTop + list.clientHeight;
  if (!inView) list.scrollTop = top - list.clientHeight / 2;
}
