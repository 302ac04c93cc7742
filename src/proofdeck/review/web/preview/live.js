// Follows the server as files are saved.
"use strict";

let lastEdited = null; // the key of a note

/** Listens only while in view: browsers allow few connections to one server, across all tabs. */
function followServer(onNews, onLoss) {
  let events = null;
  const listen = () => {
    events?.close();
    if (document.hidden) return;
    events = new EventSource("events");
    events.onmessage = ({ data }) => onNews(JSON.parse(data));
    events.onerror = () => {
      onLoss();
      if (events.readyState === EventSource.CLOSED) setTimeout(listen, 1000); // else it tries again by itself
    };
  };
  document.addEventListener("visibilitychange", listen);
  listen();
}

function announceEdits(deck, earlier, current, go) {
  const checksums = new Set(earlier.notes.map((note) => note.checksum));
  const edited = deck.notes.filter((note) => !checksums.has(note.checksum));
  if (!edited.length && byId("edited")) return; // only that edit's verdicts have come
  const isInView = edited.includes(current?.note);
  lastEdited = (isInView ? current.note : edited[0])?.key ?? lastEdited;
  byId("edits").replaceChildren(`Updated at ${new Date().toLocaleTimeString()}`);
  if (edited.length && !isInView) {
    const link = noteLink(edited[0], edited[0].id, go);
    Object.assign(link, { id: "edited", title: "Go to it (E)" });
    byId("edits").append(": ", link, edited.length > 1 ? ` and ${counted(edited.length - 1, "other")}` : "");
  }
}
