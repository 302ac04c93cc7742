// Marks the words, pictures and typeset symbols in which two elements differ.
"use strict";

const WORD = /\\[A-Za-z]+|[\p{L}\p{M}\p{N}]+|\S/gu;
const MAX_TABLE = 2_000_000; // cells; beyond it, all between the common start and end is marked
const GLYPHS = ["mi", "mo", "mn", "mtext", "ms"];
const POSITIONAL = ["mfrac", "msub", "msup", "msubsup", "munder", "mover", "munderover", "mroot"];
const ENCLOSING = ["msqrt", "menclose"];
const EMPHASIS = "strong, b, em, i, del, code, .cloze";

function markDifferences(before, after) {
  const sides = [before, after].map((element) => [...atomsOf(element)]);
  const differing = unmatched(...sides.map((atoms) => atoms.map(({ key }) => key)));
  sides.forEach((atoms, side) => mark(differing[side].map((index) => atoms[index])));
}

/** The smallest things that can differ, in reading order. */
function* atomsOf(node) {
  if (node instanceof Text) {
    const style = node.parentElement.closest(EMPHASIS)?.tagName ?? "";
    for (const { 0: word, index } of node.data.matchAll(WORD)) {
      yield { key: `${style} ${word}`, node, start: index, end: index + word.length };
    }
  } else if (node instanceof SVGElement) {
    yield* symbolsOf(node, "");
  } else if (node instanceof HTMLImageElement) {
    yield { key: node.src, node };
  } else if (node.matches?.(".mask")) {
    yield { key: `${node.dataset.mask} ${node.style.cssText}`, node };
  } else if (node instanceof Element && !node.matches("mjx-assistive-mml, [hidden], .sign")) {
    for (const child of node.childNodes) yield* atomsOf(child);
  }
}

/** A symbol's key has its glyphs and its role, so that x² differs from x₂. */
function* symbolsOf(node, role) {
  const kind = node.dataset.mmlNode;
  if (GLYPHS.includes(kind)) {
    const glyphs = [...node.querySelectorAll("[data-c]")].map((glyph) => glyph.dataset.c).join() + node.textContent;
    if (!/^(206[1-4])?$/.test(glyphs)) yield { key: `${role} ${glyphs}`, node }; // not an invisible operator
    return;
  }
  for (const [index, child] of [...node.children].entries()) {
    const isBase = index === 0 && kind !== "mfrac";
    const hasRole = ENCLOSING.includes(kind) || (POSITIONAL.includes(kind) && !isBase);
    yield* symbolsOf(child, hasRole ? `${role} ${kind}${index}` : role);
  }
}

/** For each list, the indices that are not in a longest common subsequence. */
function unmatched(first, second) {
  let [start, endFirst, endSecond] = [0, first.length, second.length];
  while (start < endFirst && first[start] === second[start]) start++;
  while (start < endFirst && start < endSecond && first[endFirst - 1] === second[endSecond - 1]) {
    endFirst--;
    endSecond--;
  }
  const [rows, columns] = [endFirst - start, endSecond - start];
  const range = (from, to) => Array.from({ length: to - from }, (_, offset) => start + from + offset);
  if (rows * columns > MAX_TABLE) return [range(0, rows), range(0, columns)];
  const same = (row, column) => first[start + row] === second[start + column];
  const common = Array.from({ length: rows + 1 }, () => new Uint16Array(columns + 1));
  for (let row = rows - 1; row >= 0; row--) {
    for (let column = columns - 1; column >= 0; column--) {
      common[row][column] = same(row, column)
        ? common[row + 1][column + 1] + 1
        : Math.max(common[row + 1][column], common[row][column + 1]);
    }
  }
  const [onlyFirst, onlySecond] = [[], []];
  let [row, column] = [0, 0];
  while (row < rows && column < columns) {
    if (same(row, column)) [row, column] = [row + 1, column + 1];
    else if (common[row + 1][column] >= common[row][column + 1]) onlyFirst.push(start + row++);
    else onlySecond.push(start + column++);
  }
  return [[...onlyFirst, ...range(row, rows)], [...onlySecond, ...range(column, columns)]];
}

function mark(atoms) {
  const symbols = atoms.filter(({ node }) => node instanceof SVGElement).map(({ node }) => [node, node.getBBox()]);
  symbols.forEach(([node, box]) => highlight(node, box));
  // From the last, so that the offsets of the others hold.
  for (const { node, start, end } of joinedWords(atoms).reverse()) {
    if (node instanceof HTMLElement) node.classList.add("marked");
    if (!(node instanceof Text)) continue;
    const words = new Range();
    words.setStart(node, start);
    words.setEnd(node, end);
    words.surroundContents(make("mark", { className: "marked" }));
  }
}

function joinedWords(atoms) {
  const runs = [];
  for (const atom of atoms) {
    const last = runs.at(-1);
    if (last?.node === atom.node && !atom.node.data.slice(last.end, atom.start).trim()) last.end = atom.end;
    else runs.push({ ...atom });
  }
  return runs;
}

/** In MathJax's units, a thousand to the em. A minus sign gets a patch as tall as a letter's. */
function highlight(symbol, { x, y, width, height }) {
  const [bottom, top] = [Math.min(y - 60, -200), Math.max(y + height + 60, 750)];
  const patch = document.createElementNS(symbol.namespaceURI, "rect");
  const size = { class: "marked", x: x - 50, y: bottom, width: width + 100, height: top - bottom, rx: 120 };
  for (const [name, value] of Object.entries(size)) patch.setAttribute(name, value);
  symbol.prepend(patch);
}

/** Scrolls wide formulas, tables and code to their first mark, and the other side's alike. */
function scrollToMarks(before, after) {
  const [first, second] = [before, after].map((card) => [...card.querySelectorAll(`${DISPLAYED}, pre, .table, .steps`)]);
  const offset = (box) => {
    const [own, marked] = [box, box?.querySelector(".marked")].map((element) => element?.getBoundingClientRect());
    return marked && (marked.right > own.right ? marked.left - own.left - own.width / 2 : 0);
  };
  for (const [boxes, others] of [[first, second], [second, first]]) {
    boxes.forEach((box, index) => { box.offset = offset(box) ?? offset(others[index]) ?? 0; });
  }
  for (const box of [...first, ...second]) box.scrollLeft = box.offset;
}
