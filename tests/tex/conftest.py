from importlib.resources import files

import pytest
import quickjs

# Unlike the product's judge, this is MathJax untouched: it paints errors and unknown commands.
STOCK = """
const library = MathJax._;
const packages = library.input.tex.AllPackages.AllPackages.filter(
  (name) => name !== "textmacros" && name !== "bussproofs");
const input = new library.input.tex_ts.TeX({packages});
input.setMmlFactory(new library.core.MmlTree.MmlFactory.MmlFactory());
const visitor = new library.core.MmlTree.SerializedMmlVisitor.SerializedMmlVisitor();
function mathml(tex) {
  const found = input.findMath(["\\\\[" + tex + "\\\\]"]);
  if (found.length !== 1 || found[0].math !== tex) return null;
  input.reset();
  try {
    const math = {math: tex, display: true, inputData: {}, state: () => 0};
    const text = visitor.visitTree(input.compile(math, null));
    return /<merror|<mtext mathcolor="red">\\\\/.test(text) ? null : text;
  } catch {
    return null;
  }
}
"""


@pytest.fixture(scope="session")
def mathml():
    """What stock MathJax makes of a formula in a page, or None if it shows an error."""
    context = quickjs.Context()
    context.eval("var global = globalThis;")
    for name in ("startup.js", "core.js", "input/tex-full.js"):
        context.eval((files("mathjax") / "static/mathjax/es5" / name).read_text(encoding="utf-8"))
    context.eval(STOCK)
    return context.get("mathml")
