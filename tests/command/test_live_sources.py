"""Streams are served from this process, on loopback."""

import csv
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest
from sample_footage import encode, moving_square, number_of, numbered

from skimtrack import InputError, video_reader
from skimtrack.cli import main
from skimtrack.frames import read_frames
from skimtrack.sources import Camera, Stream, as_source


@pytest.fixture
def serve():
    servers = []

    def start(handler):
        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def broadcast(data, hold_back=0.0, release=None):
    """Make a handler that sends `data` with no length, and its last share only on `release`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            cut = len(data) - int(len(data) * hold_back)
            with suppress(ConnectionError):
                self.wfile.write(data[:cut])
                if release:
                    release.wait(60)
                self.wfile.write(data[cut:])

        def log_message(self, *_):
            pass

    return Handler


def wait_for_the_decoder():
    for thread in threading.enumerate():
        if thread.name.startswith("skimtrack"):
            thread.join(30)


def test_a_slow_reader_gets_the_first_frame_and_then_the_newest(serve, tmp_path):
    url = serve(broadcast(encode(tmp_path / "live.ts", numbered(60)).read_bytes()))
    frames = read_frames(url)
    seen = [next(frames)]
    wait_for_the_decoder()
    seen += frames
    assert [(frame.index, number_of(frame.image)) for frame in seen] == [(0, 0), (59, 59)]
    assert seen[1].time == pytest.approx(59 / 25)


def test_a_file_on_a_web_server_loses_no_frame(serve, tmp_path):
    encode(tmp_path / "a.mp4", numbered(20), options={"movflags": "faststart"})
    frames = read_frames(serve(partial(SimpleHTTPRequestHandler, directory=tmp_path)) + "/a.mp4")
    first = next(frames)
    wait_for_the_decoder()
    assert [number_of(frame.image) for frame in (first, *frames)] == list(range(20))


def test_a_stream_that_is_joined_midway_and_loses_packets_goes_on(serve, tmp_path):
    data = encode(tmp_path / "live.ts", numbered(40)).read_bytes()
    third = len(data) // 3 // 188 * 188
    url = serve(broadcast(data[third:] + data[:third] + data[third + 3 * 188 :] + data))
    assert number_of(list(read_frames(url))[-1].image) == 39


def test_rows_appear_while_the_stream_runs_and_ctrl_c_completes_the_outputs(serve, tmp_path):
    data = encode(tmp_path / "live.ts", moving_square(40) * 8).read_bytes()
    release, video = threading.Event(), tmp_path / "seen.mp4"
    command = [sys.executable, "-m", "skimtrack", "track", serve(broadcast(data, 0.5, release))]
    command += ["--box=20,24,24,24", "--tracker=siamfc", f"--render={video}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        rows = csv.DictReader(process.stdout)
        assert next(rows)["frame"] == "0"
        assert int(next(rows)["frame"]) > 0
        process.send_signal(signal.SIGINT)
        time.sleep(0.2)
        release.set()
        assert process.wait(60) == 0
    assert cv2.VideoCapture(str(video)).read()[0]


def test_a_silent_stream_times_out_without_showing_its_password(serve, monkeypatch, capsys):
    monkeypatch.setattr(video_reader, "STREAM_TIMEOUT", 0.3)
    release = threading.Event()
    url = serve(broadcast(b"x", 1.0, release)).replace("//", "//me:s3cret@") + "/cam?key=s3cret"
    assert main(["track", url, "--box=1,1,9,9", "--tracker=siamfc"]) == 2
    release.set()
    message = capsys.readouterr().err
    assert "/cam: not a readable video" in message
    assert "s3cret" not in message


def test_a_number_is_a_camera_unless_a_folder_has_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "1").mkdir()
    assert as_source("0") == as_source(0) == Camera(0)
    assert as_source("1").is_dir()
    assert as_source("RTSP://127.0.0.1/A") == Stream("rtsp://127.0.0.1/A")


class UnpluggedCamera:
    def __init__(self, index):
        self.images = iter(numbered(9) if index == 0 else [])
        self.isOpened = lambda: index == 0

    def read(self):
        image = next(self.images, None)
        return image is not None, image

    def release(self):
        pass


def test_a_camera_gives_its_newest_frame_and_says_when_it_fails(monkeypatch):
    monkeypatch.setattr(cv2, "VideoCapture", UnpluggedCamera)
    frames = read_frames(0, start=2)
    np.testing.assert_array_equal(next(frames).image, numbered(9)[2])
    wait_for_the_decoder()
    assert next(frames).index == 8
    with pytest.raises(InputError, match="camera 0: stopped delivering at frame 9"):
        next(frames)
    with pytest.raises(InputError, match="camera 3: cannot be opened"):
        next(read_frames(3))
