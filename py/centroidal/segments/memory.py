"""What a rerun can reuse, when only k or the method has changed."""

from collections.abc import Callable
from typing import Any

from centroidal.work import Result, Work


class Memory:
    """The last result of each stage, and the key that it was made for."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[object, Any]] = {}

    def peek(self, stage: str, key: object) -> Any:
        """The stage's result for `key`, or None if that has not been made."""
        kept_key, result = self._kept.get(stage, (None, None))
        return result if kept_key == key else None

    def recall(self, stage: str, key: object, make: Callable[[], Work[Result]]) -> Work[Result]:
        if (result := self.peek(stage, key)) is None:
            self._kept.pop(stage, None)  # so that two large results are never held at once
            result = yield from make()
            self._kept[stage] = key, result
        return result
