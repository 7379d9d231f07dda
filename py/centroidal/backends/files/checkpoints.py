"""The last round of a streamed fit, from which the same job resumes after an interruption."""

import contextlib
import hashlib
import os
import zipfile

import numpy as np

from centroidal.backends.files.spool import working_folder
from centroidal.kmeans.results import Step
from centroidal.kmeans.settings import Settings
from centroidal.support.compiler.target import IN_PYODIDE

# These change how a fit runs, and never its result.
_INCIDENTAL = ("algorithm", "n_threads")


class Checkpoint:
    """One that cannot be written or read costs the rounds done so far, and nothing else."""

    def __init__(self, identity: str, weights: np.ndarray | None, settings: Settings) -> None:
        self._path = None
        if not IN_PYODIDE:
            asked = {
                name: value for name, value in vars(settings).items() if name not in _INCIDENTAL
            }
            asked["init"] = np.asarray(asked["init"]).tolist()
            digest = hashlib.sha256(repr((identity, asked)).encode())
            digest.update(b"" if weights is None else weights.data)
            with contextlib.suppress(OSError):
                self._path = working_folder() / f"checkpoint-1-{digest.hexdigest()[:32]}.npz"

    def load(self) -> tuple[int, np.ndarray] | None:
        """How many rounds are done, and the centres that the next one starts from."""
        if self._path:
            with (
                contextlib.suppress(OSError, EOFError, ValueError, zipfile.BadZipFile),
                self._path.open("rb") as file,
            ):
                saved = np.load(file)
                return int(saved["done"]), saved["centers"]
        return None

    def save(self, step: Step) -> None:
        """The round itself will be run again, which restores its labels."""
        if self._path:
            draft = self._path.with_suffix(f".{os.getpid()}.npz")
            with contextlib.suppress(OSError):
                try:
                    np.savez(draft, done=step.iteration - 1, centers=step.centers)
                    draft.replace(self._path)
                finally:
                    draft.unlink(missing_ok=True)

    def clear(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)
