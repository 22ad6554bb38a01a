from typing import Any

import numpy as np

from models.base import Pairs
from models.losses.overlap import overlaps
from train.stages.base import Stage, to_numpy


class RegressorStage(Stage):
    role = "regressor"

    def judge(self, batch: Any) -> dict[str, np.ndarray]:
        """`iou` is the overlap of the best-scored box with the target."""
        pairs = Pairs(*batch)
        boxes, scores = self.network.predict(pairs)
        best = boxes[range(len(boxes)), scores.argmax(1)]
        return {"iou": to_numpy(overlaps(best, pairs.box)[0][pairs.present])}
