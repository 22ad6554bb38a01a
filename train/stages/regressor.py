from typing import Any

import numpy as np
from torch import Tensor

from models.base import Pairs
from models.losses.overlap import overlaps
from train.pictures import SHOWN
from train.stages.base import Stage, illustrate_pairs, to_numpy


class RegressorStage(Stage):
    role = "regressor"

    def judge(self, batch: Any) -> dict[str, np.ndarray]:
        """`iou` is the overlap of the best-scored box with the target."""
        pairs = Pairs(*batch)
        return {"iou": to_numpy(overlaps(self._best(pairs), pairs.box)[0][pairs.present])}

    def illustrate(self, batch: Any) -> list[list[np.ndarray]]:
        pairs = Pairs(*(field[:SHOWN] for field in batch))
        return illustrate_pairs(pairs, answer=to_numpy(self._best(pairs)))

    def _best(self, pairs: Pairs) -> Tensor:
        boxes, scores = self.network.predict(pairs)
        return boxes[range(len(boxes)), scores.argmax(1)]
