"""Does what the manual shows, in order and in one folder, with training cut to a single step."""

import re
import shlex
import shutil
from contextlib import ExitStack, redirect_stdout
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from data_prep.demo import write_demo, write_ilsvrc
from skimtrack.frames import read_frames

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("[ct]*/README.md")]
# Training makes the runs that later pages use.
PAGES.sort(key=lambda page: (page.stem != "training", page))
ONE_STEP = "--trainer.max_steps=1 --data.batch_size=4 --data.val_samples=4 --data.workers=0"


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [block for page in PAGES for block in pattern.findall(page.read_text("utf-8"))]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    videos = write_demo(tmp_path / "my-videos", videos=3, frames=8, size=(240, 160))
    shutil.copytree(videos, "other-videos")
    shutil.copy(min(videos.glob("*.mp4")), "clip.mp4")
    write_ilsvrc(tmp_path / "ILSVRC", videos=2, frames=4, stills=2, size=(240, 160))


def run(line):
    line, _, saved = line.partition(" > ")
    line = re.sub(r" --minutes \d+", "", line.removeprefix("python -m "))
    if line.startswith("train "):
        line += f" {ONE_STEP}" + " --mining.pairs=4" * line.startswith("train all")
    package, *arguments = shlex.split(line, comments=True)
    with ExitStack() as stack:
        if saved:
            stack.enter_context(redirect_stdout(stack.enter_context(Path(saved).open("w"))))
        try:
            return import_module(f"{package}.cli").main(arguments)
        except SystemExit as end:
            return end.code


@pytest.mark.usefixtures("folder")
def test_the_commands_succeed():
    lines = list(dict.fromkeys(line for block in blocks("sh") for line in block.splitlines()))
    assert len(lines) > 10
    for line in lines:
        assert run(line) == 0, line


@pytest.mark.usefixtures("folder")
def test_the_python_examples_run():
    frame, next_frame, *_ = (one.image for one in read_frames(Path("clip.mp4")))
    examples = [code for code in blocks("python") if "got10k" not in code or find_spec("got10k")]
    assert len(examples) > 3
    for code in examples:
        exec(code, {"frame": frame, "next_frame": next_frame})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize(
    "command",
    [
        "skimtrack",
        "skimtrack track",
        "skimtrack frame",
        "data_prep",
        "train",
        "export",
        "evaluation",
    ],
)
def test_help_has_an_example(command, capsys):
    assert run(f"{command} --help") == 0
    assert "Example" in capsys.readouterr().out
