"""The array metrics against their definitions, written as plain loops."""

import math
from statistics import mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation import metrics

shares = st.floats(0, 1) | st.sampled_from([0.0, 0.5, 1.0])
frames = st.tuples(shares, st.sampled_from([0.0, 0.2, 0.7, 1.0, math.nan]), st.booleans())


@given(st.lists(shares, min_size=1))
def test_auc_is_the_mean_share_above_each_threshold(overlaps):
    expected = mean(
        overlap > limit for overlap in overlaps for limit in np.linspace(0, 1, 21).tolist()
    )
    assert metrics.success_auc(np.array(overlaps)) == pytest.approx(expected)


def test_a_perfect_tracker_scores_twenty_twenty_firsts():
    assert metrics.success_auc(np.array([1, 1 + 1e-15])) == pytest.approx(20 / 21)


@given(st.lists(st.lists(frames, max_size=12), min_size=1, max_size=3))
def test_f_is_the_best_over_every_threshold(sequences):
    sequences = [
        [(0.6, 0.7, True)]
        + [(overlap * visible, score, visible) for overlap, score, visible in rows]
        for rows in sequences
    ]

    def f_at(threshold):
        kept = [[row[0] for row in rows if row[1] >= threshold] for rows in sequences]
        precision = mean(mean(overlaps or [1]) for overlaps in kept)
        recall = mean(
            sum(overlaps) / sum(row[2] for row in rows)
            for overlaps, rows in zip(kept, sequences, strict=True)
        )
        return 2 * precision * recall / (precision + recall) if recall else 0

    result = metrics.long_term_f([tuple(np.array(rows).T) for rows in sequences])
    assert result.f == pytest.approx(max(map(f_at, (0, 0.2, 0.7, 1))))
    assert result.f == pytest.approx(f_at(result.threshold))


@given(shares, shares)
def test_max_gm_is_the_best_random_hedge(tpr, tnr):
    flipped = np.linspace(0, 1, 2001)
    expected = np.sqrt((1 - flipped) * tpr * ((1 - flipped) * tnr + flipped)).max()
    assert metrics.max_geometric_mean(tpr, tnr) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("tpr", "tnr", "published"), [(0.498, 0.776, 0.622), (0.427, 0.481, 0.454), (0.391, 0, 0.313)]
)
def test_max_gm_matches_the_splt_paper(tpr, tnr, published):
    assert metrics.max_geometric_mean(tpr, tnr) == pytest.approx(published, abs=1e-3)


@pytest.mark.parametrize(
    ("overlaps", "expected"),
    [([0.9, 0.3], 0), ([0.9, 0, 0.6], 2), ([0, 0.5, 0, 0.7, 0], 4), ([0.9, 0, 0.4], None)],
)
def test_frames_to_redetect(overlaps, expected):
    assert metrics.frames_to_redetect(np.array(overlaps)) == expected
