"""Each fast part of the filters against a plain one, or against values worked by hand."""

import math

import cv2
import numpy as np
import plain_filters as plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from tracking_scenes import BOX, scene, texture

from skimtrack.filters.dsst import DsstLocator, DsstOptions
from skimtrack.filters.fhog import fhog
from skimtrack.filters.fourier import Inverse, Transform, inverse_matrix
from skimtrack.filters.histogram import ColourModel
from skimtrack.filters.kcf import KcfLocator, KcfOptions
from skimtrack.filters.linear import LinearFilter
from skimtrack.filters.locator import Response
from skimtrack.filters.patches import Window, packed, sample, scaled
from skimtrack.filters.scale import ScaleFilter, ScaleOptions
from skimtrack.filters.staple import StapleLocator, StapleOptions
from skimtrack.filters.switch import Switch, peak_to_noise, sidelobe_leakage
from skimtrack.filters.template import TemplateFilter

seeds = st.integers(0, 1000)
sides = st.integers(2, 12)


def bgra(image):
    return cv2.cvtColor(image, cv2.COLOR_BGR2BGRA)


def response_of(values):
    return Response.around(BOX, np.array(values, np.float32), (1, 1))


@given(seeds, st.integers(2, 5), st.integers(2, 5), st.sampled_from([1, 2, 256]))
def test_fhog_of_each_patch_in_a_batch_matches_the_definition(seed, rows, columns, levels):
    patches = np.random.default_rng(seed).integers(0, levels, (2, 4 * rows, 4 * columns, 4), "u1")
    expected = np.stack([plain.fhog(patch[..., :3]) for patch in patches], axis=1)
    np.testing.assert_allclose(fhog(packed(patches)), expected, atol=1e-5)


def test_fhog_of_a_ramp_saturates_one_direction():
    ramp = np.tile(np.arange(0, 160, 10, dtype=np.uint8)[:, None], (16, 1, 4))
    expected = np.zeros(31)
    expected[[0, 18]] = 0.5 * 4 * 0.2
    expected[27:] = 0.2357 * 0.2
    np.testing.assert_allclose(fhog(packed(ramp[None]))[:, 0, 1, 2], expected, atol=1e-6)


@given(seeds, sides, sides)
def test_transform_matches_the_fft_and_inverts(seed, rows, columns):
    signal = np.random.default_rng(seed).normal(size=(3, rows, columns)).astype(np.float32)
    spectrum = Transform(rows, columns)(signal)
    assert spectrum.dtype == np.complex64
    np.testing.assert_allclose(spectrum, np.fft.rfft2(plain.hann(signal), axes=(2, 1)), atol=1e-4)
    np.testing.assert_allclose(
        whole_inverse(rows, columns)(spectrum[0]), plain.hann(signal)[0], atol=1e-5
    )


def whole_inverse(rows, columns):
    return Inverse(
        inverse_matrix(rows, np.arange(rows), half=True),
        inverse_matrix(columns, np.arange(columns), half=False),
    )


def test_inverse_reads_a_wave_between_its_samples():
    places = np.linspace(-3, 3, 25)
    spectrum = np.fft.rfft(np.sin(2 * np.pi * np.arange(9) / 9))
    values = (inverse_matrix(9, places, half=True) @ spectrum).real
    np.testing.assert_allclose(values, np.sin(2 * np.pi * places / 9), atol=1e-6)


@given(seeds, sides, sides)
def test_linear_filter_solves_ridge_regression(seed, rows, columns):
    first, second = np.random.default_rng(seed).normal(size=(2, 3, rows, columns)).astype("f4")
    transform = Transform(rows, columns, hann=False)
    found = LinearFilter(transform.gaussian(1.3), 0.5, transform(first)).respond(transform(second))
    label = plain.wrapped_gaussian(rows, columns, 1.3)
    expected = plain.kernel_ridge(np.inner, first, second, label, 0.5)
    np.testing.assert_allclose(whole_inverse(rows, columns)(found), expected, atol=1e-4)


def test_template_with_linear_interpolation_matches_published_staple():
    window = Window(BOX, (96, 80), area=48 * 40)
    patches = [bgra(texture(seed, 48, 40, grain=4)) for seed in (0, 1, 0)]

    def spectra(patch):
        grey = cv2.cvtColor(patch, cv2.COLOR_BGRA2GRAY).reshape(10, 4, 12, 4).mean((1, 3))
        return np.fft.fft2(
            plain.hann(np.array([*plain.fhog(patch[..., :3])[:27], grey / 255 - 0.5]))
        )

    first, second, searched = map(spectra, patches)
    label = np.fft.fft2(plain.wrapped_gaussian(10, 12, math.sqrt(24 * 28) / 64))
    numerator = label.conj() * (0.7 * first + 0.3 * second) / 120
    denominator = (0.7 * abs(first) ** 2 + 0.3 * abs(second) ** 2).sum(0) / 120
    cells = np.fft.ifft2((numerator.conj() * searched).sum(0) / (denominator + 1e-3)).real
    expected = cv2.resize(np.roll(cells, (2, 2), (0, 1))[:5, :5], (21, 21))

    template = TemplateFilter(window, patches[0], (10, 10), 1e-3 * 120, "linear")
    template.learn(patches[1], 0.3)
    np.testing.assert_allclose(template.respond(patches[2]), expected, atol=2e-3)


def test_kcf_solves_kernel_ridge_regression():
    frames = [scene((100, 80, 16, 19)), scene((104, 77, 16, 19))]
    first, second = (plain.hann(plain.fhog(frame[66:114, 88:128])) for frame in frames)

    def gaussian(a, b):
        return np.exp(-cdist(a, b, "sqeuclidean") / (first.size * 0.5**2))

    label = plain.wrapped_gaussian(12, 10, 0.1 * math.sqrt(16 * 19.2) / 4)
    expected = np.fft.fftshift(plain.kernel_ridge(gaussian, first, second, label, 1e-4))
    box = (100, 80.4, 16, 19.2)  # Its window is exactly the pixels cut above.
    found = KcfLocator(frames[0], box, KcfOptions(patch_side=44)).locate(frames[1], box)
    np.testing.assert_allclose(found.values, np.maximum(expected, 0)[1:, 1:], atol=1e-3)


@given(seeds)
def test_colour_response_is_the_mean_likelihood_in_each_box(seed):
    first, second, searched = (texture(seed + k, 16, 12, 2, 100, 130) for k in range(3))
    outside = np.ones((12, 16), bool)
    outside[3:9, 4:12] = False
    foreground, background = (
        0.75 * plain.colour_histogram(first[part]) + 0.25 * plain.colour_histogram(second[part])
        for part in (np.s_[4:8, 5:11], outside)
    )
    with np.errstate(invalid="ignore"):
        likelihood = np.nan_to_num(foreground / (foreground + background))[*(searched // 8).T].T
    expected = [[likelihood[y : y + 6, x : x + 8].mean() for x in range(1, 8)] for y in range(7)]
    model = ColourModel(bgra(first), target=(8, 6), core=(6, 4))
    model.learn(bgra(second), 0.25)
    np.testing.assert_allclose(model.respond(bgra(searched), reach=3), expected, atol=1e-5)


def test_sampling_whole_pixels_copies_them_and_repeats_the_edge():
    frame = texture(0, 20, 10, grain=1)
    expected = np.pad(frame, ((2, 0), (0, 4), (0, 0)), "edge")[:8, 12:]
    np.testing.assert_array_equal(sample(frame, (12, -2, 12, 8), (12, 8))[..., :3], expected)


@pytest.mark.parametrize(
    ("kind", "options", "tolerance"),
    [
        (StapleLocator, StapleOptions(), 1),
        (StapleLocator, StapleOptions(interpolation="linear"), 3),
        (DsstLocator, DsstOptions(), 1),
        (KcfLocator, KcfOptions(), 2.5),
    ],
)
@given(st.floats(-10, 10), st.floats(-10, 10))
def test_locators_recover_a_shift(kind, options, tolerance, across, down):
    frame = scene()
    moved = cv2.warpAffine(frame, np.array([[1, 0, across], [0, 1, down]]), frame.shape[1::-1])
    found = kind(frame, BOX, options).locate(moved, BOX).box
    np.testing.assert_allclose(found, np.add(BOX, (across, down, 0, 0)), atol=tolerance)


@pytest.mark.parametrize("rung", [-5, -2, 0, 1, 4])
def test_scale_filter_recovers_a_zoom_and_then_rests(rung):
    truth = scaled(BOX, 1.02**rung)
    frame, scaler = scene(truth), ScaleFilter(scene(), BOX, ScaleOptions(scale_rate=1))
    found = scaler.update(frame, BOX)
    assert found[2] == pytest.approx(truth[2], rel=0.021 if rung else 0)
    # At rate 1 it knows only the shifted ladder, so a wrong shift would move it again.
    assert scaler.update(frame, found) == found


def test_measures_of_a_map_worked_by_hand():
    response = response_of([[1, 0, 2], [0, 1, 0], [9, 0, 3]])
    # From the peak at row 2, column 0, only the 1 at (1, 1) and the 2 at (0, 2) are off its axes.
    assert sidelobe_leakage(response) == pytest.approx((1 * 1 * 1 + 2 * 2 * 2) / 16)
    assert peak_to_noise(response) == pytest.approx(9 / (7 / 8))


def leaking(share):
    """Return a response whose CSL is `share`, and whose PNR is 3 * (1 - share) / share."""
    return response_of([[1 - share, 0], [0, share]])


@pytest.mark.parametrize(
    ("measure", "share", "fires"),
    [
        # CSL fires above 1.1 * 0.95 / (1 - 1.1 * 0.05) = 1.1058 times its mean.
        ("csl", 0.2 * 1.105, False),
        ("csl", 0.2 * 1.107, True),
        # PNR fires below 0.95 / 1.05 of its mean of 12, which is a share of 0.2165.
        ("pnr", 0.216, False),
        ("pnr", 0.217, True),
    ],
)
def test_switch_fires_just_past_its_margin(measure, share, fires):
    switch = Switch(measure, memory=0.95, margin=1.1)
    assert not switch.fires(leaking(0.2))
    assert switch.fires(leaking(share)) == fires


@pytest.mark.parametrize("measure", ["csl", "pnr"])
def test_an_empty_response_fires_the_switch_and_is_forgotten(measure):
    switch = Switch(measure, memory=0.5, margin=1.1)
    responses = [leaking(0.2), response_of(np.zeros((3, 3))), leaking(0.2), leaking(0.4)]
    assert [switch.fires(response) for response in responses] == [False, True, False, True]
