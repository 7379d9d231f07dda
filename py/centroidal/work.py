"""Long computations are generators, so that any caller can show progress and cancel them."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

Result = TypeVar("Result")

# Yields `Progress` or a method's own step records, about every 50 ms, and returns the result.
Work: TypeAlias = Generator[Any, None, Result]


@dataclass(frozen=True)
class Progress:
    """What is being done, in words for users, and the share of it done if that is known."""

    message: str
    fraction: float | None = None


@dataclass(frozen=True)
class Waiting(Progress):
    """Another worker has the work, so the page need not ask again at once."""


def finish(work: Work[Result]) -> Result:
    """Run `work` to its end, unobserved."""
    try:
        while True:
            next(work)
    except StopIteration as end:
        return end.value


def reporting(work: Work[Result], progress: Progress) -> Work[Result]:
    """Run `work` as one part of a larger job: whatever it yields is replaced by `progress`."""
    return relaying(work, lambda _: progress)


def relaying(work: Work[Result], translate: Callable[[Any], Any]) -> Work[Result]:
    """Run `work`, and yield what `translate` makes of each of its reports."""
    try:
        while True:
            yield translate(next(work))
    except StopIteration as end:
        return end.value
    finally:
        work.close()


def collect_steps(work: Work[Result], kind: type) -> Work[tuple[Result, list[Any]]]:
    """Run `work`, keeping its steps of this `kind` and passing its progress on."""
    steps: list[Any] = []
    try:
        while True:
            event = next(work)
            if isinstance(event, kind):
                steps.append(event)
            elif isinstance(event, Progress):
                yield event
    except StopIteration as end:
        return end.value, steps
    finally:
        work.close()
