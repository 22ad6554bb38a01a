import os
import shutil
import subprocess
import sys

import pytest
from sample_footage import moving_square, save_images

from skimtrack.cli import main

# Runs the command, and plays the user once its window is up.
PLAYER = """
import sys, tkinter
from skimtrack.cli import main

def play(window):
    canvas = window.winfo_children()[0]
    window.update()
    window.focus_force()
    window.update()
    for step in sys.argv[2:]:
        if step.startswith("<"):
            window.event_generate(step)
            continue
        x, y, to_x, to_y = step.split(",")
        canvas.event_generate("<ButtonPress-1>", x=x, y=y)
        canvas.event_generate("<B1-Motion>", x=to_x, y=to_y)
        canvas.event_generate("<ButtonRelease-1>", x=to_x, y=to_y)

tkinter.Tk.mainloop = play
sys.exit(main(["track", sys.argv[1], "--tracker=siamfc"]))
"""


@pytest.fixture(scope="module")
def display():
    pytest.importorskip("tkinter")
    if not shutil.which("Xvfb"):
        pytest.skip("install Xvfb to test the window")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1000x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


def play(display, folder, *steps):
    command = [sys.executable, "-c", PLAYER, str(folder), *steps]
    environment = {**os.environ, "DISPLAY": display}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)


def test_boxes_drawn_on_a_shrunken_frame_are_in_the_frames_pixels(display, tmp_path):
    folder = save_images(tmp_path / "frames", moving_square(2, (1700, 400)))  # Shown at half size.
    steps = "10,12,22,24", "5,5,50,50", "<BackSpace>", "70,70,71,70", "90,80,60,40", "<Return>"
    rows = play(display, folder, *steps).stdout.splitlines()
    assert [row.split(",")[2:7] for row in rows[1:3]] == [
        ["0", "20.00", "24.00", "24.00", "24.00"],
        ["1", "120.00", "80.00", "60.00", "80.00"],
    ]
    assert len(rows) == 5


def test_escape_cancels(display, tmp_path):
    done = play(display, save_images(tmp_path / "a", moving_square(2)), "5,5,50,50", "<Escape>")
    assert (done.returncode, done.stdout) == (2, "")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
def test_without_a_display_the_message_points_to_the_frame_command(tmp_path, monkeypatch, capsys):
    monkeypatch.delenv("DISPLAY", raising=False)
    folder = save_images(tmp_path / "frames", moving_square(2))
    assert main(["track", str(folder), "--tracker=staple"]) == 2
    assert "skimtrack frame SOURCE" in capsys.readouterr().err
