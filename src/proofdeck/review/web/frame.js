// The card itself. It has a document of its own, as in Anki, so that only card.css styles it and
// its width can be a phone's. Messages carry everything, as pages opened from disk share no origin.
"use strict";

const card = document.getElementById("qa");
let shown = {};
let typed = "";

addEventListener("message", async ({ source, data }) => {
  if (source !== parent) return;
  document.body.classList.toggle("nightMode", data.night);
  const before = shown;
  shown = data;
  if (data.key === before.key && data.face === before.face && `${data.media}` === `${before.media}`) return;
  if (data.key !== before.key || !data.back) typed = "";
  const place = data.key === before.key ? scrollY : 0;
  const mediaUrl = (name) => {
    if (/^(https?|data):/i.test(name)) return name;
    return data.media.includes(name) ? `media/${name}` : null;
  };
  const typesetting = showFace(card, data.face, mediaUrl);
  markTyping(card.querySelector("code#typeans"));
  await typesetting;
  scrollTo(0, place);
  if (data.key === before.key && data.back && !before.back) {
    const answer = document.getElementById("answer");
    if (answer?.offsetTop > innerHeight / 2) scrollTo(0, answer.offsetTop - innerHeight / 4);
  }
});

/** Shows what was typed above what was expected, with the part that differs marked. */
function markTyping(box) {
  if (!box || !typed) return;
  const [given, expected] = [typed, box.textContent].map((text) => [...text.trim().normalize()]);
  const line = (letters, others, mistake) => splitAtDifference(letters, others).map((run, index) => (
    make("span", { className: index === 1 ? mistake : "typeGood" }, run)
  ));
  box.replaceChildren(...line(given, expected, "typeBad"));
  if (given.join("") !== expected.join("")) {
    box.append(make("br"), "↓", make("br"), ...line(expected, given, "typeMissed"));
  }
}

addEventListener("input", (event) => { typed = event.target.value; });

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("a, audio, summary")) return;
  if (event.target.matches("input") && event.key !== "Enter") return;
  if (event.key === " " || event.key === "/") event.preventDefault();
  parent.postMessage({ key: event.key }, "*");
});

parent.postMessage({ ready: true }, "*");
