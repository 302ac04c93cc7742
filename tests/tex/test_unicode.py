import sys
import unicodedata

import pytest

from proofdeck.tex.formula import expand, prepare
from proofdeck.tex.unicode import translate


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("source", "tex"),
    [
        ("ŵ = (XᵀX)⁻¹Xᵀt", r"\hat{w} = (X^{\top}X)^{-1}X^{\top}t"),
        ("x̄ + ẍ + v⃗ + β̂ + 𝐰̂", r"\bar{x} + \ddot{x} + \vec{v} + \hat{\beta} + \hat{\mathbf{w}}"),
        ("∑ᵢ₌₁ⁿ xᵢⱼ² e⁻ᵝˣ", r"\sum_{i=1}^{n} x_{ij}^{2} e^{-\beta x}"),
        ("αx ≠ 2πr ∉ ∅", r"\alpha x \ne 2\pi r \notin \emptyset"),
        ("√2 + √2.5x + √x² + √(a(b)) + ∛{y}", r"\sqrt{2} + \sqrt{2.5}x + \sqrt{x^{2}} + \sqrt{a(b)} + \sqrt[3]{y}"),
        (r"√d_k + √-1 + √|x| + √\left(a\right)", r"\sqrt{d_{k}} + \sqrt{-1} + \sqrt{|x|} + \sqrt{\left(a\right)}"),
        (r"√\frac12", r"\sqrt{\frac{1}{2}}"),
        ("ℝⁿ 𝔼 𝒩 𝐗 𝛉 𝒙 𝑥", r"\mathbb{R}^{n} \mathbb{E} \mathcal{N} \mathbf{X} \boldsymbol{\theta} \boldsymbol{x} x"),
        ("a\u00a0−\u2009f′(x)\u200b", "a - f'(x)"),
        ("½ · 90°", r"\frac{1}{2} \cdot 90^{\circ}"),
        (r"\hat𝐱 \left⟨ x \right⟩", r"\hat{\mathbf{x}} \left\langle x \right\rangle"),
    ],
)  # fmt: skip
def test_translation(source, tex, form):
    assert prepare(unicodedata.normalize(form, source), {})[:3] == (tex, tex, ())


@pytest.mark.parametrize("source", [r"\text{café x² − α}", "й + 中", "x²^3", r"√\sin x", r"\ce{α}"])
def test_what_is_left_as_typed(source):
    assert prepare(source, {})[:3] == (source, source, ())


def test_a_formula_inside_text_is_translated():
    assert expand(r"\text{α is $α$}", {}) == r"\text{α is $\alpha$}"


def test_every_translation_is_valid(mathml):
    characters = (chr(code) for code in range(128, sys.maxunicode) if code < 0x20000)
    translations = {tex for character in characters if (tex := translate(character)) != character}
    assert len(translations) > 500
    assert [tex for tex in translations if not mathml(f"x {tex}")] == []
