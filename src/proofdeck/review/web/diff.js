// Lays out the HTML diff from the data in the page.
"use strict";

const report = JSON.parse(document.getElementById("data").textContent);
const BATCH = 200; // entries added to the page at a time
const painters = new WeakMap(); // each pair of sides with the function that fills it in
let questionsOnly = false;

// Only cards near the window are typeset, so that a diff of any size opens at once.
const nearby = new IntersectionObserver((sightings) => {
  for (const { target, isIntersecting } of sightings) {
    if (!isIntersecting) continue;
    nearby.unobserve(target);
    painters.get(target)();
  }
}, { rootMargin: "1500px" });

function whenNearby(element, paint) {
  painters.set(element, paint);
  nearby.observe(element);
  return element;
}

function entryBox({ status, id, place, old: before, new: after, aspects = [], lines = [], edits = [] }) {
  const labels = [...new Set([after, before].flatMap((note) => note?.cards.map(([label]) => label) ?? []))].filter(Boolean);
  labels.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  let chosen = labels[0];
  const side = (note, label, tone) => {
    const card = make("div", { className: "card" });
    const faces = note.cards.find(([label]) => label === chosen) ?? (!note.cards[0][0] && chosen === labels[0] && note.cards[0]);
    const mediaUrl = (name) => (name.startsWith("data:") ? name : report.media[note.media[name]]);
    if (faces) showFace(card, faces[questionsOnly ? 1 : 2], mediaUrl);
    else card.append(make("span", { className: "muted" }, `No card ${chosen}.`));
    return make("div", { className: "side" }, before && after && make("div", { className: `label ${tone}` }, label), card);
  };
  const paint = () => {
    tabs.forEach((tab) => { tab.ariaPressed = tab.textContent === chosen; });
    sides.replaceChildren(...[before && side(before, "Before", "removed"), after && side(after, "After", "added")].filter(Boolean));
  };
  const tabs = labels.length < 2 ? [] : labels.map((label) => make("button", { onclick: () => { chosen = label; paint(); } }, label));
  const sides = whenNearby(make("div", { className: "sides" }), paint);
  return make("article", { className: "box" },
    make("header", {},
      make("span", { className: `badge ${status}` }, status),
      make("strong", { className: "mono" }, id),
      make("span", { className: "muted" }, aspects.join(", ")),
      ...tabs,
      make("span", { className: "place mono muted" }, place)),
    sides,
    editsBox(lines, edits));
}

/** Removed and added lines. Where one replaces another, only the part that differs is marked. */
function editsBox(lines, edits = []) {
  if (!lines.length && !edits.length) return null;
  const withSign = (wanted) => lines.filter(([sign]) => sign === wanted);
  const [removed, added] = [withSign("-"), withSign("+")];
  const rows = lines.map((line) => {
    const [sign, text] = line;
    const [own, others] = sign === "-" ? [removed, added] : [added, removed];
    const words = (text) => text.match(/[\p{L}\p{N}]+|[^]/gu) ?? [];
    const [mine, theirs] = [text, own.length === others.length ? others[own.indexOf(line)][1] : ""].map(words);
    const [start, middle, end] = splitAtDifference(mine, theirs);
    return make("div", { className: sign === "-" ? "removed" : "added" },
      make("span", { className: "sign" }, `${sign} `), start, middle && make("mark", {}, middle), end);
  });
  return make("div", { className: "edits mono" }, ...rows, ...edits.map((edit) => make("div", {}, edit)));
}

function caveatBox([message, remedy, lines]) {
  return make("div", { className: "box caveat" },
    make("strong", {}, message), " ", remedy,
    ...lines.map((line) => make("div", { className: "copyable mono" }, line)));
}

function moveBox([source, target, notes]) {
  const items = notes.map(([id, title]) => make("li", {}, make("span", { className: "mono" }, id), " ", oneLine(title)));
  const list = make("ul");
  items.forEach((item) => list.append(whenNearby(item, () => typeset(item))));
  return make("article", { className: "box" },
    make("header", {}, make("span", { className: "badge moved" }, "moved"), `${source} → ${target}`), list);
}

function descriptionBox([deck, lines]) {
  return make("article", { className: "box" }, make("header", {}, deck), editsBox(lines));
}

function addSection(title, items, box) {
  if (!items.length) return;
  const more = make("button");
  let shown = 0;
  more.onclick = () => {
    more.before(...items.slice(shown, shown += BATCH).map(box));
    more.textContent = `Show more (${(items.length - shown).toLocaleString("en")} left)`;
    more.hidden = shown >= items.length;
  };
  document.getElementById("report").append(make("h2", {}, title), more);
  more.click();
}

function setNight(night) {
  document.documentElement.classList.toggle("nightMode", night);
  document.getElementById("night").ariaPressed = night;
}

document.title = document.getElementById("heading").textContent = report.heading;
document.getElementById("totals").textContent = report.totals;
document.getElementById("report").append(...report.limitations.map((text) => make("p", { className: "muted" }, text)));
const withStatus = (status) => report.entries.filter((entry) => entry.status === status);
addSection("For learners who already have the deck", report.caveats, caveatBox);
addSection("Changed", withStatus("changed"), entryBox);
addSection("Added", withStatus("added"), entryBox);
addSection("Removed", withStatus("removed"), entryBox);
addSection("Moved", report.moves, moveBox);
addSection("Deck descriptions", report.descriptions, descriptionBox);

setNight(matchMedia("(prefers-color-scheme: dark)").matches);
document.getElementById("night").onclick = () => setNight(!document.documentElement.matches(".nightMode"));
document.getElementById("questions").onclick = ({ target }) => {
  target.ariaPressed = questionsOnly = !questionsOnly;
  document.querySelectorAll(".sides").forEach((sides) => nearby.observe(sides));
};
