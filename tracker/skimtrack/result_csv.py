"""The result CSV: one row per frame and target."""

from collections.abc import Sequence

from skimtrack.frames import Frame
from skimtrack.trackers.base import Result

HEADER = "frame,time,target,x,y,w,h,score,present\n"


def format_rows(frame: Frame, results: Sequence[Result]) -> str:
    """Return a frame's rows as one string, so that a single write keeps them together."""
    rows = []
    for target, result in enumerate(results):
        box = ",".join(f"{value:.2f}" for value in result.box)
        rows.append(
            f"{frame.index},{frame.time:.4f},{target},{box},{result.score:.5f},{result.present:d}\n"
        )
    return "".join(rows)
