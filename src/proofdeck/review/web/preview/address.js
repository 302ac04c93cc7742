// The card and the filters are in the address, as #id/c2?deck=…, so that reloading and Back keep them.
"use strict";

function readAddress() {
  const [key, query] = location.hash.slice(1).split(/\?(.*)/);
  const values = new URLSearchParams(query);
  const filters = Object.fromEntries(Object.keys(NO_FILTERS).map((name) => [name, values.get(name) ?? ""]));
  return { key: unveiled(new URLSearchParams(`key=${key}`).get("key")), filters, panel: history.state?.panel ?? "" };
}

function addressOf(key, filters) {
  const query = `${new URLSearchParams(Object.entries(filters).filter(([, value]) => value))}`;
  return `#${deck.forAuthor ? key : veiled(key)}${query && `?${query}`}`;
}

/** An id may give the answer away, so students see it in hexadecimal. */
function veiled(key) {
  return key && `~${Array.from(new TextEncoder().encode(key), (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

function unveiled(key) {
  return /^~([0-9a-f]{2})+$/.test(key) ? new TextDecoder().decode(Uint8Array.from(key.match(/\w\w/g), (pair) => parseInt(pair, 16))) : key;
}

/** What the browser keeps under this name, after storing any new `value`. */
function stored(name, value) {
  try {
    if (value) localStorage.setItem(name, JSON.stringify(value));
    return JSON.parse(localStorage.getItem(name));
  } catch {
    return null; // the browser keeps nothing for this page
  }
}

/** To open a panel is a step too, so Back closes it. */
function writeAddress({ key, filters, panel }, isStep) {
  const openedAt = panel && (isStep ? location.hash : history.state?.openedAt);
  try {
    history[isStep ? "pushState" : "replaceState"]({ panel, openedAt }, "", addressOf(key, filters));
  } catch {
    // Some browsers refuse to follow a key that is held down. The next move sets the address right.
  }
}
