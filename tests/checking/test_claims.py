"""The labelled claims, through the command line."""

import json
import os
from collections import Counter
from pathlib import Path

import pytest
from support import report, write

FILES = sorted((Path(__file__).parents[1] / "claims").glob("*.jsonl"))
if not os.environ.get("PROOFDECK_MEASURE"):
    FILES = [file for file in FILES if file.stem != "held-out"]
ACCEPTED = ("proved", "tested")
FAILS_BUILD = ("refuted", "undecided")


def card(claim):
    lines = [f"let {symbol} : {kind}" for symbol, kind in claim["symbols"].items()]
    lines += [f"given {premise}" for premise in claim["given"]]
    block = "\n".join(["```check", *lines, "```"])
    return f"## {claim['id']}\n<!-- id: {claim['id']} -->\n\n$${claim['claim']}$$\n\n{block}\n"


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_is_sound_and_settles_nearly_all(file, tmp_path):
    claims = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    write(
        tmp_path,
        {"deck.toml": 'id = "claims"\ncheck = true', "cards.md": "\n".join(map(card, claims))},
    )
    found = report(tmp_path)
    verdicts = {claim["card"]: claim["verdict"] for claim in found["claims"]}
    true, false = ({c["id"]: verdicts[c["id"]] for c in claims if c["truth"] == t} for t in (1, 0))

    assert [name for name, verdict in false.items() if verdict not in FAILS_BUILD] == []
    assert [name for name, verdict in true.items() if verdict == "refuted"] == []
    assert [d for d in found["diagnostics"] if d["code"] in ("bad-let", "unsatisfiable")] == []
    counts = Counter(true.values())
    assert sum(counts[verdict] for verdict in ACCEPTED) >= 0.95 * len(true)
    assert counts["proved"] >= 0.8 * len(true)
    assert Counter(false.values())["refuted"] >= 0.95 * len(false)
