"""Reads a bundle: a manifest, and one ONNX file per graph."""

import hashlib
import json
import os
import threading
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from skimtrack.errors import InputError
from skimtrack.files import check_format

FORMAT = 1
MANIFEST = "manifest.json"
_PROVIDER = "ExecutionProvider"
SHIPPED = Path(str(files("skimtrack") / "weights"))


class Graph:
    """One ONNX graph. Calls keep no state, so trackers and threads can share it."""

    def __init__(self, model: bytes, threads: int | None = None, provider: str = "CPU") -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime  # Imported late: it is slow, and reads the setting above.

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or min(4, os.process_cpu_count() or 1)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            model, options, [_provider(provider, onnxruntime.get_available_providers())]
        )
        self.shapes = {node.name: node.shape[1:] for node in self._session.get_inputs()}

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, dict(zip(self.shapes, inputs, strict=True)))


class Bundle:
    """Exported networks, checked against their checksums. `None` opens the shipped ones.

    `provider` is the onnxruntime execution provider that runs them, such as "CUDA".
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        provider: str = "CPU",
    ) -> None:
        self.path = SHIPPED if path is None else Path(path)
        self.threads, self.provider = threads, provider
        manifest_path = self.path / MANIFEST
        if not manifest_path.is_file():
            raise InputError(f"{self.path} is not a bundle: it has no {MANIFEST}")
        try:
            manifest = json.loads(manifest_path.read_bytes())
            check_format(manifest_path, manifest["format"], FORMAT)
            self.networks: dict[str, dict[str, Any]] = dict(manifest["networks"])
            self.settings: dict[str, dict[str, Any]] = {
                tracker: dict(options) for tracker, options in manifest["settings"].items()
            }
            self.trained_on: list[str] = list(manifest["trained_on"])
            self.sources: dict[str, str] = dict(manifest["sources"])  # Checksums of the weights.
            checksums = dict(manifest["checksums"])
        except InputError:
            raise
        except KeyError as error:
            raise InputError(f"{manifest_path} is damaged: it lacks {error}") from error
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(f"{manifest_path} is damaged: {error}") from error

        self.fingerprint = checksum(json.dumps(manifest, sort_keys=True).encode())
        self._models = {name: self._read(name, wanted) for name, wanted in checksums.items()}
        self._graphs: dict[str, Graph] = {}
        self._lock = threading.Lock()

    def _read(self, name: str, wanted: str) -> bytes:
        path = self.path / name
        if Path(name).name != name or not path.is_file():
            raise InputError(f"bundle {self.path} is damaged: it has no file {name}")
        model = path.read_bytes()
        if checksum(model) != wanted:
            raise InputError(f"{path} is damaged: its checksum differs from the manifest's")
        return model

    def geometry(self, network: str) -> dict[str, Any]:
        if network not in self.networks:
            raise InputError(
                f"bundle {self.path} has no {network} network (it has "
                f"{', '.join(self.networks) or 'none'}); export it with a run that trained one"
            )
        return self.networks[network]

    def graph(self, name: str) -> Graph:
        with self._lock:
            if name not in self._graphs:
                if f"{name}.onnx" not in self._models:
                    raise InputError(f"{self.path / MANIFEST} is damaged: it lacks {name}.onnx")
                self._graphs[name] = Graph(
                    self._models[f"{name}.onnx"], self.threads, self.provider
                )
            return self._graphs[name]


def _provider(wanted: str, available: list[str]) -> str:
    # Azure's provider calls a web service, which no graph of ours needs.
    names = {name.removesuffix(_PROVIDER): name for name in available if "Azure" not in name}
    for short, name in names.items():
        if wanted.lower() in (short.lower(), name.lower()):
            return name
    raise InputError(
        f"this onnxruntime has no provider {wanted!r}, only {', '.join(names)}; "
        "for CUDA, install onnxruntime-gpu in its place"
    )


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
