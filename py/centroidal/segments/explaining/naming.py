"""What sets each segment apart, and a name that says so."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from centroidal.segments.explaining.profiles import Measure, Profile

_NOTABLE, _EXTREME = 0.3, 1.5  # deviations
_MOST_TRAITS, _WORDS_IN_NAME = 4, 2
_CUSTOMER_WORDS = {
    "Recency": ("recent", "lapsed"),
    "Frequency": ("occasional", "frequent"),
    "Monetary": ("small spend", "large spend"),
}
_LONGEST_PART = 32
_VAGUE_LEVELS = {
    "yes",
    "no",
    "true",
    "false",
    "other",
    "none",
    "unknown",
    "low",
    "medium",
    "high",
    "(blank)",
}


@dataclass(frozen=True)
class Trait:
    words: str  # for a name: "high Income"
    detail: str  # "Income: 72,400 (overall 52,200)"
    effect: float


def find_traits(profiles: Sequence[Profile], segment: int) -> list[Trait]:
    """The segment's strongest departures from the average, in the columns that formed it."""
    traits = []
    for profile in profiles:
        if not (profile.forms and profile.measures):
            continue
        measure = max(profile.measures, key=lambda measure: round(measure.effects[segment], 9))
        effect = measure.effects[segment]
        if (abs(effect) if measure.level is None else effect) >= _NOTABLE:
            subject = (
                profile.column if measure.level is None else f"{profile.column} is {measure.level}"
            )
            detail = f"{subject}: {measure.shown[segment]} (overall {measure.overall})"
            traits.append(Trait(_words(profile, measure, effect), detail, effect))
    return sorted(traits, key=lambda trait: -round(abs(trait.effect), 9))[:_MOST_TRAITS]


def _words(profile: Profile, measure: Measure, effect: float) -> str:
    column = _short(profile.column)
    if measure.level is None:
        low, high = ("early", "late") if profile.role == "date" else ("low", "high")
        return f"{'very ' * (abs(effect) >= _EXTREME)}{high if effect > 0 else low} {column}"
    level = measure.level
    stands_alone = sum(map(str.isalpha, level)) > 2 and level.lower() not in _VAGUE_LEVELS
    return _short(level) if stands_alone else f"{column} {_short(level)}"


def _short(text: str) -> str:
    """Without a unit or a remark in brackets, and on one line."""
    words = " ".join((text.partition(" (")[0] or text).replace("_", " ").split())
    return words if len(words) <= _LONGEST_PART else words[: _LONGEST_PART - 1] + "…"


def customer_names(profiles: Sequence[Profile], k: int) -> list[str]:
    """For the RFM recipe, where "high Recency" would suggest the opposite of what it means."""
    effects = {profile.column: profile.measures[0].effects for profile in profiles if profile.forms}
    parts: list[list[str]] = [[] for _ in range(k)]
    for column, (low, high) in _CUSTOMER_WORDS.items():
        for words, effect in zip(parts, effects.get(column, ()), strict=False):
            if abs(effect) >= _NOTABLE:
                words.append("very " * (abs(effect) >= _EXTREME) + (high if effect > 0 else low))
    return suggest_names(parts, len(_CUSTOMER_WORDS))


def suggest_names(parts: Sequence[Sequence[str]], least: int = _WORDS_IN_NAME) -> list[str]:
    """A name for each segment, from as many of its `parts` as tell it from the others."""

    def name(segment: int, count: int) -> str:
        text = ", ".join(parts[segment][:count]) or "near the average"
        return text[0].upper() + text[1:]

    names = [name(segment, least) for segment in range(len(parts))]
    for count in range(least + 1, _MOST_TRAITS + 1):
        uses = Counter(names)
        names = [name(j, count) if uses[text] > 1 else text for j, text in enumerate(names)]
    uses = Counter(names)
    return [f"{text} ({j})" if uses[text] > 1 else text for j, text in enumerate(names)]
