"""The output folder of an evaluation, which never loses what an earlier one left."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from skimtrack.errors import InputError
from skimtrack.files import check_format, write_text

FORMAT = 1
RESULTS, SCORES, REPORT = _OUTPUTS = "results", "scores.json", "report.html"


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.cache = folder / "cache"
        self._state = self.cache / "state.json"

    @contextmanager
    def locked(self) -> Iterator[None]:
        if not self._state.exists() and (present := self._outputs()):
            raise InputError(f"{present[0]}: exists, and no evaluation made it; use another --out")
        self._identity()
        self.cache.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.cache / "lock", blocking=False):
                yield
        except Timeout:
            raise InputError(f"{self.folder}: another evaluation is running there") from None

    def make_room(self, identity: str) -> Path | None:
        """Move aside the outputs of an evaluation with another `identity`, and say where to."""
        shelf = None
        if self._identity() != identity and (present := self._outputs()):
            shelves = (self.folder / "earlier" / str(number) for number in count(1))
            shelf = next(path for path in shelves if not path.exists())
            shelf.mkdir(parents=True)
            for path in present:
                path.rename(shelf / path.name)
        write_text(self._state, json.dumps({"format": FORMAT, "identity": identity}))
        return shelf

    @contextmanager
    def new_results(self) -> Iterator[Path]:
        """Yield a folder to fill, which then becomes `results` whole."""
        partial = self.cache / RESULTS
        if partial.exists():
            shutil.rmtree(partial)
        yield partial
        partial.rename(self.folder / RESULTS)

    def _identity(self) -> str | None:
        if not self._state.exists():
            return None
        try:
            state = json.loads(self._state.read_bytes())
            version, identity = int(state["format"]), state["identity"]
        except ValueError, KeyError, TypeError:
            raise InputError(f"{self._state} is damaged; use another --out") from None
        check_format(self._state, version, FORMAT)
        return identity

    def _outputs(self) -> list[Path]:
        return [self.folder / name for name in _OUTPUTS if (self.folder / name).exists()]
