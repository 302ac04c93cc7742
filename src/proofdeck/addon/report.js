function ticked() {
  return [...document.querySelectorAll("header input:checked")].map((box) => Number(box.value));
}

// An update may correct thousands of cards, so each is typeset as it comes into view.
let typesetting = MathJax.startup.promise;
const arrivals = new IntersectionObserver(
  (entries) => {
    const sections = entries.filter((entry) => entry.isIntersecting).map((entry) => entry.target);
    sections.forEach((section) => arrivals.unobserve(section));
    typesetting = typesetting.then(() => MathJax.typesetPromise(sections)).catch(console.error);
  },
  { rootMargin: "100%" },
);
document.querySelectorAll("main > section").forEach((section) => arrivals.observe(section));
