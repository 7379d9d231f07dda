import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import (
    adjusted_rand_score,
    homogeneity_score,
    normalized_mutual_info_score,
    silhouette_score,
)

from centroidal.segments.exporting.report import report_html
from centroidal.segments.model import predict
from centroidal.segments.options import OPTIONS
from centroidal.segments.recipes.choice import follow_recipe
from centroidal.segments.topics.phrases import stem
from centroidal.segments.topics.scoring import score_topics
from centroidal.segments.topics.terms import learn_terms
from centroidal.segments.topics.texts import text_column
from centroidal.support.errors import InputError
from centroidal.support.options import check_options
from centroidal.tables.read import read_table
from centroidal.work import finish
from segmenting import messages, scored, segmented, write_csv

SCRIPTS = {
    "latin": (
        ["my card was lost", "lost CARD again", "a card, lost!"],
        ["refund the fee", "fee refund please", "<b>Refund</b> this fee"],
    ),
    "cyrillic": (
        ["карта потеряна", "моя Карта потеряна", "потеряна карта вчера"],
        ["верните комиссию", "комиссию верните мне", "верните эту комиссию"],
    ),
    "han": (
        ["我的银行卡丢了", "银行卡丢失", "昨天丢了银行卡"],
        ["请退还手续费", "手续费太高", "退还手续费吧"],
    ),
    "devanagari": (
        ["मेरा कार्ड खो गया", "कार्ड खो गया है", "कल कार्ड खो गया"],
        ["शुल्क वापस करें", "कृपया शुल्क वापस", "शुल्क वापस चाहिए"],
    ),
    "thai": (
        ["บัตรหายเมื่อวาน", "ฉันทำบัตรหาย", "บัตรหายอีก"],
        ["ขอคืนค่าธรรมเนียม", "ค่าธรรมเนียมแพง", "คืนค่าธรรมเนียมด้วย"],
    ),
}


def topics_in(table, k, **options):
    return finish(follow_recipe(table, check_options(OPTIONS, {"text": "text", "k": k, **options})))


@pytest.fixture
def table_of(tmp_path):
    def read(texts):
        lines = ["id,text", *(f'{row},"{text}"' for row, text in enumerate(texts))]
        (tmp_path / "texts.csv").write_text("\n".join(lines), encoding="utf-8")
        return finish(read_table(tmp_path / "texts.csv"))

    return read


def test_weights_agree_with_scikit_learn():
    texts = [
        "Red fish, red FISH, blue",
        "blue sky near a fish",
        "dark sky turns red",
        "near dark end",
    ]
    vocabulary, rows = finish(learn_terms(texts))
    theirs = TfidfVectorizer(min_df=2, sublinear_tf=True)
    np.testing.assert_allclose(rows.dense(), theirs.fit_transform(texts).toarray(), atol=1e-4)
    assert vocabulary.terms == theirs.get_feature_names_out().tolist()


@pytest.mark.parametrize("script", SCRIPTS)
def test_any_script(table_of, script):
    cards, fees = SCRIPTS[script]
    found = topics_in(table_of([*cards, "", "?!", "n/a", *fees]), 2)
    first, second = found.labelling.labels[0], found.labelling.labels[-1]
    assert first != second
    assert found.labelling.labels.tolist() == [first] * 3 + [-1] * 3 + [second] * 3
    assert all(found.terms[first][0] in text.casefold() for text in cards)


def test_the_saved_model_scores_old_and_new_texts(table_of):
    texts = [text for group in SCRIPTS["latin"] for text in group]
    found = topics_in(table_of(texts), 2)
    model = json.loads(json.dumps(found.model.topics))
    labels, distances, _ = finish(score_topics(model, table_of([*texts, "Card gone", "unheard"])))
    assert labels.tolist() == [*found.labelling.labels, found.labelling.labels[0], -1]
    assert distances[:6].tolist() == found.labelling.distances.tolist()


@pytest.mark.parametrize(
    "damage",
    [
        {"terms": 3},
        {"rarities": [1]},
        {"centers": []},
        {"cleaning": {"ignored": [3]}},
        {"vectors": [[1, 2]], "mean": [1], "encoder": None},
        {"centers": [{"terms": [99], "weights": [1]}]},
    ],
)
def test_a_damaged_model_is_refused(table_of, damage):
    table = table_of(SCRIPTS["latin"][0])
    with pytest.raises(InputError, match="damaged"):
        finish(score_topics(topics_in(table, 1).model.topics | damage, table))


def test_function_words_neither_form_nor_name_topics(table_of):
    openings = ["why is it that my", "can you please do the"]
    texts = [f"{opening} {thing}" for thing in ("card lost", "fee refund") for opening in openings]
    found = topics_in(table_of(texts), 2)
    assert sorted(found.terms) == [["card", "lost"], ["fee", "refund"]]


def test_too_little_to_cluster(table_of):
    with pytest.raises(InputError, match="at most 3 topics"):
        topics_in(table_of(SCRIPTS["latin"][0]), 4)
    with pytest.raises(InputError, match="holds no words"):
        topics_in(table_of(["!!", "??"]), 1)


def test_banking_questions_at_least_as_well_as_scikit_learn(data):
    table = finish(read_table(data / "real/banking77-test.csv"))
    column, truth = text_column(table), table.column("category").codes
    theirs = KMeans(77, n_init=3, random_state=0).fit(
        TfidfVectorizer().fit_transform(table.texts(column))
    )
    ours = topics_in(table, 77).labelling
    assert normalized_mutual_info_score(truth, ours.labels) > normalized_mutual_info_score(
        truth, theirs.labels_
    )


def test_an_export_is_grouped_by_its_texts_and_its_other_columns_describe(tmp_path):
    table, kinds = messages(240)
    table |= {
        "replies": np.arange(240) % 7,
        "product": np.array(["Card", "Parcel", "Login"])[kinds],
    }
    table |= {"created": np.datetime64("2025-01-01") + np.arange(240), "churn": (kinds == 1) * 1}
    found = segmented(path := write_csv(tmp_path / "t.csv", table))
    labels = found.labelling.labels
    assert found.columns == ("text",) and homogeneity_score(kinds, labels) == pytest.approx(1)
    assert {each.value for each in found.outcome.segments} == {0, 1}
    assert found.profiles[0].separation == pytest.approx(1)
    by_month = pd.crosstab(labels, pd.DatetimeIndex(table["created"]).month)
    assert found.trend.counts == by_month.to_numpy().tolist() and found.trend.months[0] == "2025-01"
    score = silhouette_score(finish(learn_terms(table["text"]))[1].dense(), labels, metric="cosine")
    assert (
        found.silhouettes.score == pytest.approx(score)
        and f"is {score:.2f}." in found.choice.reason
    )
    table |= {name: np.random.default_rng(0).normal(size=240) for name in "abc"}
    assert "grouped by topic" in segmented(write_csv(path, table), k=2).labelling.warnings[-1]


def test_handles_signatures_and_boilerplate_make_no_topics(tmp_path):
    table, kinds = messages(300)
    endings = [
        "\n\nKind regards,\nBilling Team North\nHarbour Street 4, Office 12",
        ". This message is confidential and meant only for its named recipient. Delete any copies.",
        " Sent from my iPhone",
        " ^JK",
    ]
    table["text"] = [
        f"@{('AcmeHelp', 'AcmeCares')[row % 2]} {text}{endings[row % 4]}"
        for row, text in enumerate(table["text"])
    ]
    found = segmented(path := write_csv(tmp_path / "t.csv", table), k=3)
    assert adjusted_rand_score(kinds, found.labelling.labels) == 1
    assert not {"acmehelp", "regards", "confidential", "iphone", "jk", "harbour"} & {
        *found.model.topics["terms"]
    }
    assert scored(found.model, path, tmp_path).labels.tolist() == found.labelling.labels.tolist()
    assert "parcel" not in segmented(path, k=3, ignore_words=["Parcel"]).model.topics["terms"]


def test_a_name_is_a_phrase_that_most_texts_bear_out_and_leftovers_are_other(table_of):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice([*"bcdfghklm"], 7)) for _ in range(90)]
    cards = [
        f"I have a {how} card since {day}"
        for how in ("lost", "stolen")
        for day in ("monday", "friday")
    ]
    others = ["the card fee is too high", "why a card fee"]
    noise = [" ".join(rng.choice(words, 4)) for _ in range(60)]
    found = topics_in(table_of(texts := cards * 10 + others * 20 + noise), 3)
    names = [found.labelling.names[found.labelling.labels[row]] for row in (0, 40, 80)]
    assert names[1:] == ["Card fee", "Other"]
    for j, card in enumerate(found.cards):
        own = [
            text for text, label in zip(texts, found.labelling.labels, strict=True) if label == j
        ]
        places = card.name.lower().replace(" or ", "|").split()
        bearing = np.mean([all(re.search(place, text) for place in places) for text in own])
        assert card.name == "Other" or 0.5 <= card.share == pytest.approx(bearing)


def test_forms_of_a_word_share_a_stem():
    assert (
        len({*map(stem, ["card", "cards"])}) == len({*map(stem, ["topped", "top", "topping"])}) == 1
    )
    assert stem("carry") != stem("car")


def test_many_intents_get_a_fine_k_and_themes(data):
    found = segmented(path := data / "real/clinc-travel-kitchen.csv")
    assert adjusted_rand_score(pd.read_csv(path).intent, found.labelling.labels) >= 0.45
    assert sorted(j for theme in found.themes for j in theme.topics) == [*range(found.choice.k)]


@pytest.mark.parametrize("texts", [["card"] * 5, ["card", "fee"], SCRIPTS["han"][0] * 2], ids=len)
def test_even_a_few_texts_get_a_report_with_a_map(table_of, texts):
    assert "t-SNE" in finish(report_html(topics_in(table_of(texts), None)))


def test_loose_texts_get_topics_that_can_be_named(table_of):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice([*"bcdfghklm"], 7)) for _ in range(1530)]
    subjects, chatter = words[:30], words[30:]
    texts = [
        " ".join([subjects[i % 30], "not really used", *rng.choice(chatter, 7)])
        for i in range(3000)
    ]
    names = topics_in(table_of(texts), None).labelling.names
    assert len({name.lower().split()[0] for name in names} & {*subjects}) >= 20
    assert not any(name.endswith(" not") for name in names)


def test_a_plural_is_in_the_topic_of_its_singular_also_in_new_texts(table_of):
    forms = ["fee", "fees", "battery", "batteries", "address", "addresses"]
    table = table_of([f"about the {word}" for word in forms] * 20)
    found = topics_in(table, 3)
    labels = found.labelling.labels
    assert labels[:6:2].tolist() == labels[1:6:2].tolist() and len({*labels}) == 3
    assert finish(predict(found.model, table)).labels.tolist() == labels.tolist()
