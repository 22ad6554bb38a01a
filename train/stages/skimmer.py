from typing import Any

import numpy as np
from torch.utils.data import DataLoader

from skimtrack.boxes import as_box, centre_of
from skimtrack.windows import best_spots
from train.pictures import SHOWN, tile
from train.sampling.frames import FrameSamples, SkimmedFrame
from train.sampling.stream import Stream
from train.stages.base import Stage, to_numpy
from train.stages.data import StageData


class SkimmerStage(Stage):
    role = "skimmer"

    def judge(self, batch: Any) -> dict[str, np.ndarray]:
        """`recall_top3`: one of the three best spots lies within a target's size of the target."""
        frame: Any = SkimmedFrame(*batch)
        box = as_box(to_numpy(frame.box))
        spots, _ = best_spots(to_numpy(frame.windows), self._scores(frame), box, 3)
        misses = np.abs(spots[:, :2] + spots[:, 2:] / 2 - centre_of(box)).max(1)
        return {"recall_top3": np.array([misses.min() <= (box[2] + box[3]) / 2])}

    def illustrate(self, batch: Any) -> list[list[np.ndarray]]:
        frame: Any = SkimmedFrame(*batch)
        scores, crops = self._scores(frame), frame.crops.cpu().numpy()
        template = tile(frame.template.cpu().numpy(), to_numpy(frame.template_box))
        best = np.argsort(-scores.max((1, 2)))[:SHOWN]
        return [[template], *([tile(crops[i], heat=scores[i])] for i in best)]

    def _scores(self, frame: Any) -> np.ndarray:
        code = self.network.embed(frame.template[None], frame.template_box[None])
        return to_numpy(self.network(code.repeat_interleave(len(frame.crops), 0), frame.crops))


class SkimmerData(StageData):
    def held_out_loader(self, purpose: str) -> DataLoader:
        frames = FrameSamples(self.held_out, self.network, self.sampling.max_gap)
        # Frames differ in their number of windows, so each is a batch of its own.
        return self.loader(
            Stream(frames, 0, purpose), sampler=range(self.val_samples), batch_size=None
        )
