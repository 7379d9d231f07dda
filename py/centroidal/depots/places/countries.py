"""Which country a list of places is in, where the list does not say."""

import re
from collections import Counter

import numpy as np

from centroidal.depots.geometry import EARTH, nearest_on_earth
from centroidal.depots.places.addresses import split_address
from centroidal.depots.places.gazetteer import Country, Gazetteer
from centroidal.depots.places.keys import code_keys, district_keys, name_keys
from centroidal.depots.places.matching import match_codes
from centroidal.depots.places.placing import Lookup, Whereabouts

_SAMPLE, _MOST_BY_TOWNS = 200, 4
_INLAND_KM, _SOME = 15, 0.25
_FITS = 0.8  # the share of the places that a country must know
_RIVALS = 0.85  # with this share of the best country's evidence, another one fits too


def fitting_countries(gazetteer: Gazetteer, asked: Whereabouts) -> list[Country]:
    """The best first. More than one means that the list does not tell them apart."""
    n = len(asked.codes)
    sample = asked.take(range(0, n, n // _SAMPLE + 1))
    texts = [town or address for town, address in zip(sample.towns, sample.addresses, strict=True)]
    split = [split_address(text) for text in texts]
    codes = [code or each.code for code, each in zip(sample.codes, split, strict=True)]
    shortlist = _by_codes(gazetteer, [code for code in codes if code])
    if any(texts):
        shortlist += _by_towns(gazetteer, [each.rest for each in split])
        # As columns, the towns of addresses are looked up even where their codes are known.
        doubted = [
            f"{code} {each.rest}" if code and not own else address
            for code, own, each, address in zip(
                codes, sample.codes, split, sample.addresses, strict=True
            )
        ]
        sample = sample._replace(addresses=doubted if not any(sample.towns) else sample.addresses)
    evidence = {
        country: _evidence(country, sample, gazetteer) for country in dict.fromkeys(shortlist)
    }
    best = max(evidence.values(), default=0)
    fitting = [country for country, own in evidence.items() if own and own >= _RIVALS * best]
    return sorted(fitting, key=lambda country: -evidence[country])


def _evidence(country: Country, sample: Whereabouts, gazetteer: Gazetteer) -> int:
    found = Lookup(country, sample, gazetteer.country_keys)
    is_known, towns = found.is_coded, found.towns
    more = 0
    if towns:
        has_code = np.array([bool(key) for key in found.codes.keys]) & bool(country.codes.keys)
        is_known = is_known | (towns.best >= 0)
        more = int(
            (np.where(has_code, found.agrees, towns.best >= 0) * (1 + towns.has_region)).sum()
        )
    return int(is_known.sum()) + 2 * more if is_known.mean() >= _FITS else 0


def _by_codes(gazetteer: Gazetteer, codes: list[str]) -> list[Country]:
    shares = {}
    for country in gazetteer.countries.values() if codes else ():
        # Only the lists whose codes look like these are unpacked.
        few = district_keys(code_keys(codes[:: len(codes) // 10 + 1], country.code), country.code)
        if country.digits:
            is_alike = any(key.isdigit() and 0 <= country.digits - len(key) <= 2 for key in few)
        else:
            is_alike = not all(map(str.isdigit, few))
        if is_alike:
            shares[country] = np.isfinite(match_codes(country, codes).radii).mean()
    least = max(_FITS, _RIVALS * max(shares.values(), default=0))
    return [country for country, share in shares.items() if share >= least]


def _by_towns(gazetteer: Gazetteer, texts: list[str]) -> list[Country]:
    cities, countries = gazetteer.cities, list(gazetteer.countries.values())
    names = [part for text in texts for part in text.split(",")]
    names += [re.sub(r"\s+\w\w\s*$", "", name) for name in names]
    votes = Counter(
        int(cities.regions[row])
        for key in sorted(set(name_keys(names)))
        for row in cities.named(key)
    )
    return [countries[number] for number, _ in votes.most_common(_MOST_BY_TOWNS)]


def lies_among(country: Country, coordinates: np.ndarray) -> bool:
    """Whether many of these places are in the country, as far as its postcodes show."""
    some = EARTH.embed(coordinates[:: len(coordinates) // _SAMPLE + 1])
    if not len(codes := EARTH.embed(country.codes.coordinates)):
        return False
    return bool((nearest_on_earth(some, codes)[1] < _INLAND_KM).mean() > _SOME)
