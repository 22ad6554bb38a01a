import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from sample_clips import follower, make_clip, score_scripts

from evaluation.outcome import Evaluation
from evaluation.protocols import PROTOCOLS
from evaluation.report import Training, format_summary, write_report
from evaluation.report.failures import worst_failures
from evaluation.report.timelines import timelines

NAMES = ['<img src="x.png"> & $a_b$', "_目标</style><script>alert(1)</script>", "long" * 30]
TRAINING = Training(
    curves={NAMES[0]: {"loss": [(step, 1 / (step + 1)) for step in range(900)], "empty": []}},
    metrics={"verifier": {"false accepts": (0.25, 0.125), NAMES[1]: (None, float("nan"))}},
    notes=[NAMES[0]],
)
# Shows the report at a phone's width, and writes down what the browser made of it.
PROBE = """<!doctype html><meta charset="utf-8"><pre></pre>
<iframe src="report.html" width="360" onload="
  const page = this.contentDocument;
  document.querySelector('pre').textContent = JSON.stringify({
    text: page.body.innerText,
    widths: [...page.images].map(image => image.naturalWidth),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    fetched: this.contentWindow.performance.getEntriesByType('resource').map(entry => entry.name),
  })"></iframe>"""


def make_evaluation(protocol="longterm"):
    clips = [make_clip(NAMES[0], 40, absent=range(10, 20)), make_clip(NAMES[2], 30)]
    cards = {
        label: score_scripts(protocol, {clip: follower(clip, 2, lost) for clip in clips})
        for label, lost in zip(NAMES, ([], range(22, 33), [4]), strict=True)
    }
    return Evaluation(PROTOCOLS[protocol], clips, [], cards, {NAMES[0]: NAMES}, frozenset(), [])


def open_in_browser(folder):
    """Return what the probe saw, and the console's lines."""
    browser = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    if browser is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs chromium on PATH")
    (folder / "probe.html").write_text(PROBE)
    flags = [
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update"),
        *("--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files"),
        *("--enable-logging=stderr", "--dump-dom", f"--user-data-dir={folder / 'profile'}"),
        *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
    ]
    command = [browser, *flags, (folder / "probe.html").as_uri()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120)
    seen = json.loads(html.unescape(re.search("<pre>(.*)</pre>", done.stdout)[1]))
    return seen, [line for line in done.stderr.splitlines() if ":CONSOLE" in line]


def test_a_browser_shows_the_page_without_an_error_or_a_fetch(tmp_path):
    write_report(tmp_path / "report.html", make_evaluation(), TRAINING)
    seen, console = open_in_browser(tmp_path)
    assert (console, seen["fetched"], seen["overflow"]) == ([], [], 0)
    assert len(seen["widths"]) == 4 + 1 + 4  # score charts, a learning curve, failures
    assert all(seen["widths"])
    for text in (*NAMES, "seen in training", "false accepts\t0.250\t0.125"):
        assert text in seen["text"]


def test_the_browser_would_notice_a_fetch(tmp_path):
    path = tmp_path / "report.html"
    write_report(path, None, Training(notes=["MARK"]))
    path.write_bytes(path.read_bytes().replace(b"MARK", b'<img src="beside.png">'))
    assert "beside.png" in "".join(open_in_browser(tmp_path)[1])


@pytest.mark.parametrize("protocol", ["vot", "redetection", "oxuva"])
def test_undefined_figures_and_missing_curves_still_make_a_page(tmp_path, protocol):
    evaluation = make_evaluation(protocol)
    write_report(tmp_path / "report.html", evaluation)
    text = re.sub('src="data:.*?"', "", (tmp_path / "report.html").read_text(encoding="utf-8"))
    assert PROTOCOLS[protocol].title in text
    assert not re.search(r"\bnan\b", text + format_summary(evaluation) + evaluation.to_json(), re.I)


def test_failures_are_each_trackers_longest_misses():
    failures = worst_failures(make_evaluation())
    assert [(NAMES.index(f.label), f.frame, f.length) for f in failures] == [
        *((1, 24, 11), (2, 4, 1), (1, 24, 8), (2, 4, 1))
    ]


def test_a_timeline_places_absence_and_overlap():
    line = timelines(make_evaluation())[1][0]
    assert line.absent == "M50.00,0H100.00V1H50.00z"
    points = np.array(re.findall(r"([\d.]+),(\d+)", line.traces[1].overlap), float)
    assert (points[points[:, 1] == 50, 0] // 5).tolist() == list(range(22, 33))
    assert not ((points[:, 0] > 50) & (points[:, 0] < 100)).any()


def test_control_characters_cannot_reach_the_terminal():
    evaluation = make_evaluation()
    evaluation.cards["\x1b[2J\udce9"] = evaluation.cards.pop(NAMES[0])
    assert "\\x1b[2J\\udce9" in format_summary(evaluation)
