// Reads what a learner typed, or simple TeX, as a tree. Nothing in it is ever run as code.
// These files end up in Anki's templates, which would take two braces in a row for a field, and
// on older iPhones, which know no lookbehind.

class Unreadable extends Error {}

const GREEK = Object.fromEntries(
  ("αalpha βbeta γgamma δdelta εepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho σsigma τtau "
    + "υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega ħhbar")
    .split(" ").map((pair) => [pair[0], pair.slice(1)]),
);
const GREEK_NAMES = Object.values(GREEK);
const SYNONYMS = {
  cosec: "csc", tg: "tan", ctg: "cot", cotan: "cot", sen: "sin", cosech: "csch", sgn: "sign", ceiling: "ceil",
  binomial: "binom", conjugate: "conj", log10: "lg", inf: "oo", infty: "oo", infinity: "oo", deg: "°", degrees: "°",
};
const SIGNS = {
  cdot: "*", times: "*", div: "/", pm: "±", mp: "∓", le: "≤", leq: "≤", leqslant: "≤", ge: "≥", geq: "≥", geqslant: "≥",
  lt: "<", gt: ">", ne: "≠", neq: "≠", approx: "=", in: "∈", cup: "∪", lvert: "|", rvert: "|", vert: "|", ell: "l",
  langle: "(", rangle: ")", lfloor: "floor(", rfloor: ")", lceil: "ceil(", rceil: ")", emptyset: "∅", varnothing: "∅",
  lor: " or ", land: " and ", degree: "°",
};
const INVERSE = /^a(?=sin|cos|tan|cot|sec|csc)/;
const own = (table, name) => (Object.prototype.hasOwnProperty.call(table, name) ? table[name] : undefined);

// Other spellings of the same thing, in the order in which they are undone.
const RESPELLINGS = [
  [/\s+/g, " "],
  [/[⁰¹²³⁴-⁹⁺⁻ⁿˣ]+/g, "^($&)"],
  [/[₀-₉]+/g, "_$&"],
  [/(\d)([¼-¾⅐-⅞])|[¼-¾⅐-⅞]/g, (all, whole, part) => (whole ? `${whole} ${part}` : `(${all})`)],
  [/[º˚]/g, "°"],
  [/.+/g, (text) => text.normalize("NFKC")],
  [/[٠-٩۰-۹]/g, (digit) => digit.charCodeAt(0) % 16],
  [/٫/g, "."],
  [/\\begin\{(?:[pb]?matrix|array\}\{[lcr]+)\}(.*?)(?:\\\\ *)?\\end\{\w+\}/g, (_, rows) => `matrix[${rows.replace(/&/g, ",").replace(/\\\\/g, ";")}]`],
  [/\\?\$|[€£¥]|\\[()[\]]|\\(?:left|right|[bB]igg?[lr]?|displaystyle)(?![a-z])/g, ""],
  [/\\[,;:! ]|\\q?quad|~/g, " "],
  [/\^ *(?:\\circ|\{ *\\circ *\})/g, "°"],
  [/\\(?:text[a-z]*|math[a-z]+|operatorname|boldsymbol|boxed) *\{((?:[^{}]|\{[^{}]*\})*)\}/g, " $1"],
  [/\\(hat|bar|tilde) *(?:\{ *(\\?[A-Za-z]+) *\}|([A-Za-z]))/g, (_, mark, name, letter) => (name || letter).replace("\\", " ") + mark],
  [/\\[dtc]?(frac|binom)(?![a-z])/g, "\\$1"],
  [/\\frac *(\w) *(\w)/g, "\\frac{$1}{$2}"],
  [/(^|[^\w.^])(\d+) *\\frac\{(\d+)\}\{(\d+)\}/g, "$1$2 $3/$4"],
  [/\\(?:var(?!nothing))?([A-Za-z]+)/g, (_, name) => own(SIGNS, name) || ` ${name} `],
  [/\\([{}%])/g, "$1"],
  [/\{,\}/g, ","],
  [/\{\} *°/g, "°"],
  [/[Α-ωħ]/g, (letter) => GREEK[letter] || letter],
  [/[−–—]/g, "-"], [/[×·⋅∙•]/g, "*"], [/[÷⁄∕:]/g, "/"], [/\*\*/g, "^"], [/[′’]/g, "'"], [/[≈]/g, "="],
  [/<=|⩽/g, "≤"], [/>=|⩾/g, "≥"], [/<>|!=|=\/=/g, "≠"], [/\+\/-/g, "±"], [/[⟨〈]/g, "("], [/[⟩〉]/g, ")"],
  [/√/g, " sqrt "], [/∛/g, " cbrt "], [/∞/g, " oo "], [/%(pi|e|i)\b/g, " $1"], [/⌊/g, "floor("], [/⌈/g, "ceil("], [/[⌋⌉]/g, ")"],
  [/^ *=| *\. *$/g, ""],
];

const respelled = (typed) => RESPELLINGS.reduce((text, [from, to]) => text.replace(from, to), typed.trim()).trim();

/** `style` picks among the ways to read it: see `readingsOf`. */
function tokensOf(text, key, style) {
  const unknowns = key.items.flatMap(({ name }) => (name ? [name, `${name}_1`, `${name}_2`, `${name}_3`] : []));
  const letters = [...Object.keys(key.letters || {}), ...unknowns];
  const isTaken = (word) => !letters.includes(word) && [...word].every((letter) => letters.includes(letter));
  const names = [...letters, ...unitNames(key), ...Object.keys(CONSTANTS), ...GREEK_NAMES.filter((name) => !isTaken(name))]
    .filter((name) => !(style.apart && name === "ms"));
  const calls = CALLS.filter((name) => !(style.apart && INVERSE.test(name)));
  const longest = (words, rest) => words.reduce((best, word) => (word.length > best.length && rest.startsWith(word) ? word : best), "");
  const numeral = style.apart ? /^(\d+\.?\d*|\.\d+)(e\d+|E[-+]?\d+)?/ : /^(\d+\.?\d*|\.\d+)(e[-+]?\d+)?/i;

  if (!style.apart) text = text.replace(/\+-/g, "±");
  if (!letters.includes("x")) text = text.replace(/(\d) ?[xX] ?(?=\d)/g, "$1*");
  if (key.units) text = text.replace(/\b(mu|[kM]) +(?=Omega|[mgsAFHVWCLT]\b)/g, "$1");
  text = text.replace(/([Dd]elta) +([A-Za-z]+)/g, (all, mark, name) => (letters.includes(mark + name) ? mark + name : all));
  const tokens = [];
  let strangers = 0; // in the word that is being split into letters
  for (let rest = text; rest.trim();) {
    const isSpaced = /^\s/.test(rest);
    rest = rest.trim();
    const take = (kind, spelling, name = spelling) => {
      tokens.push({ kind, text: name, isSpaced });
      rest = rest.slice(spelling.length);
    };
    const word = /^[A-Za-z]*/.exec(rest)[0];
    const previous = tokens[tokens.length - 1] || {};
    if (isSpaced || !["name", "call"].includes(previous.kind)) strangers = word.length < 3 ? -1 : 0;
    const [name, call] = [longest(names, rest), longest(calls, rest[0].toLowerCase() + rest.slice(1)) || longest(calls, word.toLowerCase())];
    if (numeral.test(rest)) {
      take("number", numeral.exec(rest)[0]);
    } else if (/^(or|and)$/i.test(word) && !isTaken(word)) {
      take("sign", word, word.toLowerCase());
    } else if (word === "Pi" && !letters.includes("Pi")) {
      take("name", word, "pi");
    } else if (call.length > name.length && (!isTaken(call) || /^ *\(/.test(rest.slice(call.length)))) {
      const meant = own(SYNONYMS, call) || call.replace(/^arc(?=...)|^ar(?=....)/, "a");
      take(own(CONSTANTS, meant) ? "name" : "call", call, meant);
    } else if (word || name) {
      const stem = name || rest[0];
      const [suffix, braced, bare, digits, primes] = /^(?: *_ *(?:[{(]([\w, +-]+)[})]|(\d+|[A-Za-z]))|(\d+))?('*)/.exec(rest.slice(stem.length));
      const full = `${stem}_${(braced || bare || digits || "").replace(/ /g, "")}`.replace(/_$/, "") + primes;
      // Digits after a letter are its subscript, as in x1 and a constant C1.
      const isPlain = digits && !letters.includes(full) && !/^[CcKk]$/.test(stem);
      if (isPlain && stem !== "pi") throw new Unreadable(`Type ${stem}^${digits} for a power, or ${digits}${stem} for a product.`);
      if (!name && !letters.includes(full) && ((key.units && !/^ *=/.test(rest.slice(1))) || ++strangers > 1)) throw new Unreadable("A word in it is not known here.");
      take("name", isPlain ? stem : stem + suffix, isPlain ? stem : full);
    } else {
      take("sign", [...rest][0]);
    }
  }
  return tokens;
}

const node = (op, args, text = "") => ({ op, args, text });
const joined = (op, args) => (args.length > 1 ? node(op, args) : args[0]);
const CLOSERS = { "(": ")]", "[": ")]", "{": "}" };
const RELATIONS = ["=", "∈", "≠", "<", "≤", ">", "≥"];

/** A list of items. Each is a chain of one or more sides, with the relations between as its text. */
function parse(text, key, style = {}) {
  const tokens = tokensOf(text, key, style);
  let at = 0;
  let bars = 0;
  const next = (ahead = 0) => tokens[at + ahead] || { kind: "end", text: "" };
  const sees = (...signs) => next().kind === "sign" && signs.includes(next().text);
  const takes = (...signs) => sees(...signs) && tokens[at++].text;
  const isWhole = (ahead) => /^\d+$/.test(next(ahead).text);
  const startsFactor = () => ["number", "name", "call"].includes(next().kind) || sees("(", "[", "{") || (sees("|") && !bars);
  const stuck = () => new Unreadable(next().text ? `“${next().text}” cannot stand there.` : "It ends too early.");

  function list() {
    const items = [chain()];
    let joints = "";
    for (let joint; (joint = takes(",", ";", "∪", "or", "and"));) {
      joints += takes("or", "and") || joint;
      items.push(chain());
    }
    return node("list", items, joints);
  }

  function chain() {
    const sides = [sum()];
    let relations = "";
    for (; sees(...RELATIONS); sides.push(sum())) relations += tokens[at++].text;
    return relations ? node("chain", sides, relations) : sides[0];
  }

  function sum() {
    const terms = [signed(term)];
    while (sees("+", "-", "±", "∓")) terms.push(signed(term));
    return joined("sum", terms);
  }

  function signed(operand) {
    const sign = takes("+", "-", "±", "∓");
    return !sign ? operand() : sign === "+" ? signed(operand) : node("sign", [signed(operand)], sign);
  }

  function term() {
    let left = power();
    for (;;) {
      if (takes("/")) left = node("over", [left, signed(style.tight ? () => run(() => false) : power)]);
      else if (takes("*")) left = node("product", [left, signed(power)]);
      else if (startsFactor()) left = node("product", [left, beside()]);
      else return left;
    }
  }

  /** A factor with no sign before it. `2 3` is no product. */
  function beside() {
    if (next().kind === "number" && next(-1).kind === "number") throw stuck();
    return power();
  }

  /** Factors side by side, as in the 2x of sin 2x. */
  function run(stops) {
    const factors = [power()];
    while (startsFactor() && next().kind !== "call" && !stops()) factors.push(beside());
    return joined("product", factors);
  }

  function power() {
    let base = atom();
    while (takes("!")) {
      if (sees("!")) throw stuck();
      base = node("call", [base], "factorial");
    }
    if (takes("^")) base = node("power", [base, exponent()]);
    return ["°", "%"].includes(next().text) ? node("product", [base, atom()]) : base;
  }

  const exponent = () => signed(style.tight && !sees("(", "{") ? () => run(() => next().isSpaced) : power);

  function atom() {
    if (isWhole(0) && isWhole(1) && next(2).text === "/" && isWhole(3) && Number(next(1).text) < Number(next(3).text)) {
      const [whole, above, , below] = tokens.slice(at, at += 4).map((token) => node("number", [], token.text));
      return node("mixed", [whole, node("over", [above, below])]);
    }
    if (sees("(", "[", "{")) return bracket();
    if (takes("∅")) return node("tuple", [], "{}");
    if (takes("|")) {
      bars++;
      const inner = sum();
      bars--;
      if (!takes("|")) throw stuck();
      return node("call", [inner], "abs");
    }
    if (!startsFactor()) throw stuck();
    const { kind, text: name } = tokens[at++];
    if (kind === "call" || (name === "Gamma" && sees("(") && !own(key.letters || {}, name))) return call(name);
    if ((key.functions || []).includes(name) && sees("(", "{")) return node("apply", itemsOf(bracket()), name);
    return node(kind, [], name);
  }

  function bracket() {
    const [opening, outerBars] = [tokens[at++].text, bars];
    if (opening === "{" && takes("}")) return node("tuple", [], "{}");
    bars = 0;
    const { args, text: joints } = list();
    bars = outerBars;
    const closing = takes(...CLOSERS[opening]);
    if (!closing || (args.length === 1 && !"() [] {}".includes(opening + closing))) throw new Unreadable("A bracket is not closed.");
    if (args.length === 1) return node("group", args);
    const rows = [[args[0]]];
    [...joints].forEach((joint, index) => (joint === ";" ? rows.push([args[index + 1]]) : rows[rows.length - 1].push(args[index + 1])));
    const isNested = opening !== "{" && args.every((item) => item.op === "tuple") && !key.items.some((item) => item.shape === "()" && key.items.length > 1);
    const grid = isNested ? args.map((row) => row.args) : /^[,;]+$/.test(joints) && rows.length > 1 && rows.length < args.length && rows;
    if (!grid) return node("tuple", args, opening + closing);
    if (grid.some((row) => row.length !== grid[0].length)) throw new Unreadable("Its rows differ in length.");
    return node("matrix", grid.flat(), `${grid.length}x${grid[0].length}`);
  }

  const itemsOf = (inner) => (bare(inner).op === "tuple" ? bare(inner).args : [inner.op === "group" ? inner.args[0] : inner]);

  function call(name) {
    if (name === "matrix") return atom();
    if (name === "frac") return node("over", [atom(), atom()]);
    if (name === "binom" && sees("{")) return node("call", [atom(), atom()], name);
    if (name === "sqrt" && sees("[")) return node("call", [atom(), atom()].reverse(), "root");
    const base = name === "log" && (takes("_") || (isWhole(0) && !next().isSpaced && next(1).text === "(")) && atom();
    let raised = takes("^") && signed(atom);
    if (raised && texOf(raised) === "-1" && own(FUNCTIONS, "a" + name)) [name, raised] = ["a" + name, false];
    let args;
    if (sees("(", "[", "{")) args = itemsOf(bracket());
    else if (/rt$/.test(name) && !style.tight) args = [signed(atom)];
    else args = [signed(() => run(() => sees("(", "[", "|") || (style.apart && next().isSpaced)))];
    if (style.tight && args.length === 1 && next(-1).kind !== "sign" && takes("/")) args = [node("over", [args[0], power()])];
    if (base) args.push(base);
    if (name === "log" && args.length === 1) name = style.decimalLog ? "lg" : "ln";
    const count = typeof FUNCTIONS[name] === "function" ? FUNCTIONS[name].length : name === "log" ? 2 : 1;
    if (count && args.length !== count) throw new Unreadable(`${name} takes ${count === 1 ? "one value" : "two values"}.`);
    const called = node("call", args, name);
    return raised ? node("power", [called, raised]) : called;
  }

  const whole = list();
  if (at < tokens.length) throw stuck();
  return whole;
}

const bare = (tree) => (tree.op === "group" ? bare(tree.args[0]) : tree);
const partsOf = (tree) => [tree, ...tree.args.flatMap(partsOf)];
const TEX_SIGNS = {
  "±": "\\pm ", "∓": "\\mp ", "≤": "\\le ", "≥": "\\ge ", "≠": "\\ne ", "∈": "\\in ", "∪": "\\cup ", "<": "\\lt ", ">": "\\gt ",
  "°": "{}^\\circ ", "%": "\\%", oo: "\\infty ", "{": "\\{", "}": "\\}", ",": ",\\ ", ";": ";\\ ", or: "\\text{ or }", and: "\\text{ and }",
};

/** As it was understood, with every bracket that shows how. */
function texOf(tree, key = {}) {
  const { op, args, text } = tree;
  const sign = (one) => own(TEX_SIGNS, one) || one;
  const tex = (part) => texOf(part, key);
  const [first, second] = args.map((part) => tex(bare(part)));
  const enclosed = (inner, pair = "()") => `\\left${sign(pair[0])}${inner}\\right${sign(pair[1])}`;
  const operand = (part, loose) => (loose.includes(bare(part).op) ? enclosed(tex(bare(part))) : tex(bare(part)));
  const between = (joints) => args.map((part, index) => (index ? sign(joints[index - 1]) : "") + tex(part)).join(" ");
  const commas = () => between(Array(args.length).fill(key.comma ? ";" : ","));
  switch (op) {
    case "number": return text.replace(".", key.comma ? "{,}" : ".").replace(/e\+?(.*)/i, " \\times 10^{$1}");
    case "name": return own(TEX_SIGNS, text) || nameTex(text, key);
    case "mixed": return first + second;
    case "group": return operand(tree, ["sum", "sign"]);
    case "sign": return sign(text) + operand(args[0], ["sum", "sign"]);
    case "sum": return args.map((part, index) => (index && part.op !== "sign" ? "+ " : "") + tex(part)).join(" ");
    case "product": return args.map((part, index) => (index || part.op !== "sign" ? operand(part, ["sum", "sign"]) : tex(part)))
      .reduce((left, right) => `${left} ${/^(\d|\.|\\frac)/.test(right) ? "\\cdot " : ""}${right}`);
    case "over": return `\\frac{${first} }{${second} }`;
    case "power": return `{${/\de/i.test(args[0].text) ? enclosed(first) : operand(args[0], ["sum", "sign", "product", "over", "power", "mixed"])} }^{${second} }`;
    case "list": return between(text.match(/or|and|./g));
    case "chain": return between(text);
    case "tuple": return enclosed(commas(), text);
    case "matrix": return `\\begin{pmatrix}${between(args.map((_, index) => ((index + 1) % text.split("x")[1] ? "&" : "\\\\")))}\\end{pmatrix}`;
    case "apply": return nameTex(text, key) + enclosed(commas());
  }
  return {
    sqrt: `\\sqrt{${first} }`, cbrt: `\\sqrt[3]{${first} }`, root: `\\sqrt[${second}]{${first} }`, abs: enclosed(first, "||"),
    binom: `\\binom{${first} }{${second} }`, log: `\\log_{${second} }${enclosed(first)}`, lg: `\\log_{10}${enclosed(first)}`,
    Gamma: `\\Gamma${enclosed(first)}`,
    factorial: `${operand(args[0], ["sum", "sign", "product", "over", "power"])}!`,
  }[text] || `\\operatorname{${text.replace(INVERSE, "arc")} }${enclosed(commas())}`;
}

function nameTex(name, key) {
  const greek = (letters) => letters.replace(RegExp(GREEK_NAMES.join("|"), "g"), "\\$& ");
  if (unitNames(key).includes(name)) return `\\,\\mathrm{${greek(name)} }`;
  const [, stem, mark, script, primes] = /^(.+?)(hat|bar|tilde)?(?:_(.*?))?('*)$/.exec(name.replace(/^hbar/, "ħ"));
  const letter = stem === "ħ" ? "\\hbar " : greek(stem);
  return (mark ? `\\${mark}{${letter} }` : letter) + (script ? `_{${greek(script)} }` : "") + primes;
}
