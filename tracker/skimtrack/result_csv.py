"""The result CSV: one row per frame and target."""

from collections.abc import Sequence

from skimtrack.trackers.base import Result

HEADER = "frame,time,target,x,y,w,h,score,present\n"
BOX_DECIMALS = 2
SCORE_DECIMALS = 5


def format_rows(frame: int, time: float, results: Sequence[Result]) -> str:
    """Return a frame's rows as one string, so that a single write keeps them together."""
    rows = []
    for target, result in enumerate(results):
        box = ",".join(f"{value:.{BOX_DECIMALS}f}" for value in result.box)
        score = f"{result.score:.{SCORE_DECIMALS}f}"
        rows.append(f"{frame},{time:.4f},{target},{box},{score},{result.present:d}\n")
    return "".join(rows)
