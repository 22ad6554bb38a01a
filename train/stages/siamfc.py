from typing import Any

import numpy as np
from torch.nn.functional import pad

from models.base import Pairs
from models.layers import box_centres, cell_centres
from train.pictures import SHOWN
from train.stages.base import Stage, illustrate_pairs, to_numpy


class SiamFCStage(Stage):
    role = "siamfc"

    def judge(self, batch: Any) -> dict[str, np.ndarray]:
        """`centre_error` is the peak's distance from the target, in target sizes."""
        pairs = Pairs(*batch)
        logits = self.network.predict(pairs)
        size = pairs.search.shape[1]
        centres = cell_centres(logits.shape[-1], self.network.stride, size, self.device)
        peaks = centres.flatten(0, 1)[logits.flatten(1).argmax(1)]
        error = (peaks - box_centres(pairs.box)).norm(dim=1) / pairs.box[:, 2:].prod(1).sqrt()
        return {"centre_error": to_numpy(error[pairs.present])}

    def illustrate(self, batch: Any) -> list[list[np.ndarray]]:
        pairs = Pairs(*(field[:SHOWN] for field in batch))
        response = self.network.predict(pairs).float().sigmoid()
        # The map covers only the middle of the crop.
        margin = (round(pairs.search.shape[1] / self.network.stride) - response.shape[-1]) // 2
        return illustrate_pairs(pairs, heat=to_numpy(pad(response, (margin,) * 4)))
