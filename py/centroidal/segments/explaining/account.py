"""The methods paragraph: what was done to the table, in enough detail to do it again."""

from centroidal.segments.model import TopicModel
from centroidal.segments.options import COMPARISONS, OPTIONS
from centroidal.segments.preparing.features import CategoryFeature, NumberFeature
from centroidal.segments.preparing.learning import Prepared
from centroidal.segments.segmentation import Segmentation
from centroidal.support.wording import counted, listed

_SCALING = {
    "standard": "Numbers were standardised to mean 0 and standard deviation 1.",
    "minmax": "Numbers were scaled to run from 0 to 1.",
    "robust": "Numbers were centred on their median and divided by their interquartile range.",
    "none": "Numbers were not scaled.",
}
_MOST_NAMED = 40
_TOLD_IN_WORDS = (
    "columns describe scale log weight pca k method metric recipe random_state "
    "model vectors meaning"
)


def methods_paragraph(segmentation: Segmentation) -> str:
    labelling, values = segmentation.labelling, segmentation.values
    table, columns = labelling.table, listed(segmentation.columns, _MOST_NAMED)
    sentences = [
        f"Centroidal put {labelling.sizes.sum():,} of the {counted(labelling.n_rows, 'row')} of "
        f"{table.name} into {counted(len(labelling.names), 'segment')} by {columns}."
    ]
    sentences.append(labelling.formula)
    if segmentation.prepared is None:
        sentences.append(_texts_became(segmentation))
    else:
        sentences += _preparing(segmentation.prepared, values["scale"] == "auto")
        sentences += segmentation.remarks
        method = COMPARISONS.get(values["method"], values["method"])
        sentences.append(
            f"The method was {method} with the {segmentation.metric.name} metric, and "
            f"ended with an inertia of {segmentation.inertia:,.6g}."
        )
    changed = [
        f"{option.name} = {', '.join(value) if isinstance(value, tuple) else value}"
        for option in OPTIONS
        if option.name not in _TOLD_IN_WORDS.split()
        and (value := values[option.name]) != option.default
    ]
    sentences.append(
        f"The seed was {values['random_state']}{''.join(f'; {item}' for item in changed)}."
    )
    if choice := segmentation.choice:
        if values["k"] is not None:
            sentences.append(f"k was set to {values['k']} by hand, after a sweep that found this.")
        sentences += [choice.reason, choice.sampling]
    return " ".join(filter(None, sentences))


def _texts_became(segmentation: Segmentation) -> str:
    assert isinstance(segmentation.model, TopicModel)
    topics = segmentation.model.topics
    if "vectors" not in topics:
        kind = "became TF-IDF vectors"
    elif topics["encoder"]:
        kind = f"were embedded by {topics['encoder']['name']}, less their mean"
    else:
        kind = "had vectors of the user's, less their mean"
    return f"Cleaned of boilerplate, the texts {kind}, and were clustered by cosine k-means."


def _preparing(prepared: Prepared, is_automatic: bool) -> list[str]:
    features, components = prepared.preparation.features, prepared.preparation.components
    sentences = []
    if logged := prepared.preparation.logged:
        sentences.append(f"A logarithm was taken of {listed(logged, _MOST_NAMED)}.")
    if any(isinstance(feature, NumberFeature) for feature in features):
        sentences.append(_SCALING[prepared.scale])
    if is_automatic and prepared.scale == "standard":
        sentences.append("Any column of just two numbers counted as a category.")
    if ordinals := [feature.column for feature in features if feature.role == "ordinal"]:
        sentences.append(
            f"Ordered answers ({listed(ordinals, _MOST_NAMED)}) were numbered by step."
        )
    if categories := [
        feature.column for feature in features if isinstance(feature, CategoryFeature)
    ]:
        sentences.append(
            f"Categories ({listed(categories, _MOST_NAMED)}) were given an axis for each value, "
            "and at most half the variance of a number."
        )
    if prepared.battery:
        sentences.append(
            f"{listed(prepared.battery, _MOST_NAMED)} are on one scale, and share one deviation."
        )
    if prepared.selection.weight:
        sentences.append(f"Rows were weighted by {prepared.selection.weight.name}.")
    if components:
        sentences.append(
            f"The rows were reduced to {counted(len(components.shares), 'principal component')}, "
            f"with {components.shares.sum():.0%} of the variance."
        )
    return [*sentences, *prepared.warnings, *prepared.encoded.warnings]
