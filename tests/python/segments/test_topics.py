import json

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score

from centroidal.segments.recipes import topics
from centroidal.segments.topics.terms import learn_terms
from centroidal.support.errors import InputError
from centroidal.tables.read import read_table
from centroidal.work import finish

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
    found = finish(topics.find_topics(table_of([*cards, "", "?!", "n/a", *fees]), "text", 2))
    first, second = found.labels[0], found.labels[-1]
    assert first != second
    assert found.labels.tolist() == [first] * 3 + [-1] * 3 + [second] * 3
    assert all(found.terms[first][0] in text.casefold() for text in cards)


def test_the_saved_model_scores_old_and_new_texts(table_of):
    texts = [text for group in SCRIPTS["latin"] for text in group]
    found = finish(topics.find_topics(table_of(texts), "text", 2))
    model = json.loads(json.dumps(found.model))
    labels, distances = finish(topics.score(model, table_of([*texts, "Card gone", "unheard"])))
    assert labels.tolist() == [*found.labels, found.labels[0], -1]
    assert distances[:6].tolist() == found.distances.tolist()


@pytest.mark.parametrize(
    "damage",
    [
        {"terms": 3},
        {"rarities": [1]},
        {"centers": []},
        {"centers": [{"terms": [99], "weights": [1]}]},
    ],
)
def test_a_damaged_model_is_refused(table_of, damage):
    table = table_of(SCRIPTS["latin"][0])
    with pytest.raises(InputError, match="damaged"):
        finish(topics.score(finish(topics.find_topics(table, "text", 1)).model | damage, table))


def test_function_words_neither_form_nor_name_topics(table_of):
    openings = ["why is it that my", "can you please do the"]
    texts = [f"{opening} {thing}" for thing in ("card lost", "fee refund") for opening in openings]
    found = finish(topics.find_topics(table_of(texts), "text", 2))
    assert sorted(found.terms) == [["card", "lost"], ["fee", "refund"]]


def test_too_little_to_cluster(table_of):
    with pytest.raises(InputError, match="at most 3 topics"):
        finish(topics.find_topics(table_of(SCRIPTS["latin"][0]), "text", 4))
    with pytest.raises(InputError, match="holds no words"):
        finish(topics.find_topics(table_of(["!!", "??"]), "text", 1))


def test_banking_questions_at_least_as_well_as_scikit_learn(data):
    table = finish(read_table(data / "real/banking77-test.csv"))
    column, truth = topics.text_column(table), table.column("category").codes
    theirs = KMeans(77, n_init=3, random_state=0).fit(
        TfidfVectorizer().fit_transform(table.texts(column))
    )
    ours = finish(topics.find_topics(table, column, 77))
    assert normalized_mutual_info_score(truth, ours.labels) > normalized_mutual_info_score(
        truth, theirs.labels_
    )
