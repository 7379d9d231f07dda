"""JSON files that name their format and its version, such as saved models and plans."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from reprlib import repr as shortened
from typing import Any

from centroidal.support.errors import InputError
from centroidal.support.files import opened

_LARGEST_FILE = 1 << 30


@dataclass(frozen=True)
class DocumentFormat:
    name: str
    version: int
    noun: str  # what users call one

    def written(self, content: Mapping[str, Any]) -> bytes:
        """One line for each top-level field, with every number in full."""
        lines = [
            f'  "{key}": {json.dumps(value, ensure_ascii=False, allow_nan=False)}'
            for key, value in {"format": self.name, "version": self.version, **content}.items()
        ]
        return ("{\n" + ",\n".join(lines) + "\n}\n").encode()

    def read(self, path: Path) -> dict[str, Any]:
        def refusal(reason: str) -> InputError:
            return InputError(
                f"{path.name} is not a {self.noun}: {reason}. Give one that Centroidal has saved."
            )

        with opened(path) as stream:
            if path.stat().st_size > _LARGEST_FILE:
                raise refusal("it is too large")
            try:
                content = json.load(stream)
            except (ValueError, RecursionError) as error:
                raise refusal(f"it is not JSON ({error})") from None
        if not isinstance(content, dict) or content.get("format") != self.name:
            raise refusal(f'its "format" is not "{self.name}"')
        if content.get("version") not in range(1, self.version + 1):
            raise InputError(
                f"{path.name} has version {shortened(content.get('version'))} of its format, and "
                f"this release reads up to version {self.version}. Update Centroidal."
            )
        return content
