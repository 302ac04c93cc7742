// The deck tree, the verdict filters and the list of cards.
"use strict";

const ROW_HEIGHT = 36;
const DECKS_AT_ONCE = 100;
const WORST_FIRST = ["refuted", "undecided", "skipped", "tested", "proved", "wrong", "definition"];
const byId = (id) => document.getElementById(id);

function drawVerdictFilters(claims, chosen, choose) {
  byId("verdicts").replaceChildren(...WORST_FIRST.map((verdict) => {
    const count = claims.filter((claim) => claim.verdict === verdict).length;
    if (!count && verdict !== chosen) return "";
    return make("button", {
      className: `badge ${verdict}`,
      title: `Only cards with a formula marked “${verdict}”`,
      ariaPressed: verdict === chosen,
      onclick: () => choose(verdict === chosen ? "" : verdict),
    }, `${count.toLocaleString("en")} ${verdict}`);
  }).filter(Boolean));
}

const folds = new Map(); // whether the reader has opened or closed a deck, by its full name
const limits = new Map(); // how many of its subdecks are shown

/** Draws the decks with the number of matching cards in each. Closed ones cost nothing. */
function drawTree(deck, cards, chosen, choose) {
  const top = { children: new Map() };
  const branches = deck.decks.map((fullName) => {
    let node = top;
    return fullName.split("::").map((name, depth, names) => {
      if (!node.children.has(name)) {
        const path = names.slice(0, depth + 1).join("::");
        node.children.set(name, { name, path, count: 0, children: new Map() });
      }
      return node = node.children.get(name);
    });
  });
  for (const card of cards) branches[card.note.deck].forEach((node) => node.count++);

  // Anki lists and studies subdecks in alphabetical order, in which 10 comes before 2.
  const alphabetical = (a, b) => (a.name.toLowerCase() < b.name.toLowerCase() ? -1 : 1);
  const items = (parent) => {
    const nodes = [...parent.children.values()].filter((node) => node.count || node.path === chosen).sort(alphabetical);
    const limit = limits.get(parent.path) ?? DECKS_AT_ONCE;
    if (nodes.length <= limit) return nodes.map(item);
    const onclick = () => {
      limits.set(parent.path, limit * 5);
      drawTree(deck, cards, chosen, choose);
    };
    const more = make("button", { className: "muted", onclick }, `${(nodes.length - limit).toLocaleString("en")} more…`);
    return [...nodes.slice(0, limit).map(item), make("li", {}, more)];
  };
  const item = (node) => {
    const open = folds.get(node.path) ?? (deck.decks.length <= 8 || !node.path.includes("::"));
    const fold = make("button", {
      className: "fold",
      disabled: !node.children.size,
      ariaLabel: `Subdecks of ${node.name}`,
      ariaExpanded: open,
      onclick: () => {
        folds.set(node.path, !open);
        const redrawn = item(node);
        element.replaceWith(redrawn);
        redrawn.querySelector("button").focus();
      },
    });
    const label = make("button", {
      className: "deck",
      title: node.name,
      ariaPressed: node.path === chosen,
      onclick: () => choose(node.path === chosen ? "" : node.path),
    }, make("span", {}, node.name), make("span", { className: "muted" }, node.count.toLocaleString("en")));
    const element = make("li", {}, make("div", {}, fold, label));
    if (open && node.children.size) element.append(make("ul", {}, ...items(node)));
    return element;
  };
  byId("tree").replaceChildren(...items(top));
}

/** Draws only the rows that are in view, so that a list of any length is quick. */
function drawRows(cards, current) {
  const [list, rows] = [byId("list"), byId("rows")];
  rows.style.height = `${cards.length * ROW_HEIGHT}px`;
  const first = Math.max(0, Math.floor(list.scrollTop / ROW_HEIGHT) - 3);
  const inView = cards.slice(first, first + Math.ceil(list.clientHeight / ROW_HEIGHT) + 7);
  const stale = new Map([...rows.children].map((row) => [row.look, row]));
  const fresh = [];
  let previous = null;
  inView.forEach((card, offset) => {
    const { note } = card;
    const verdicts = note.claims.map((claim) => claim.verdict);
    const tone = note.hasError ? "error" : WORST_FIRST.find((verdict) => verdicts.includes(verdict));
    const look = JSON.stringify([card.key, note.title, tone]);
    let row = stale.get(look);
    stale.delete(look);
    if (!row) {
      row = make("a", { className: "row", href: `#${card.key}`, look },
        make("span", { className: `dot ${tone ?? ""}`, title: tone ?? "" }),
        make("span", { className: "title" }, oneLine(note.title)),
        make("span", { className: "muted" }, card.label));
      if (previous) previous.after(row); else rows.prepend(row);
      fresh.push(row);
    }
    row.style.top = `${(first + offset) * ROW_HEIGHT}px`;
    row.ariaCurrent = card === current;
    previous = row;
  });
  stale.forEach((row) => row.remove());
  if (fresh.length) setTimeout(() => typeset(...fresh)); // after the card, which matters more
}

function scrollToRow(index) {
  const list = byId("list");
  const top = index * ROW_HEIGHT;
  const inView = top >= list.scrollTop && top + ROW_HEIGHT <= list.scrollTop + list.clientHeight;
  if (!inView) list.scrollTop = top - list.clientHeight / 2;
}
