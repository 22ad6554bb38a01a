import struct
import subprocess
import sys
import zlib

import av
import numpy as np
import pytest
from sample_footage import moving_square, save_images

import skimtrack
from skimtrack.cli import main

CAPPED = """
import resource, sys
import skimtrack.cli, skimtrack.commands, skimtrack.trackers.kcf
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 200 * 2**20,) * 2)
options = ["--box=1,1,9,9", "--tracker=kcf", "--threads=1"]
sys.exit(skimtrack.cli.main(["track", sys.argv[1], *options]))
"""


def blank_png(width, height):
    """One bit a pixel, so that a few kilobytes unpack to hundreds of megabytes."""

    def chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(bytes((1 + width // 8) * height), 1)
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (header, pixels, b"IEND")))


def blank_video(path, width, height):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("png", 25, width=16, height=16, pix_fmt="monob")
        stream.codec_context.width, stream.codec_context.height = width, height
        packet = av.Packet(blank_png(width, height))
        packet.stream, packet.pts, packet.dts = stream, 0, 0
        container.mux(packet)


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory through /proc")
@pytest.mark.parametrize(
    ("kind", "size"), [("png", (9600, 9000)), ("png", (20000, 20000)), ("mov", (12000, 12000))]
)
def test_a_huge_frame_is_refused_under_a_cap_on_memory(tmp_path, kind, size):
    if kind == "png":
        (tmp_path / "1.png").write_bytes(blank_png(*size))
    else:
        blank_video(tmp_path / "1.mov", *size)
    source = tmp_path if kind == "png" else tmp_path / "1.mov"
    done = subprocess.run([sys.executable, "-c", CAPPED, source], capture_output=True, text=True)
    assert done.returncode == 2
    assert f"1.{kind}" in done.stderr
    assert "80 million pixels" in done.stderr


def test_an_array_too_wide_to_warp_is_refused():
    with pytest.raises(skimtrack.InputError, match="33000x8"):
        skimtrack.create("kcf").init(np.zeros((8, 33000, 3), np.uint8), (1, 1, 5, 5))


def test_too_many_boxes_are_refused_before_the_source_is_opened():
    with pytest.raises(skimtrack.InputError, match="from 1 to 1000 boxes, not 1001"):
        skimtrack.track("missing.mp4", [(1, 1, 5, 5)] * 1001)


@pytest.mark.parametrize(("provider", "status"), [("cpu", 0), ("Abacus", 2)])
def test_a_provider_is_used_or_refused_with_those_there_are(tmp_path, capsys, provider, status):
    folder = save_images(tmp_path / "frames", moving_square(2))
    command = ["track", str(folder), "--box=20,24,24,24", "--tracker=siamfc"]
    assert main([*command, f"--provider={provider}"]) == status
    assert ("no provider 'Abacus', only" in capsys.readouterr().err) == bool(status)
