"""Models as JSON. Whatever one release writes, every later release must read."""

import functools
import math
from dataclasses import MISSING, fields, is_dataclass, replace
from pathlib import Path
from reprlib import repr as shortened
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from centroidal.segments.model import CenterModel, Model, TopicModel
from centroidal.segments.preparing.features import CategoryFeature, NumberFeature
from centroidal.support.documents import DocumentFormat
from centroidal.support.errors import InputError
from centroidal.support.messages import plain

_FORMAT = DocumentFormat("centroidal-model", 2, "model")
_hints = functools.cache(get_type_hints)  # a wide model has thousands of records


class _DamageError(ValueError):
    pass


def model_json(model: Model) -> bytes:
    return _FORMAT.written(plain(model))


def read_model(path: Path) -> Model:
    content = _FORMAT.read(path)
    try:
        model: Model = _parsed(TopicModel if "topics" in content else CenterModel, content, "model")
        if isinstance(model, CenterModel):
            _check_shapes(model)
            model = _from_version_1(model) if content["version"] == 1 else model
    except _DamageError as error:
        raise InputError(f"{path.name} is damaged: {error}. Save the model again.") from None
    return model


def _from_version_1(model: CenterModel) -> CenterModel:
    """Its averages and centres were learnt with cells such as 10+ counted as blanks."""
    features = tuple(
        replace(each, spelling=replace(each.spelling, open_ends=False))
        for each in model.preparation.features
    )
    return replace(model, preparation=replace(model.preparation, features=features))


def _parsed(kind: Any, value: Any, place: str) -> Any:
    """`value` as the annotated `kind`, so that the records themselves are the format's schema."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        if value is None and NoneType in parts:
            return None
        is_category = CategoryFeature in parts and isinstance(value, dict) and "levels" in value
        return _parsed(CategoryFeature if is_category else parts[0], value, place)
    if is_dataclass(kind) and isinstance(value, dict):
        return _record(kind, value, place)
    if origin is tuple and isinstance(value, list):
        return tuple(
            _parsed(parts[0], item, f"{place}[{index}]") for index, item in enumerate(value)
        )
    if origin is dict and isinstance(value, dict) and parts[1] is not Any:
        return {key: _parsed(parts[1], item, f"{place}.{key}") for key, item in value.items()}
    if kind is np.ndarray or (kind is float and type(value) in (int, float)):
        try:
            numbers = np.array(value, np.float64)
            if np.isfinite(numbers).all():
                return numbers.item() if kind is float else numbers
        except (ValueError, TypeError, OverflowError):
            pass
    elif value in parts if origin is Literal else type(value) is (origin or kind):
        return value
    raise _DamageError(f"{place} is {shortened(value)}")


def _record(kind: Any, value: dict[str, Any], place: str) -> Any:
    for field in fields(kind):
        if (
            field.name not in value
            and field.default is MISSING
            and field.default_factory is MISSING
        ):
            raise _DamageError(f'{place} has no "{field.name}"')
    hints = _hints(kind).items()
    return kind(
        **{
            name: _parsed(hint, value[name], f"{place}.{name}")
            for name, hint in hints
            if name in value
        }
    )


def _check_shapes(model: CenterModel) -> None:
    preparation = model.preparation
    if not 1 <= preparation.least_present <= len(preparation.features):
        raise _DamageError(
            f"it needs {preparation.least_present} of {len(preparation.features)} columns"
        )
    for feature in preparation.features:
        if isinstance(feature, NumberFeature):
            unit = math.inf if feature.log_unit is None else feature.log_unit
            is_sound = min(feature.scale, unit) > 0
        else:
            is_sound = 0 < feature.width <= len(feature.levels) <= feature.width + 1
        if not is_sound:
            raise _DamageError(f"the scale or the levels of {feature.column} make no sense")
    width = preparation.spans[-1].stop
    if components := preparation.components:
        count = components.variances.size
        if (components.mean.shape, components.axes.shape) != ((width,), (width, count)):
            raise _DamageError(f"its components do not fit {width} coordinates")
        width = count
    k = len(model.names) - sum(1 if edit.centers.shape[:1] == (2,) else -1 for edit in model.edits)
    shape = (k, 2 if model.metric == "haversine" else width)
    if model.centers.shape != shape or shape[1] != width or not model.centers.size:
        raise _DamageError(f"its centres have shape {model.centers.shape}, and not {shape}")
    if model.pieces and not model.pieces.is_sound(k, width):
        raise _DamageError("its pieces do not fit its centres")

    for edit in model.edits:
        is_sound = edit.centers.shape in ((1, width), (2, width)) and 0 <= edit.segment < edit.other
        if not is_sound or (edit.other != k if edit.is_split else edit.other >= k):
            raise _DamageError(f"its edit of segment {edit.segment} makes no sense")
        k += 1 if edit.is_split else -1
