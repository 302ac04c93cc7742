// Compares what was typed with the key that the build worked out (see typed/key.py): in value
// first, and then in form.

const TOLERANCE = 1e-9; // of a formula's value at a point; a number is held to its last digits
const LONGEST = 600; // characters

/** People mean different things by the same keys. If one of these readings is right, it was meant. */
function readingsOf(text, key) {
  const withPoints = (digits) => (key.comma ? digits.replace(/(\d),(?=\d)/g, "$1.") : digits);
  const usual = withPoints(text).replace(/(\d) (?=\d{3}(?![\d/]))/g, "$1");
  const ungrouped = withPoints(text.replace(key.comma ? /(\d)\.(?=\d{3}(?!\d))/g : /(\d),(?=\d{3}(?!\d))/g, "$1"));
  const hasEntries = key.items.some((item) => item.cells && item.cells.length > 1);
  const bracketed = withPoints(text).replace(/^[^([=]*$/, "[$&]");
  const bySpaces = bracketed.replace(/\[.*\]|^\(.*\)$/, (inside) => inside.replace(/([\w)\]]) +(?=-?[\w([.])/g, "$1,"));
  return [
    ...hasEntries && !usual.includes(",") ? [[bySpaces]] : [], // [1 -2; 3 4]
    [usual],
    [ungrouped], // 1,000
    [text], // a list without spaces, where a comma is also a decimal point
    [usual, { apart: true }], // asin x, ms^-1, 2e-1, x+-1, cos x e^x
    [usual, { decimalLog: key.decimalLog, tight: Boolean(key.units) }], // log 3, J/kg K
  ];
}

const right = (note = "") => ({ verdict: "right", note });
const wrong = (note = "") => ({ verdict: "wrong", note });

/** Gives the `verdict`, a `note` on what is amiss, and the `tex` of what was understood. */
function judge(typed, key) {
  if (typed.length > LONGEST) return { verdict: "unreadable", note: "It is too long." };
  let text = respelled(typed);
  for (const [word, meaning] of Object.entries(key.words || {})) {
    text = text.replace(RegExp(`(^|[^A-Za-z])${word.replace(/[^\p{L}\d ]/gu, (sign) => `[${sign.replace(/[\\\]^]/, "\\$&")}]? ?`)}(?![A-Za-z])`, "giu"), `$1${meaning}`);
  }
  const attempt = (spelling, style) => {
    try {
      const tree = parse(spelling, key, style);
      return { ...compare(tree, key), tex: texOf(tree, key) };
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      return { verdict: "unreadable", note: error.message };
    }
  };
  const results = [];
  const readings = readingsOf(text, key);
  for (const reading of readings) {
    results.push(attempt(...reading));
    if (results[results.length - 1].verdict === "right") return results.pop();
  }
  const best = results.find((one) => one.verdict === "wrong");
  if (!best) return results[0];
  if (attempt(readings[0][0], { tight: true }).verdict === "right") return { ...best, note: "Brackets are missing." };
  const isDecimal = !key.comma && key.items.length === 1 && !key.items[0].shape && /^[^,]*\d,\d[^,]*$/.test(text);
  return isDecimal && judge(text.replace(",", "."), key).verdict === "right" ? { verdict: "unreadable", note: "Type a decimal with a point." } : best;
}

function compare(tree, key) {
  const typed = itemsTyped(tree, key);
  const marks = typed.map((item) => key.items.map((expected) => markOf(item, expected, key)));
  if (typed.length === 1 && key.items.length === 1) return marks[0][0];
  // Values of different unknowns that come without their names are taken in order.
  const isOrdered = new Set(key.items.map((item) => item.name)).size > 1;
  const fits = (row, column) => marks[row][column].verdict === "right" && !(isOrdered && !typed[row].relation && row !== column);
  const extra = typed.filter((_, row) => !key.items.some((__, column) => fits(row, column))).length;
  const missing = key.items.filter((_, column) => !typed.some((__, row) => fits(row, column))).length;
  if (key.either !== undefined && tree.text.includes(key.either ? "and" : "or")) return wrong();
  if (!extra && !missing) return right();
  if (!extra && typed.length) return wrong(missing > 1 ? `${missing} solutions are missing.` : "A solution is missing.");
  if (!missing && key.items.length) return wrong(extra > 1 ? `${extra} of these are not solutions.` : "One of these is not a solution.");
  return wrong(extra < typed.length ? "Only part of it is right." : "");
}

/** Each has its `left` and `right` sides or the latter alone, and one sign for its ±. */
function itemsTyped(tree, key) {
  const [only] = key.items;
  const whole = bare(tree.args[0]);
  const isOneList = key.items.length === 1 && only.cells && only.cells.length > 1;
  let items = tree.args;
  if (items.length > 1 && isOneList && items.every((item) => !["chain", "tuple"].includes(item.op))) items = [node("tuple", items, "()")];
  else if (items.length === 1 && whole.op === "tuple" && (whole.text === "{}" || (key.items.length > 1 && !only.shape))) items = whole.args;
  return items.map(bare).flatMap((item) => {
    if (item.op !== "chain") return [{ right: item }];
    const links = [...item.text].map((relation, index) => ({ left: item.args[index], relation, right: item.args[index + 1] }));
    if (!/^[=∈]+$/.test(item.text)) return links;
    const last = bare(item.args[item.args.length - 1]);
    return (last.op === "tuple" && last.text === "{}" ? last.args : [last]).map((side) => ({ ...links[0], relation: "=", right: side }));
  }).flatMap((item) => {
    const isTwo = partsOf(item.right).some((part) => part.op === "sign" && part.text !== "-");
    return (isTwo ? [1, -1] : [1]).map((sign) => ({ ...item, sign }));
  });
}

function markOf(item, expected, key) {
  const { left, relation, sign } = item;
  const isInequality = (one) => /[<≤>≥≠]/.test(one || "");
  if (isInequality(expected.shape) && !relation && bare(item.right).op === "tuple") throw new Unreadable("Type it as an inequality.");
  if (isInequality(relation) && /^[([][)\]]$/.test(expected.shape)) throw new Unreadable("Type it as an interval.");
  if (isInequality(relation) || isInequality(expected.shape)) return markOfRelation(item, expected, key);
  if (!relation) return expected.cells ? markOfValue(item.right, sign, expected, key) : wrong("An equation is asked for.");
  // The x of x = 2, 3 may be typed as x1 and x2.
  const names = (side) => bare(side).op === "name" && [bare(side).text, bare(side).text.replace(/_\d$/, "")].includes(expected.name);
  if (names(left) || (!expected.name && !expected.gap && isLabel(left))) return markOfValue(item.right, sign, expected, key);
  if (names(item.right)) return markOfValue(left, sign, expected, key);
  if (expected.gap) return markOfRelation(item, expected, key);
  // Working such as 2 + 3 = 5 has the answer on both sides.
  return markOfValue(left, sign, expected, { ...key, form: "" }).verdict === "right" ? markOfValue(item.right, sign, expected, key) : wrong();
}

/** Such as y, dy/dx, f'(0) or f^-1(x). */
const isLabel = (side) => partsOf(side).every((part) => ["name", "apply", "group", "product", "over", "tuple"].includes(part.op))
  || (side.op === "product" && side.args[1].op === "group" && /^[A-Za-z]|^\{[A-Za-z] \}\^\{-1/.test(texOf(side.args[0])));

/** The same relation, if the gap between its sides is a multiple of the answer's. */
function markOfRelation({ left, relation, right: other, sign }, expected, key) {
  if (!relation || !expected.gap || cellsOf(other).shape) return wrong();
  const [small, large] = ">≥".includes(relation) ? [other, left] : [left, other];
  const ratio = ratioOf(samples(node("sum", [small, node("sign", [large], "-")]), sign, key), expected.gap);
  const [shape, expectedShape] = [{ ">": "<", "≥": "≤" }[relation] || relation, expected.shape || "="];
  if (!ratio) return wrong();
  if ("<≤".includes(shape) && "<≤".includes(expectedShape)) {
    if (ratio[0] < 0) return wrong("The inequality points the other way.");
    return shape === expectedShape ? right() : wrong(shape === "<" ? "The bound is included." : "The bound is not included.");
  }
  return shape === expectedShape ? right() : wrong();
}

function markOfValue(tree, sign, expected, key) {
  const { shape, cells } = cellsOf(tree);
  const isVector = (one) => /^(\(\)|\[\]|1x\d+|\d+x1)$/.test(one);
  const isSameShape = shape === expected.shape || (isVector(shape) && isVector(expected.shape) && (expected.shape.includes("x") || expected.cells.length > 2 || shape.includes("x")));
  if (cells.length !== expected.cells.length || !(isSameShape || !(shape + expected.shape).includes("x"))) return wrong(expected.shape.includes("x") ? "Its size is not the answer's." : "");
  const marks = cells.map((cell, index) => markOfCell(cell, sign, expected, index, key));
  const faults = marks.filter((mark) => mark.verdict !== "right");
  if (!faults.length) return isSameShape ? marks[0] : wrong("The numbers are right, but not the brackets.");
  if (faults.length === 1 && cells.length > 1) return wrong("One entry is wrong.");
  return faults.every((mark) => mark.note === faults[0].note) ? faults[0] : wrong();
}

/** A number before a matrix goes into each entry. */
function cellsOf(whole) {
  const tree = bare(whole);
  if (["tuple", "matrix"].includes(tree.op)) return { shape: tree.text, cells: tree.args };
  const inner = ["product", "over", "sign"].includes(tree.op) ? tree.args.map(cellsOf) : [];
  const place = inner.findIndex((part, index) => part.shape && !(index && tree.op === "over"));
  if (place < 0) return { shape: "", cells: [tree] };
  const around = (cell) => node(tree.op, tree.args.map((part, index) => (index === place ? cell : part)), tree.text);
  return { shape: inner[place].shape, cells: inner[place].cells.map(around) };
}

function markOfCell(tree, sign, expected, index, key) {
  const strangers = namesIn(tree).filter((name) => !own(key.letters || {}, name) && !own(CONSTANTS, name) && !key.units);
  // A formula that is typed for a number has to be that number whatever its letters are.
  let got = samples(tree, sign, key, strangers.length ? 6 : 1);
  const values = got.map((_, at) => complex(expected.cells[index][key.letters ? at : 0]));
  let margin = (expected.margins || [])[index] || 0;
  const isNumber = !key.letters;
  const tolerance = key.within || (key.step ? 100 * TOLERANCE : !isNumber ? TOLERANCE : bare(tree).op === "number" ? 1e-15 : 1e-13);
  const agrees = (got, at) => !(got.isUnreal && key.hasBars && key.letters) && isClose(got.value, values[at], tolerance * (1 + 1e-12), margin);
  if (expected.unit) {
    const hasUnit = namesIn(tree).some((name) => "°%".includes(name) || unitNames(key).includes(name));
    const [inUnit, checked] = [0, 1].map((system) => scaled(valueOf(tree, unitPoint(key, system, sign)), 1 / expected.unit[system]));
    if (!hasUnit && agrees(got[0], 0)) return expected.isUnitOptional ? right() : wrong("The unit is missing.");
    if (!isClose(checked, inUnit, TOLERANCE)) return wrong(hasUnit ? "The unit measures something else." : "");
    const slack = roundingOf(tree) * size(inUnit); // what its rounding in another unit is worth
    if (slack > 1.01 * margin && slack < 9 * margin) margin += slack;
    got = [{ value: inUnit }];
    if (isClose(inUnit, values[0], 1e-13)) got = [{ value: values[0] }];
  }
  // Where the typed formula has no real value, or cannot be worked out, a point says nothing.
  const isMute = (one) => one.isBlurred || ((one.isUnreal || !Number.isFinite(size(one.value))) && !key.hasBars);
  const differing = got.filter((one, at) => !agrees(one, at) && !isMute(one));
  if (!differing.length && got.filter(agrees).length >= Math.min(3, got.length)) {
    const fault = key.form && FORMS[key.form](bare(tree), key, sign);
    if (fault) return wrong(`It is equal, but ${fault}.`);
    return right(key.constant && !strangers.length && !namesIn(tree).includes(key.constant) ? "Remember the constant of integration." : "");
  }
  if (strangers.length && !key.step) return wrong(`The answer has no ${strangers[0]}.`);
  const isPositive = (at) => Object.values(key.letters).every((all) => all[at] > 0);
  if (!isNumber && got.filter(agrees).length > 2 && got.every((one, at) => agrees(one, at) || !isPositive(at))) return wrong("It is equal only for positive values.");
  return wrong(slipOf(got, values, isNumber, margin || key.within));
}

function slipOf(got, values, isNumber, isRounded) {
  const [ratio, turn] = ratioOf(got, values) || [NaN, 0];
  const factor = Math.max(Math.abs(ratio), Math.abs(1 / ratio));
  const isNear = (number) => Math.abs(factor / number - 1) < (isRounded ? 0.005 : TOLERANCE);
  if (!turn && ratio < 0 && isNear(1)) return "It is off by a sign.";
  if (!turn && ratio > 0 && factor < (isRounded ? 1.2 : 1.02)) return isRounded ? "It is not close enough." : "It is close, but the exact value is asked for.";
  const usual = [2, Math.PI, 2 * Math.PI, 10 ** Math.round(Math.log10(factor))].find(isNear);
  if (!turn && factor > 1 && (usual || !isNumber)) return `It is off by a factor of ${ratio < 0 ? "−" : ""}${Number((usual || factor).toPrecision(4))}.`;
  const gaps = got.map((one, at) => ({ value: minus(one.value, values[at]) }));
  return !isNumber && ratioOf(gaps, values.map(() => 1)) ? "It is off by a constant." : "";
}

const complex = (value) => (Array.isArray(value) ? value : [value, 0]);
const namesIn = (tree) => partsOf(tree).filter((part) => part.op === "name").map((part) => part.text);
const isClose = (a, b, tolerance, margin = 0) => (Number.isFinite(size(b)) ? size(minus(a, b)) <= Math.max(tolerance * size(b), margin) : a[0] === b[0]);

/** Half of the last digit of its first number, as a share of that number. */
function roundingOf(tree) {
  const number = partsOf(tree).find((part) => part.op === "number");
  return number ? 0.5 / Number(number.text.replace(/\.|e.*/gi, "")) : 0;
}

function unitPoint(key, system, sign) {
  const values = Object.fromEntries(Object.entries(key.units || {}).map(([name, sizes]) => [name, [sizes[system], 0]]));
  return { values, units: key.units, sign };
}

/** Its value at each of the key's points, or at `count` if that has none. For an antiderivative, its rise over a step. */
function samples(tree, sign, key, count = 1) {
  const letters = Object.entries(key.letters || {});
  return (letters.length ? letters[0][1] : Array(count).fill(0)).map((_, at) => {
    const point = { sign, at, values: Object.fromEntries(letters.map(([name, all]) => [name, complex(all[at])])) };
    point.value = valueOf(tree, point);
    if (key.step) {
      const [name, length] = key.step;
      point.values[name] = [point.values[name][0] + length, 0];
      const start = point.value;
      point.value = snapped(minus(valueOf(tree, point), start), size(start));
      if (size(point.value) < 1e-7 * size(start)) point.isBlurred = true;
    }
    return point;
  });
}

/** The one number, other than zero, that the samples are of the values, if there is one. */
function ratioOf(got, values) {
  const pairs = got.map((one, at) => [one.value, complex(values[at])]).filter(([a, b]) => Number.isFinite(size(a)) && (size(a) || size(b)));
  const ratios = pairs.map((pair) => over(...pair));
  const isOne = ratios.length >= Math.min(3, got.length) && ratios.every((ratio) => isClose(ratio, ratios[0], 1e-6));
  return isOne && size(ratios[0]) && ratios[0];
}

/** Each factor with its power, which is negative below a line. */
function factorsOf(whole, power = 1) {
  const tree = bare(whole);
  if (["product", "sign"].includes(tree.op)) return tree.args.flatMap((part) => factorsOf(part, power));
  if (tree.op === "over") return [...factorsOf(tree.args[0], power), ...factorsOf(tree.args[1], -power)];
  const [outer] = tree.op === "power" && !namesIn(tree.args[1]).length ? valueOf(tree.args[1], { sign: 1 }) : [];
  return Number.isInteger(outer) ? factorsOf(tree.args[0], power * outer) : [{ tree, power }];
}

const termsOf = (tree) => (["sum", "sign", "group", "mixed"].includes(tree.op) ? tree.args.flatMap(termsOf) : [tree]);
const isSum = ({ tree }) => tree.op === "sum";

/** The whole number that visibly divides these factors. It is NaN if they hold a decimal or a fraction. */
function contentOf(factors) {
  return factors.reduce((product, { tree, power }) => {
    const parts = isSum({ tree }) ? termsOf(tree).map((term) => (factorsOf(term).some((one) => one.power < 0) ? NaN : contentOf(factorsOf(term)))) : [tree.op === "number" ? Number(tree.text) : 1];
    return parts.every(Number.isInteger) ? product * parts.reduce(gcd) ** Math.abs(power) : NaN;
  }, 1);
}

// What keeps an equal answer from being in the form, if anything does.
const FORMS = {
  factored(tree, key, sign) {
    const isIrreducible = (factor) => (key.factors || []).some((values) => {
      const got = samples(factor.tree, sign, key);
      return key.letters ? ratioOf(got, values) : got[0].value[0] === values[0];
    });
    const isConstant = (factor) => namesIn(factor.tree).every((name) => !own(key.letters, name));
    const factors = factorsOf(tree).map((factor) => (factor.tree.op === "power" && isSum({ tree: bare(factor.tree.args[0]) }) ? { tree: bare(factor.tree.args[0]), power: 1 } : factor));
    const open = key.letters ? factors.filter((factor) => isSum(factor) && !isConstant(factor)) : factors;
    if (open.every((factor) => isIrreducible(factor) && !(isSum(factor) && contentOf([factor]) > 1))) return "";
    return factors.length > 1 ? "not fully factored" : "not factored";
  },
  expanded(tree, key) {
    const added = (part) => (["sum", "group"].includes(part.op) ? part.args.flatMap(added) : [part]);
    const terms = added(tree.op === "over" && bare(tree.args[1]).op === "number" ? tree.args[0] : tree);
    if (terms.some((term) => factorsOf(term).some((factor) => isSum(factor) && factor.power > 0))) return "not expanded";
    return terms.length > key.terms ? "its like terms are not collected" : "";
  },
  "lowest terms"(tree, key, sign) {
    const fault = "not in lowest terms";
    const terms = tree.op === "mixed" ? [tree.args[1]] : termsOf(tree);
    if (!key.letters && terms.length > key.terms) return fault;
    for (const factors of terms.map((term) => factorsOf(term))) {
      const [above, below] = [factors.filter((one) => one.power > 0), factors.filter((one) => one.power < 0)];
      const isDecimal = Number.isNaN(contentOf(above) + contentOf(below));
      if (isDecimal ? below.length || !key.hasDecimals : gcd(contentOf(above), contentOf(below)) > 1) return fault;
      if (below.length === 1 && below[0].tree.text === "1") return fault;
      const divisor = node("product", [node("number", [], "1"), ...below.map((one) => node("power", [one.tree, node("number", [], `${-one.power}`)]))]);
      if (terms.length === 1 && key.denominators && namesIn(divisor).length && !key.denominators.some((values) => ratioOf(samples(divisor, sign, key), values))) return fault;
    }
    const isUntidy = (sides) => sides.some((side) => side.op === "over") || sides.every((side) => side.op === "sign")
      || gcd(...sides.map((side) => contentOf(factorsOf(side)) || 1)) > 1;
    const parts = partsOf(tree);
    const isNegated = (part) => part.op === "sign" && part.args[0].op === "over" && bare(part.args[0].args[1]).op === "sign";
    return parts.some((part) => isNegated(part) || (part.op === "over" && isUntidy(part.args.map(bare)))) ? fault : "";
  },
};
