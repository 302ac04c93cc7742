// The value of a tree at a point, as a complex number: [real part, imaginary part].

const CONSTANTS = { pi: [Math.PI, 0], e: [Math.E, 0], i: [0, 1], j: [0, 1], oo: [Infinity, 0], "°": [Math.PI / 180, 0], "%": [0.01, 0] };
// In the base units, whose values the key holds.
const UNITS = {
  g: "kg/1000", N: "kg m/s^2", J: "N m", W: "J/s", Pa: "N/m^2", Hz: "1/s", C: "A s", V: "W/A", Omega: "V/A", ohm: "Omega",
  F: "C/V", S: "A/V", Wb: "V s", T: "Wb/m^2", H: "Wb/A", L: "m^3/1000", l: "L", eV: "1.602176634e-19 J", bar: "1e5 Pa",
};
const WHOLE_UNITS = { sec: "s", min: "60 s", h: "60 min", hr: "h", d: "24 h", t: "1000 kg", atm: "101325 Pa", rad: "1", ohms: "Omega" };
const PREFIXES = { T: 12, G: 9, M: 6, k: 3, h: 2, d: -1, c: -2, m: -3, mu: -6, u: -6, n: -9, p: -12, f: -15 };
const UNIT_FORMULAS = { ...UNITS, ...WHOLE_UNITS };
for (const unit of ["m", "s", "A", "K", "mol", ...Object.keys(UNITS)]) {
  for (const [prefix, power] of Object.entries(PREFIXES)) UNIT_FORMULAS[prefix + unit] = `1e${power} ${unit}`;
}
const UNIT_NAMES = Object.keys(UNIT_FORMULAS);
const unitNames = (key) => (key.units ? UNIT_NAMES.concat(Object.keys(key.units)) : []);

const ROUNDING = 1e-14; // what is left of a sum that should be zero, as a share of its terms
const size = (z) => Math.hypot(z[0], z[1]);
const scaled = (z, factor) => [z[0] * factor, z[1] && z[1] * factor];
const snapped = (z, scale) => z.map((part) => (Math.abs(part) < ROUNDING * scale ? 0 : part));
const minus = (a, b) => [a[0] - b[0], a[1] - b[1]];
const times = (a, b) => (a[1] || b[1] ? snapped([a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]], size(a) * size(b)) : [a[0] * b[0], 0]);
const over = (a, b) => (b[1] ? scaled(times(a, [b[0], -b[1]]), size(b) ** -2) : b[0] ? [a[0] / b[0], a[1] / b[0]] : [NaN, 0]);
const turned = ([angle]) => snapped([Math.cos(angle), Math.sin(angle)], Math.min(Math.abs(angle), 1e4));
const exp = (z) => scaled(turned([z[1]]), Math.exp(z[0]));
const ln = (z) => [Math.log(size(z)), Math.atan2(z[1] + 0, z[0])];
const gcd = (a, b) => (b ? gcd(b, a % b) : Math.abs(a));

function raised(base, power) {
  if (!base[1] && !power[1]) {
    const odd = [1, 3, 5, 7, 9].find((root) => Number.isInteger(power[0] * root));
    if (base[0] >= 0 || odd) return [Math.abs(base[0]) ** power[0] * (base[0] < 0 && (power[0] * odd) % 2 ? -1 : 1), 0];
  }
  return exp(times(power, ln(base)));
}

/** Stirling's series, once the recurrence has reached where that is exact to the last digits. */
function factorial(x) {
  if (!(Math.abs(x) < 171) || (x < 0 && Number.isInteger(x))) return NaN;
  if (Number.isInteger(x)) return x ? x * factorial(x - 1) : 1;
  if (x < 30) return factorial(x + 1) / (x + 1);
  return Math.sqrt(2 * Math.PI * x) * (x / Math.E) ** x * Math.exp((1 / 12 - (1 / 360 - 1 / (1260 * x * x)) / (x * x)) / x);
}

const ofReal = (f) => (z) => [z[1] ? NaN : f(z[0]), 0];
// Each is a function of values, or a formula in x.
const FUNCTIONS = {
  exp,
  ln,
  sin: (z) => [turned(z)[1] * Math.cosh(z[1]), turned(z)[0] * Math.sinh(z[1])],
  cos: (z) => [turned(z)[0] * Math.cosh(z[1]), -turned(z)[1] * Math.sinh(z[1])],
  log: (z, base) => over(ln(z), ln(base)),
  root: (z, degree) => raised(z, over([1, 0], degree)),
  binom: ([n], [k]) => [Number.isInteger(k) && k >= 0 && k < 1e4 ? [...Array(k).keys()].reduce((all, at) => all * (n - at) / (at + 1), 1) : factorial(n) / factorial(k) / factorial(n - k), 0],
  max: (...all) => [Math.max(...all.map((z) => z[0])), 0],
  min: (...all) => [Math.min(...all.map((z) => z[0])), 0],
  abs: (z) => [size(z), 0],
  re: (z) => [z[0], 0],
  im: (z) => [z[1], 0],
  arg: (z) => [ln(z)[1], 0],
  conj: (z) => [z[0], -z[1]],
  factorial: ofReal(factorial),
  ...Object.fromEntries("asin acos atan asinh acosh atanh floor ceil sign".split(" ").map((name) => [name, ofReal(Math[name])])),
  sqrt: "x^0.5", cbrt: "x^(1/3)", lg: "log(x, 10)", tan: "sin x/cos x", cot: "cos x/sin x", sec: "1/cos x", csc: "1/sin x",
  sinh: "-i sin(i x)", cosh: "cos(i x)", tanh: "sinh x/cosh x", coth: "1/tanh x", sech: "1/cosh x", csch: "1/sinh x",
  Gamma: "(x - 1)!", acot: "atan(1/x)", asec: "acos(1/x)", acsc: "asin(1/x)",
};
const CALLS = [...Object.keys(FUNCTIONS), ...Object.keys(SYNONYMS), "frac", "matrix"]
  .flatMap((name) => [name, ...INVERSE.test(name) ? ["arc", "ar"].map((start) => name.replace(INVERSE, start)) : []]);
const BRANCHED = ["ln", "log", "lg", "sqrt", "root"];

const definitions = new Map();
function definition(formula, key) {
  if (!definitions.has(formula)) definitions.set(formula, parse(formula, { items: [], ...key }).args[0]);
  return definitions.get(formula);
}

/**
 * `point` has `values` by name, its place `at` among the points, and the `sign` that ± takes. It gets `isUnreal` if a root or a
 * logarithm leaves the real numbers there, and `isBlurred` if a sum loses most of its digits.
 */
function valueOf(tree, point) {
  const { op, text } = tree;
  const args = tree.args.map((part) => valueOf(part, point));
  const watched = (result) => {
    if (result[1] && args.every((z) => !z[1])) point.isUnreal = true;
    return result;
  };
  switch (op) {
    case "number": return [Number(text), 0];
    case "name": return named(text, point);
    case "group": return args[0];
    case "sign": return scaled(args[0], { "-": -1, "±": point.sign, "∓": -point.sign }[text]);
    case "product": return args.reduce(times);
    case "over": return over(...args);
    case "power": return watched(raised(...args));
    case "apply": return [Math.atan(args.reduce((all, z, index) => all + z[0] / (index + 2), named(text, point)[0])) + 2, 0];
    case "sum": case "mixed": {
      const total = args.reduce((a, b) => [a[0] + b[0], a[1] + b[1]]);
      const largest = Math.max(...args.map(size));
      if (size(total) < 1e-5 * largest) point.isBlurred = true;
      return snapped(total, largest);
    }
    case "call": {
      const meaning = FUNCTIONS[text];
      const result = meaning.call ? meaning(...args) : valueOf(definition(meaning), { values: { x: args[0] } });
      return BRANCHED.includes(text) ? watched(result) : result;
    }
  }
  throw new Unreadable("A list or a relation cannot be part of a formula.");
}

function named(name, point) {
  const unit = point.units && own(UNIT_FORMULAS, name);
  // A letter that the answer lacks may be a constant of integration, or may cancel.
  const code = () => [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 997, point.at || 0);
  const arbitrary = () => [(0.3 + 2 * Math.sin(code()) ** 2) * (point.at % 3 === 1 ? -1 : 1), 0];
  return own(point.values, name) || (unit && valueOf(definition(unit, point), point)) || own(CONSTANTS, name) || arbitrary();
}
