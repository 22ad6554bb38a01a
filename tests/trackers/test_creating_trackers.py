"""`skimtrack.create`: names, options, weights, threads, and what gets imported."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import asdict, dataclass

import pytest

import skimtrack
from skimtrack import InputError
from skimtrack.bundle import MANIFEST, SHIPPED
from skimtrack.trackers.registry import tracker_class
from skimtrack.trackers.settings import make_settings


def printed_by(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, text=True, env=os.environ | environment).split()


def edited_bundle(folder, **entries):
    shutil.copytree(SHIPPED, folder, dirs_exist_ok=True)
    manifest = json.loads((folder / MANIFEST).read_text())
    (folder / MANIFEST).write_text(json.dumps(manifest | entries))
    return folder


def test_an_unknown_tracker_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r"'rtc'.*rct, splt"):
        skimtrack.create("rtc")


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("swich", "pnr", "no option 'swich'.*switch, switch_memory"),
        ("switch", "psr", "one of csl, pnr, always, got 'psr'"),
        ("patch_side", "1.5", "a whole number"),
        ("template_rate", "nan", "a finite number"),
        ("template_rate", 2, "from 0 to 1, got 2"),
        ("switch_margin", "0.5", "at least 1"),
    ],
)
def test_a_bad_option_is_refused_with_what_would_do(option, value, message):
    with pytest.raises(InputError, match=message):
        skimtrack.create("rct", **{option: value})


@pytest.mark.parametrize("name", skimtrack.TRACKERS)
def test_every_default_can_be_typed_as_text(name):
    kind = tracker_class(name).Settings
    typed = {option: str(value) for option, value in asdict(kind()).items()}
    assert make_settings(kind, typed, name) == kind()


@pytest.mark.parametrize("name", ["rct", "staple"])
def test_the_caller_overrides_the_bundle_which_overrides_the_defaults(tmp_path, name):
    weights = edited_bundle(tmp_path, settings={name: {"template_rate": 0.5, "scale_rate": 0.5}})
    settings = skimtrack.create(name, str(weights), scale_rate="0.25").settings
    assert (settings.template_rate, settings.scale_rate, settings.histogram_rate) == (
        0.5,
        0.25,
        0.04,
    )


def test_yes_no_and_optional_values_are_read_from_text():
    @dataclass(frozen=True)
    class Options:
        flag: bool = True
        limit: float | None = 1.0

    assert make_settings(Options, {"flag": "False", "limit": "none"}, "x") == Options(False, None)
    with pytest.raises(InputError, match="true or false, got 'maybe'"):
        make_settings(Options, {"flag": "maybe"}, "x")


def test_a_missing_network_is_named(tmp_path):
    with pytest.raises(InputError, match="no siamfc network"):
        skimtrack.create("rct", edited_bundle(tmp_path, networks={}))


def test_threads_must_be_positive():
    with pytest.raises(InputError, match="at least 1, got 0"):
        skimtrack.create("staple", threads=0)


def test_one_thread_limits_every_library():
    code = (
        "import cv2, numpy, skimtrack, threadpoolctl;"
        "tracker = skimtrack.create('rct', threads=1);"
        "tracker.init(numpy.eye(50, dtype='u1'), (9, 9, 9, 9));"
        "pools = {pool['num_threads'] for pool in threadpoolctl.threadpool_info()};"
        "print(cv2.getNumThreads(), tracker.bundle.threads, *pools)"
    )
    assert printed_by(code, OPENBLAS_NUM_THREADS="2", OPENCV_FOR_THREADS_NUM="2") == ["1"] * 3


@pytest.mark.parametrize(
    ("statement", "unwanted"),
    [
        ("skimtrack.TRACKERS", {"numpy", "cv2", "av"}),
        ("skimtrack.create('splt')", {"numba", "torch"}),
        ("skimtrack.create('siamfc')", {"numba", "torch"}),
        ("skimtrack.create('staple')", {"onnxruntime", "torch"}),
    ],
)
def test_nothing_unneeded_is_imported(statement, unwanted):
    loaded = printed_by(f"import sys, skimtrack; {statement}; print(*sys.modules)")
    assert unwanted.isdisjoint(loaded)


def test_kernels_compile_where_no_cache_can_be_written():
    from skimtrack.filters.jit import kernel

    # A function without a source file has nowhere to be cached, like a read-only install.
    assert kernel(eval("lambda value: value + 1"))(2) == 3
