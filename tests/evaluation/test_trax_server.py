import subprocess
import sys

import numpy as np
import pytest
from sample_clips import make_clip, save_videos

import skimtrack

pytest.importorskip("trax")

from trax.client import Client
from trax.image import FileImage
from trax.region import Polygon, Rectangle


def test_a_trax_client_gets_the_trackers_own_answers(tmp_path):
    clip = make_clip(count=5)
    folder = save_videos(tmp_path, [clip]) / clip.name
    images = [{"color": FileImage.create(str(folder / f"{n}.png"))} for n in range(5)]
    starts = {
        (20, 30, 30, 20): Rectangle.create(20, 30, 30, 20),
        (19.5, 29.5, 31, 21): Polygon.create([(20, 30), (50, 30), (50, 50), (20, 50)]),
    }
    command = [sys.executable, "-m", "evaluation.trax_server", "kcf", "--threads", "1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        client = Client((server.stdin.fileno(), server.stdout.fileno()), log=lambda _: None)
        for box, region in starts.items():
            client.initialize(images[0], [(region, {})], {})
            expected = list(skimtrack.track(folder, [box], "kcf"))
            for image, (result,) in zip(images[1:], expected[1:], strict=True):
                ((answer, properties),), _ = client.frame(image, {}, [])
                np.testing.assert_allclose(answer.bounds(), result.box, atol=1e-3)
                assert float(properties["confidence"]) == pytest.approx(result.score, abs=1e-4)
        client.quit()
    assert server.returncode == 0
