"""Sets SPLT's thresholds, and chooses its loop, on validation videos."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.stats import sem, t
from tqdm import tqdm

import skimtrack
from data_prep.clips import Clip
from evaluation.metrics import long_term_f
from export.validation import shortened, with_enough_absences
from skimtrack.boxes import as_box, iou
from skimtrack.bundle import Bundle
from skimtrack.trackers.search import Search
from skimtrack.trackers.splt.settings import SpltSettings

WEIGHTS = ("score_weight", "cosine_weight", "bias")
FITTED = ("threshold", *WEIGHTS)
READ_FRAMES = 6000
SAMPLED_SHARE, TRACKED_SHARE = 0.1, 0.25  # Of the frames that calibration may spend.
RIGHT_OVERLAP, WRONG_OVERLAP = 0.5, 0.2
# A video's frames are so alike that it counts as only this many observations, and the weights
# are expected within about PRIOR_SPREAD of the preset's. So two videos cannot move them far.
OBSERVATIONS_PER_CLIP, PRIOR_SPREAD = 20, 2.0
LOOP_CONFIDENCE = 0.95


def calibrate(
    bundle: Bundle, clips: Sequence[Clip], loops: Sequence[str], frames: int
) -> dict[str, Any]:
    """Return settings for `splt`. The first of `loops` stays unless another is clearly better."""
    prior = skimtrack.create("splt", bundle).settings
    clips = shortened(clips, READ_FRAMES)
    per_clip = max(3, int(SAMPLED_SHARE * frames / len(clips)))
    samples = [
        _candidates(bundle, prior, clip, per_clip)
        for clip in tqdm(with_enough_absences(clips), "Calibrating", leave=False, disable=None)
    ]
    found: dict[str, Any] = fit_thresholds(samples, np.array([getattr(prior, w) for w in WEIGHTS]))
    if len(loops) > 1:
        trials = with_enough_absences(shortened(clips, int(TRACKED_SHARE * frames)))
        scores = {loop: _f_scores(bundle, trials, {**found, "loop": loop}) for loop in loops}
        print(
            "Validation F by loop: " + ", ".join(f"{k} {v.mean():.3f}" for k, v in scores.items())
        )
        found["loop"] = choose_loop(scores)
    return found


def _candidates(bundle: Bundle, settings: SpltSettings, clip: Clip, count: int) -> np.ndarray:
    """Return rows of (score, cosine, is right): the target, and what most resembles it."""
    skims = "skimmer" in bundle.networks
    if not skims:
        settings = replace(settings, windows_per_frame=settings.k)
    search, frames = Search(settings, bundle, Counter(), skims=skims), clip.frames()
    last = as_box(clip.truth[0])
    search.start(next(frames), last)
    known = np.flatnonzero(clip.labelled[1:]) + 1
    sampled = set(known[:: max(1, len(known) // count)].tolist())
    rows = []
    for index, frame in enumerate(frames, 1):
        truth = clip.truth[index]
        if index in sampled:
            spots = [last, *search.skim(frame, settings.k)]
            proposals = [search.around(frame, spot, 1)[0] for spot in spots]
            for one in search.verify(frame, proposals):
                overlap = iou(one.box, truth)
                if not WRONG_OVERLAP <= overlap < RIGHT_OVERLAP:
                    rows.append((one.score, one.cosine, overlap >= RIGHT_OVERLAP))
        last = last if np.isnan(truth[0]) else as_box(truth)
    return np.array(rows, float).reshape(-1, 3)


def fit_thresholds(samples: Sequence[np.ndarray], prior: np.ndarray) -> dict[str, float]:
    """Fit the cosine threshold and the confidence; each clip, and each class, weighs the same."""
    rows = np.concatenate(samples)
    right = rows[:, 2] > 0
    if right.all() or not right.any():
        return {}
    weight = np.concatenate([np.full(len(part), 1 / max(1, len(part))) for part in samples])
    weight /= 2 * np.where(right, weight[right].sum(), weight[~right].sum())

    order = rows[:, 1].argsort()
    # Rising through the cosines, rejected targets grow and accepted impostors shrink; they are
    # equal where half of all the weight has passed.
    threshold = np.interp(0.5, np.cumsum(weight[order]) - weight[order] / 2, rows[order, 1])

    terms = np.column_stack([rows[:, 0], rows[:, 1] - threshold, np.ones(len(rows))])
    signed = terms * np.where(right, 1, -1)[:, None]

    def cost(weights: np.ndarray) -> float:
        misfit = OBSERVATIONS_PER_CLIP * len(samples) * weight @ np.logaddexp(0, -signed @ weights)
        return float(misfit + (((weights - prior) / PRIOR_SPREAD) ** 2).sum() / 2)

    fitted = threshold, *minimize(cost, prior).x
    return {name: round(float(value), 3) for name, value in zip(FITTED, fitted, strict=True)}


def choose_loop(scores: dict[str, np.ndarray]) -> str:
    """Keep the first loop unless the best beats it, clip by clip, by more than chance would."""
    first, best = next(iter(scores)), max(scores, key=lambda loop: scores[loop].mean())
    gains = scores[best] - scores[first]
    if len(gains) < 2:
        return first
    return best if gains.mean() > t.ppf(LOOP_CONFIDENCE, len(gains) - 1) * sem(gains) else first


def _f_scores(bundle: Bundle, clips: Sequence[Clip], settings: dict[str, Any]) -> np.ndarray:
    tracker, runs = skimtrack.create("splt", bundle, **settings), []
    for clip in tqdm(clips, f"Trying the {settings['loop']} loop", leave=False, disable=None):
        frames = clip.frames()
        tracker.init(next(frames), clip.truth[0])
        results, known = [tracker.update(frame) for frame in frames], clip.labelled[1:]
        truth, scores = clip.truth[1:], np.array([result.score for result in results])
        overlaps = iou([result.box for result in results], truth)
        runs.append((overlaps[known], scores[known], ~np.isnan(truth[known, 0])))
    return np.array([long_term_f([run]).f for run in runs])
