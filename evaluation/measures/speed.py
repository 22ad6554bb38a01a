"""Time per update."""

import numpy as np

from evaluation.measures.base import Case, Figure, Measure, Tally, Totals
from evaluation.metrics import ratio


class Speed(Measure):
    figures = (Figure("ms", "ms", "mean milliseconds per update, on one thread", 1, True),)

    def tally(self, case: Case) -> Tally:
        seconds = np.concatenate([run.seconds[run.updated] for run in case.runs])
        known = seconds[seconds >= 0]
        return {"seconds": known.sum(), "updates": len(known)}

    def summarise(self, totals: Totals) -> tuple[np.ndarray, ...]:
        return (1000 * ratio(totals["seconds"], totals["updates"]),)
