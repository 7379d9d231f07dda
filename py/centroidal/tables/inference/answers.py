"""Where an answer in words lies on its scale, in English and German."""

import functools
import re
import unicodedata
from typing import NamedTuple

from centroidal.tables.columns import category_key
from centroidal.tables.inference.numerals import take_apart

YES = frozenset({"yes", "y", "true", "t", "1", "ja", "oui", "sí", "si", "wahr"})
NO = frozenset({"no", "n", "false", "f", "0", "nein", "non", "falsch"})
# Each family's words for its upper pole, and for its lower.
_POLES = {
    "agreement": ("agree|true|zu|zustimmung|zutreffend", "disagree|untrue|ab|ablehnung"),
    "support": ("support|approve|favou?r", "oppose|disapprove"),
    "satisfaction": (
        "satisfied|happy|zufrieden|glucklich",
        "(dis|un)satisfied|unhappy|unzufrieden|unglucklich",
    ),
    "likelihood": ("likely|probable|wahrscheinlich", "unlikely|improbable|unwahrscheinlich"),
    "importance": ("important|wichtig", "unimportant|unwichtig"),
    "interest": ("interested|interessiert", "uninterested|uninteressiert"),
    "use": ("useful|helpful|nutzlich|hilfreich", "useless|unhelpful|nutzlos"),
    "confidence": ("confident|familiar|comfortable", "unfamiliar|uncomfortable"),
    "quality": ("good|gut", "poor|bad|schlecht"),
    "change": ("better|besser", "worse|schlechter"),
    "feeling": ("positive?", "negative?"),
    "ease": ("easy|einfach|leicht", "difficult|hard|schwer|schwierig"),
    "level": ("high|hoch", "low|niedrig|gering"),
    "size": ("large|big|gross", "small|klein"),
}
# How far from the middle a word puts its pole. The bare pole is at 1.
_STRENGTHS = {
    "extremely|completely|totally|entirely|absolutely|ausserst|extrem|vollig|vollkommen": 3,
    "strongly|very|highly|extra|much|fully|definitely|all|sehr|stark|voll|ganz|gar|uberhaupt"
    "|absolut|viel|x": 2,
    "mostly|quite|fairly|ziemlich|uberwiegend|weitgehend": 0.8,
    "moderately|massig": 0.6,
    "somewhat|rather|tend|partly|partially|eher|teilweise": 0.5,
    "slightly|little|etwas": 0.4,
}
_NEGATIONS = {"not", "dont", "nicht", "wenig", "weniger", "kaum"}
_FILLERS = {"i", "do", "to", "at", "a", "so", "too", "ich", "stimme", "trifft", "lehne", "und"}
_MIDDLE = re.compile(
    r"neutral|neither( .*)?|undecided|medium|middle|mid|moderate|average|fair|ok(ay)?|normal"
    r"|(about the )?same|teils teils|teilweise|weder( .*)?|unentschieden|mittel(massig)?"
    r"|durchschnittlich|(ich )?(stimme|trifft) weder .*"
)
# Rising, from the place of the first. Words between the same commas mean the same.
_LADDERS = {
    "frequency": (
        0,
        "never|nie|niemals, almost never|hardly ever|very rarely|fast nie|sehr selten,"
        "rarely|seldom|selten, occasionally|gelegentlich, sometimes|manchmal,"
        "about half the time, often|frequently|oft|haufig, very often|very frequently|sehr oft"
        "|sehr haufig, usually|mostly|most of the time|meistens, almost always|fast immer,"
        "always|all the time|immer",
    ),
    "rhythm": (
        0,
        "never|nie, rarely|less often|selten|seltener, yearly|annually|once a year|jahrlich,"
        "quarterly|(a few|several) times a year|vierteljahrlich, less than monthly"
        "|less than once a month, monthly|once a month|monatlich|einmal (im|pro) monat,"
        "fortnightly|(twice|[2-4a-z ]+ times) (a|per) month|(mehrmals|[2-4 ]+mal) (im|pro) monat,"
        "weekly|once a week|wochentlich|einmal (die|pro) woche,"
        "(twice|[2-6a-z ]+ times) (a|per) week|(mehrmals|[2-6 ]+mal) (die|pro) woche,"
        "daily|every day|once a day"
        "|taglich, several times a day|mehrmals taglich",
    ),
    "amount": (
        0,
        "none|not at all|(gar|uberhaupt) nicht, a little|slightly|mild|kaum|wenig,"
        "some|somewhat|etwas, moderate(ly)?|massig|mittelmassig, quite a bit|ziemlich,"
        "a lot|very|very much|severe|sehr|stark, a great deal|extreme(ly)?|sehr stark",
    ),
    "certainty": (
        0,
        "definitely not|auf keinen fall|bestimmt nicht, probably not|wahrscheinlich nicht"
        "|eher nein,"
        "maybe|possibly|might or might not|vielleicht, probably( yes)?|wahrscheinlich|eher ja,"
        "definitely( yes)?|auf jeden fall|bestimmt",
    ),
    "standing": (
        0,
        "(far|well) below average, low(er)?, below average|lower middle|unterdurchschnittlich,"
        "average|middle|durchschnittlich, above average|upper middle|uberdurchschnittlich,"
        "high|upper, (far|well) above average",
    ),
    "skill": (0, "beginner|novice|anfanger, intermediate, advanced|fortgeschritten, experte?"),
    "stars": (1, ",".join(f"{count} (stars?|sterne?)" for count in range(1, 6))),
    "garment": (0, "xxs, xs, s, m, l, xl, xxl|2xl, xxxl|3xl"),
    "mark": (0, "ungenugend, mangelhaft, ausreichend, befriedigend, gut, sehr gut"),
    "quality": (-3, "terrible|awful"),
    "level": (3, "urgent|critical|dringend|kritisch"),
}
_EXCELLENT = re.compile("excellent|outstanding|ausgezeichnet|hervorragend")
_NO_ANSWER = re.compile(
    r"(i )?(dont|do not) know|dk|not sure|unsure|no (opinion|answer|response)|cant say|refused"
    r"|prefer not to (say|answer)|not applicable|does not apply|unknown|(ich )?weiss (es )?nicht"
    r"|keine (angabe|antwort|meinung)|k a|kann ich nicht (sagen|beurteilen)"
)
_NUMBERED = re.compile(r"\(?(-?\d{1,2})(?:\s*[-\N{EN DASH}=:.)(]\s*|\s+)(\D+)|(\D+)\((\d{1,2})\)")
_RANGE = re.compile(r"(\D{0,4}\d.*?) ?(?:[-\N{EN DASH}]|to|bis unter|bis) ?(\D{0,4}\d.*)")
_LONGEST = 60


class Place(NamedTuple):
    """Steps sort by `at`, and then by `lean`."""

    at: float
    lean: int = 0


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", category_key(text)).encode("ascii", "ignore").decode()
    return " ".join(re.findall(r"[a-z0-9]+", letters.replace("'", "")))


def is_no_answer(text: str) -> bool:
    return _NO_ANSWER.fullmatch(_plain(numbered(text)[1])) is not None


def numbered(text: str) -> tuple[float | None, str]:
    """The number and the words of "1 - Never", of "Never (1)", or of either alone."""
    if re.fullmatch(r"-?\d{1,2}", text):
        return float(text), ""
    found = _NUMBERED.fullmatch(text)
    return (float(found[1] or found[4]), found[2] or found[3]) if found else (None, text)


def band_of(text: str) -> Place | None:
    """For "18-24", "under 18" and "65+", and for a plain number among such."""
    if len(text) > _LONGEST:
        return None
    if ends := _RANGE.fullmatch(text):
        low, high = take_apart(ends[1]), take_apart(ends[2])
        if low and high:
            # In "10-20k", the letter is for both ends.
            start = low.amount * (10**high.exponent if not low.exponent else 1)
            start = start if start < high.amount else low.amount
            return Place(start, 2) if start < high.amount else None
    form = take_apart(text)
    return Place(form.amount, 3 * form.side) if form else None


@functools.lru_cache(maxsize=1024)
def places_of(text: str) -> dict[str, Place]:
    """Its place in each family of scales that has such an answer."""
    if len(text) > _LONGEST or not (plain := _plain(text)):
        return {}
    if _MIDDLE.fullmatch(plain):
        places = dict.fromkeys(_POLES, Place(0))
    else:
        places = {"quality": Place(3)} if _EXCELLENT.fullmatch(plain) else _at_a_pole(plain.split())
    for family, (first, ladder) in _LADDERS.items():
        for place, step in enumerate(ladder.split(","), first):
            if re.fullmatch(step.strip(), plain):
                places[family] = Place(place)
    return places


def _at_a_pole(words: list[str]) -> dict[str, Place]:
    strengths, rest = [], []
    for word in words:
        own = [strength for pattern, strength in _STRENGTHS.items() if re.fullmatch(pattern, word)]
        strengths += own
        rest += [] if own or word in _FILLERS or word in _NEGATIONS else [word]
    if len(rest) != 1:
        return {}
    strength = max(strengths, default=1)
    if _NEGATIONS & set(words):
        is_mild = re.search(r"(not|nicht) (very|so|too|sehr|ganz)|wenig|kaum", " ".join(words))
        strength = -0.5 if is_mild else -strength
    return {
        family: Place(sign * strength)
        for family, poles in _POLES.items()
        for sign, pattern in zip((1, -1), poles, strict=True)
        if re.fullmatch(pattern, rest[0])
    }


def is_step(text: str) -> bool:
    """Whether a cell among plain numbers is a named step or a band of the same scale."""
    number, words = numbered(text.strip())
    return (number is not None and bool(places_of(words))) or bool(
        _RANGE.fullmatch(text) and band_of(text)
    )
