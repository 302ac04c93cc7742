// Runs in QuickJS, after MathJax's own files. `judge(tex)` says what Anki would make of a formula.

const library = MathJax._;
const TexParser = library.input.tex.TexParser.default;
const TexError = library.input.tex.TexError.default;

// Anki's packages, less the two that would paint an error instead of raising it. Anki names
// mathtools a second time, which breaks \prescript.
const UNWANTED = ["textmacros", "noerrors", "noundefined"];
const packages = library.input.tex.AllPackages.AllPackages.filter((p) => !UNWANTED.includes(p));
library.input.tex.Configuration.Configuration.create("unknown", {
  fallback: {
    macro(parser, name) {
      unknown.add("\\" + name);
      parser.Push(parser.create("token", "mtext", {}, name));
    },
  },
});
const input = new library.input.tex_ts.TeX({
  packages: [...packages, "mathtools", "unknown"],
  formatError(_, error) {
    throw error;
  },
});
// Proof trees are measured while they are read, and here nothing has a size.
for (const filters of [input.preFilters, input.postFilters]) {
  for (const { item } of [...filters]) {
    const { saveDocument, balanceRules } = library.input.tex.bussproofs.BussproofsUtil;
    if (item === saveDocument || item === balanceRules) filters.remove(item);
  }
}
input.setMmlFactory(new library.core.MmlTree.MmlFactory.MmlFactory());

// Only spacing depends on this count, which MathJax would take anew for each operator in a row.
library.core.MmlTree.MmlNodes.mrow.MmlMrow.prototype.nonSpaceLength = () => 2;

// These change how every later formula is read, in Anki as here.
const LASTING = /^((re)?new(command|environment|tagform)|def|let|DeclareMathOperator|DeclarePairedDelimiters?(X|XPP)?|definecolor|Newextarrow|usetagform|mathtoolsset|label|require)$/;

let unknown; // the commands that Anki would show in red
let trail; // for each parser at work, outermost first: its text and its place in it
let outer; // the outermost's offset when it last read the formula itself, not a macro's body
let formula;

const parse = TexParser.prototype.parse;
TexParser.prototype.parse = function (kind, parameters) {
  const name = parameters[1];
  if (kind === "macro" && LASTING.test(name)) {
    throw new TexError("Lasting", "%1", "\\" + name);
  }
  if (kind !== "character") return parse.call(this, kind, parameters);
  const place = [this.string, this.i - name.length];
  const offset = formula.length - (this.string.length - place[1]);
  if (!trail.length && formula.startsWith(this.string.substr(place[1], 20), offset)) outer = offset;
  trail.push(place);
  const result = parse.call(this, kind, parameters);
  trail.pop();
  return result;
};

// In characters as Python counts them, or null if the error showed only at the formula's end.
function offsetOfError() {
  if (!trail.length) return null;
  let offset = outer;
  for (const [text, start] of trail.slice(1)) {
    offset = Math.max(offset, formula.indexOf(text.slice(start), offset + 1));
  }
  return [...formula.slice(0, offset)].length;
}

// Whether an attribute could run code, fetch something, or cover the page.
function isUnsafe(name, value) {
  if (name === "href") return value.includes(":") && !/^(https?|mailto):/i.test(value);
  if (name === "fontfamily") return !/^[\w ,-]*$/.test(value);
  if (name === "src") return true;
  const rest = value.replace(/\b(rgba?|hsla?|calc|rotate|scale[XY]?)\(/gi, " ");
  return /\w\(/.test(rest) || (name === "style" && /\\|\/\*|position\s*:/i.test(rest));
}

function refuseUnsafe(root) {
  root.walkTree((node) => {
    for (const [name, value] of Object.entries(node.attributes?.getAllAttributes() ?? {})) {
      if (isUnsafe(name, String(value))) throw new TexError("Unsafe", "%1", String(value));
    }
  });
}

function judge(tex) {
  [unknown, trail, outer, formula] = [new Set(), [], 0, tex];
  const verdict = { error: "", message: "", offset: null };
  try {
    input.reset();
    const root = input.compile({ math: tex, display: true, inputData: {}, state: () => 0 }, null);
    refuseUnsafe(root);
  } catch (error) {
    if (!(error instanceof TexError || error instanceof TypeError)) throw error;
    Object.assign(verdict, { error: error.id ?? "Crash", message: error.message });
    verdict.offset = offsetOfError();
  }
  return JSON.stringify({ ...verdict, unknown: [...unknown] });
}

function names(kind) {
  const maps = [...input.parseOptions.handlers.get(kind)._configuration];
  return JSON.stringify(maps.flatMap(({ item }) => [...(item.map?.keys() ?? [])]));
}
