// Night mode follows the system's, and is off on paper.
"use strict";

function isNight() {
  return document.documentElement.matches(".nightMode");
}

function setNight(night) {
  document.documentElement.classList.toggle("nightMode", night);
}

setNight(matchMedia("(prefers-color-scheme: dark)").matches);
addEventListener("beforeprint", () => {
  const wasNight = isNight();
  setNight(false);
  addEventListener("afterprint", () => setNight(wasNight), { once: true });
});
