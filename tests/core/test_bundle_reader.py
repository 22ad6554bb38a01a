import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import skimtrack
from skimtrack.bundle import SHIPPED, Bundle

ROOT = Path(__file__).parents[2]


@pytest.fixture
def bundle(tmp_path):
    return Path(shutil.copytree(SHIPPED, tmp_path / "bundle"))


def edit(bundle, change):
    manifest = json.loads((bundle / "manifest.json").read_text())
    change(manifest)
    (bundle / "manifest.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        (lambda b: (b / "manifest.json").unlink(), "no manifest.json"),
        (lambda b: (b / "manifest.json").write_text("{"), "manifest.json is damaged"),
        (lambda b: (b / "manifest.json").write_text("[]"), "manifest.json is damaged"),
        (lambda b: (b / "verifier.onnx").unlink(), "no file verifier.onnx"),
        (lambda b: (b / "regressor.onnx").write_bytes(b"cut"), "regressor.onnx is damaged"),
        (lambda b: edit(b, lambda m: m.update(format=2)), "format version 2"),
        (lambda b: edit(b, lambda m: m.pop("checksums")), "lacks 'checksums'"),
        (lambda b: edit(b, lambda m: m["checksums"].update({"../x": ""})), "no file ../x"),
        (lambda b: edit(b, lambda m: m["networks"].pop("skimmer")), "no skimmer network"),
        (lambda b: edit(b, lambda m: m["networks"]["verifier"]["crop"].update(sise=1)), "sise"),
        (lambda b: edit(b, lambda m: m["networks"]["verifier"]["crop"].update(size=9)), "verifier"),
        (lambda b: edit(b, lambda m: m["networks"]["verifier"]["crop"].update(shape="x")), "shape"),
        (lambda b: edit(b, lambda m: m["settings"]["splt"].update(treshold=1)), "treshold"),
    ],
)
def test_damage_is_named(bundle, damage, named):
    damage(bundle)
    with pytest.raises(skimtrack.InputError, match=named):
        skimtrack.create("splt", bundle)


def test_a_manifest_saved_by_a_windows_editor_is_the_same_bundle(bundle):
    text = (bundle / "manifest.json").read_text().replace("\n", "\r\n")
    (bundle / "manifest.json").write_bytes(text.encode("utf-8-sig"))
    assert Bundle(bundle).fingerprint == Bundle().fingerprint


def test_a_tracker_needs_only_its_own_networks(bundle):
    edit(bundle, lambda manifest: manifest["networks"].pop("skimmer"))
    assert skimtrack.create("splt", bundle, variant="R+V").settings.variant == "R+V"


def test_tracking_never_imports_torch():
    script = (
        "import sys, numpy, skimtrack\n"
        "frame = numpy.zeros((64, 64, 3), 'uint8')\n"
        "for name in ('splt', 'siamfc'):\n"
        "    tracker = skimtrack.create(name); tracker.init(frame, (9, 9, 20, 20))\n"
        "    tracker.update(frame)\n"
        "print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_the_full_distribution_installs_all_that_the_slim_one_does():
    full, slim = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        for folder in (ROOT, ROOT / "tracker")
    )
    assert set(slim["dependencies"]) < set(full["dependencies"])
    assert slim["version"] == full["version"] == skimtrack.__version__


def test_each_lower_bound_is_the_release_that_ci_tests():
    pins = (ROOT / ".ci/constraints.txt").read_text().lower()
    for requirement in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "dependencies"
    ]:
        name, bound = re.match(r"([\w-]+).*?>=([\d.]+)", requirement).groups()
        assert re.search(rf"^{name}=={re.escape(bound)}\b", pins, re.MULTILINE), requirement
