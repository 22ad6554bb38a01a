"""Replacing a bundle's folder in one step."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from checkpoints.run_folder import ROLES
from skimtrack.bundle import MANIFEST


@contextmanager
def replacing(bundle: Path) -> Iterator[Path]:
    """Yield the path for a new folder, which takes the place of `bundle` on success."""
    bundle = bundle.resolve()
    bundle.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{bundle.name}-", dir=bundle.parent) as scratch:
        draft = Path(scratch) / "new"
        yield draft
        if bundle.exists():
            # Whatever else the user keeps in the folder outlives the old bundle.
            graphs = [f"{role}{part}.onnx" for role in ROLES for part in ("", "_template")]
            ours = shutil.ignore_patterns(MANIFEST, *graphs)
            shutil.copytree(bundle, draft, ignore=ours, dirs_exist_ok=True)
            bundle.rename(Path(scratch) / "old")
        draft.rename(bundle)
