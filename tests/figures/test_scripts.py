import io
import shutil
import subprocess
import sys
import textwrap

import pytest
from PIL import Image
from support import snapshot, write

from proofdeck.cache import Cache
from proofdeck.diagnostics import Span
from proofdeck.figures import drawing
from proofdeck.model import MediaRequest
from proofdeck.world import World

CARD = Span("content/a.md", 7, 3)
PYPLOT = "import matplotlib.pyplot as plt\n"
LINE = PYPLOT + "plt.plot([1, 3, 2])\n"


@pytest.fixture
def world(tmp_path):
    return World(tmp_path.resolve() / "project", Cache(tmp_path / "cache"), allow_scripts=True)


def draw(world, **scripts):
    write(world.root, {f"media/{name}.py": text for name, text in scripts.items() if text})
    requests = [MediaRequest("script", f"media/{name}.py", CARD) for name in scripts]
    figures, diagnostics = drawing.draw_figures(requests, world)
    return list(figures.values()), diagnostics


def figure_of(world, script=""):
    (figure,), diagnostics = draw(world, a=script)
    assert diagnostics == []
    return figure


def picture_of(figure):
    return Image.open(io.BytesIO(figure.content))


def test_a_script_needs_the_flag_even_when_its_figure_is_cached(world):
    figure_of(world, LINE)
    figures, (error,) = draw(world._replace(allow_scripts=False), a="")
    assert (figures, error.span) == ([], CARD)
    assert "--allow-scripts" in error.message


def test_the_usual_ways_to_end_a_script_all_give_the_same_picture(world, capfd):
    scripts = {
        "bare": LINE,
        "shown": LINE + "print('hello'); import os; os.write(1, b'there'); plt.show()",
        "saved": LINE + "plt.savefig('a.png', dpi=9, transparent=True); plt.close()",
        "cleared": LINE + "plt.savefig('a.png'); plt.clf()",
        "exits": LINE + "import sys; sys.exit(0)",
        "guarded": PYPLOT + "if __name__ == '__main__':\n    plt.plot([1, 3, 2])",
        "windowed": "import matplotlib; matplotlib.use('TkAgg')\n" + LINE,
        "stray": PYPLOT + "plt.figure(); plt.subplots()[1].plot([1, 3, 2])",
        "unmanaged": "from matplotlib.figure import Figure\nf = Figure(); f.subplots().plot([1, 3, 2])",
    }
    figures, diagnostics = draw(world, **scripts)
    assert diagnostics == []
    assert len(figures) == len(scripts) and len({figure.content for figure in figures}) == 1
    assert len(snapshot(world.root)) == len(scripts)
    assert capfd.readouterr() == ("", "")


def test_several_figures_are_stacked_on_opaque_white(world):
    twice = LINE + "plt.figure(facecolor='none'); plt.plot([2, 1])"
    one, two = map(picture_of, draw(world, one=LINE, two=twice)[0])
    assert (one.width, two.size) == (1350, (1350, 2 * one.height))
    assert two.mode == "RGB" and two.getpixel((0, two.height - 1)) == (255, 255, 255)


def test_bytes_depend_on_neither_chance_nor_settings_nor_other_scripts(
    world, tmp_path, monkeypatch
):
    script = PYPLOT + (
        "import random, numpy as np\n"
        "plt.plot([random.random(), np.random.rand(), np.random.default_rng().random()])"
    )
    alone = figure_of(world, script)
    other = World(tmp_path.resolve() / "other", Cache(tmp_path / "other cache"), True)
    write(other.root, dict.fromkeys(["matplotlibrc", "media/matplotlibrc"], "axes.facecolor: red"))
    monkeypatch.chdir(other.root)
    monkeypatch.setenv("MATPLOTLIBRC", str(other.root))
    messy = LINE + "plt.rcParams['font.size'] = 30"
    figures, _ = draw(other, first=messy, second=messy, a=script)
    assert figures[-1].drawn and figures[-1].content == alone.content


def test_a_figure_is_redrawn_only_when_what_it_read_changes(world):
    write(world.root, {"media/shared.py": "K = 1", "data/y.csv": "1\n2"})
    script = PYPLOT + "import numpy, shared\nplt.plot(numpy.loadtxt('../data/y.csv') * shared.K)"
    first = figure_of(world, script)
    assert sorted(first.inputs) == ["data/y.csv", "media/a.py", "media/shared.py"]
    assert not list(world.root.rglob("__pycache__"))

    write(world.root, {"media/unrelated.py": "", "data/y.csv": "1\n2"})
    assert figure_of(world) == first._replace(drawn=False)
    for change in ({"data/y.csv": "2\n1"}, {"media/shared.py": "K = 5"}):
        write(world.root, change)
        assert figure_of(world).content != first.content
    write(world.root, {"media/shared.py": "K = 1", "data/y.csv": "1\n2"})
    assert not figure_of(world).drawn


def test_a_new_file_in_a_searched_folder_redraws(world):
    write(world.root, {"media/runs/1.txt": ""})
    first = figure_of(world, PYPLOT + "import glob\nplt.plot([0, len(glob.glob('runs/*.txt'))])")
    write(world.root, {"media/runs/2.txt": ""})
    assert figure_of(world).content != first.content


def test_a_moved_project_finds_its_figures_without_heavy_imports(world, tmp_path):
    program = """
import sys
import textwrap
from pathlib import Path
from proofdeck.cache import Cache
from proofdeck.figures.drawing import draw_figures
from proofdeck.model import MediaRequest
from proofdeck.world import World
world = World(Path(sys.argv[1]), Cache(Path(sys.argv[2])), True)
(figure,) = draw_figures([MediaRequest("script", "media/a.py", None)], world)[0].values()
print(figure.drawn, sorted({"matplotlib", "numpy", "multiprocessing"} & set(sys.modules)))
"""
    write(world.root, {"media/a.py": LINE})
    moved = shutil.copytree(world.root, tmp_path / "moved")
    for root in (world.root, moved):
        command = [sys.executable, "-c", program, root, tmp_path / "cache"]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert output == "False []\n"


def test_errors_point_into_the_script(world):
    write(world.root, {"media/helper.py": "def f():\n    return 1 / 0"})
    figures, diagnostics = draw(
        world,
        a=PYPLOT + "\nplt.plot([1], [1, 2])",
        b="x = 1\nx = = 2",
        c="import sys\nsys.exit('no data')",
        d="import helper\nhelper.f()",
        e="x = 1",
        f="import os; os._exit(3)",
        g="\nopen('absent.csv')",
        h=LINE + r"plt.xlabel(r'$\alpah$')" + "\nplt.show()",
        good=PYPLOT + "plt.imshow([[1, 2]]); plt.colorbar(); plt.tight_layout()",
    )
    assert len(figures) == 1
    assert [(d.span.path, d.span.line, d.code) for d in diagnostics] == [
        ("content/a.md", 7, "figure-crash"),
        ("media/a.py", 3, "script"),
        ("media/b.py", 2, "script"),
        ("media/c.py", 2, "script"),
        ("media/e.py", 1, "no-figure"),
        ("media/g.py", 2, "script"),
        ("media/h.py", 3, "script"),
        ("media/helper.py", 2, "script"),
    ]
    assert diagnostics[-1].message == "ZeroDivisionError: division by zero"


@pytest.mark.skipif(sys.platform == "win32", reason="needs alarms and process groups")
def test_a_script_out_of_time_is_stopped_with_its_children(world, monkeypatch):
    import fcntl

    monkeypatch.setattr(drawing, "SECONDS", 0.5)
    script = """import fcntl, subprocess
lock = open("lock", "w"); fcntl.flock(lock, fcntl.LOCK_EX)
subprocess.Popen(["sleep", "600"], stdout=lock)
__import__("time").sleep(600)
"""
    _, (error,) = draw(world, a=script)
    assert (error.code, error.span.line) == ("figure-timeout", 4)
    with (world.root / "media/lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # waits for as long as the child lives


def test_labels_written_as_blanks_are_masked_where_they_are_drawn(world):
    script = PYPLOT + textwrap.dedent(r"""
        for figure in plt.figure(), plt.figure(layout="none"):
            axes = figure.subplots()
            axes.plot([0, 1], label="{{c1::$\\frac{1}{2}$}}"); axes.legend(labelcolor="#ff0000", loc="upper left")
            axes.annotate("{{c2::peak}}", (0, 0), (0.7, 0.2), color="#ff0000", arrowprops={})
            axes.set_ylabel("{{c3::Height}}", color="#ff0000")
        """)
    figure = figure_of(world, script)
    picture = picture_of(figure)
    assert sorted(mask.number for mask in figure.masks) == [1, 1, 2, 2, 3, 3]
    assert sum(mask.width * mask.height for mask in figure.masks) < 1000  # a tenth of it
    for _, left, top, width, height, *_ in figure.masks:
        x, y = picture.width / 100, picture.height / 100
        box = tuple(map(round, (left * x, top * y, (left + width) * x, (top + height) * y)))
        assert (255, 0, 0) in {colour for _, colour in picture.crop(box).getcolors(2**16)}
        picture.paste("white", box)
    assert (255, 0, 0) not in {colour for _, colour in picture.getcolors(2**16)}


def test_a_blank_that_an_f_string_has_halved_is_an_error(world):
    _, (problem,) = draw(world, a=LINE + "plt.title(f'{{c1::{2}}}')")
    assert (problem.span.line, "f-string" in problem.message) == (3, True)
