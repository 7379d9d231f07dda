"""What `verbose` prints. Its phrases are scikit-learn's, since scripts look for them."""

from typing import Any

import numpy as np

from centroidal.kmeans.results import Step
from centroidal.kmeans.variants.minibatch import BatchStep
from centroidal.work import Progress

_ENDS = {"settled": "lack of improvement in inertia", "tolerance": "small centers change"}


class Commentary:
    def __init__(self) -> None:
        self._message = ""

    def __call__(self, report: Any) -> None:
        if isinstance(report, Progress) and report.message != self._message:
            self._message = report.message
            print(report.message)
        elif isinstance(report, BatchStep):
            print(f"Minibatch step {report.iteration}: estimated inertia {report.inertia}")
            if report.stop in _ENDS:
                print(f"Converged ({_ENDS[report.stop]}) at step {report.iteration}.")
        elif isinstance(report, Step):
            print(*_lines(report), sep="\n", flush=True)


def _lines(step: Step) -> list[str]:
    if step.phase != "lloyd":
        return [
            f"{'Split' if step.phase == 'split' else 'Refinement'} {step.iteration}, inertia "
            f"{step.inertia}."
        ]
    number = step.iteration - 1
    lines = ["Initialization complete"] * (number == 0) + [
        f"Iteration {number}, inertia {step.inertia}."
    ]
    if step.stop == "settled":
        lines.append(f"Converged at iteration {number}: strict convergence.")
    elif step.stop == "tolerance":
        shift = np.square(step.moved - step.centers).sum()
        lines.append(f"Converged at iteration {number}: center shift {shift} within tolerance.")
    return lines
