import cv2
import pytest
from sample_footage import moving_square

from skimtrack.errors import InputError
from skimtrack.video_writer import VideoWriter


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".mov", ".avi", ".m4v"])
@pytest.mark.parametrize("size", [(128, 96), (127, 95)])
def test_opencv_plays_what_was_written(tmp_path, suffix, size):
    images = moving_square(8, size)
    path = tmp_path / "new folder" / f"take:1{suffix}"
    with VideoWriter(path, 30000 / 1001) as video:
        for image in images:
            video.write(image)
    capture = cv2.VideoCapture(str(path))
    assert capture.get(cv2.CAP_PROP_FPS) == pytest.approx(29.97, abs=0.01)
    for image in images:
        assert cv2.absdiff(capture.read()[1][: size[1], : size[0]], image).mean() < 4
    assert not capture.read()[0]
    assert list(path.parent.iterdir()) == [path]


def test_a_failure_leaves_the_earlier_file_and_nothing_else(tmp_path):
    path = tmp_path / "clip.mp4"
    path.write_text("earlier")
    with pytest.raises(InputError, match="size changes at frame 1"), VideoWriter(path, 25) as video:
        video.write(moving_square(1)[0])
        video.write(moving_square(1, (80, 80))[0])
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_no_frames_make_no_video(tmp_path):
    with pytest.raises(InputError, match="no frames"), VideoWriter(tmp_path / "clip.mp4", 25):
        pass
    assert list(tmp_path.iterdir()) == []
