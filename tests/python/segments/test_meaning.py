import json

import numpy as np
import onnxruntime
import pandas as pd
import pytest
import tokenizers
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import centroidal
from centroidal.cli import main
from centroidal.segments.topics.embedding.encoders import USUAL_NAME, USUAL_REVISION
from centroidal.segments.topics.embedding.meaning import embed_texts
from centroidal.work import finish
from segmenting import messages, read_csv, write_csv

pytestmark = pytest.mark.filterwarnings("ignore::centroidal.ClusteringWarning")
PETS = [
    "My dog keeps barking",
    "A puppy chewed the sofa",
    "Our kitten sleeps all day",
    "The cat hates baths",
]
MONEY = [
    "Interest rates went up",
    "I need a mortgage",
    "Which bank offers loans",
    "Savings earn so little",
]


def test_vectors_are_the_masked_means_of_the_networks_output(encoder):
    texts = [
        *PETS,
        "",
        "?!",
        PETS[0],
        "A much longer sentence, which has many more tokens than the rest",
    ]
    found = finish(embed_texts(texts, None, None))
    assert not found.vectors[4:6].any() and found.vectors[0].tolist() == found.vectors[6].tolist()
    assert found.vectors.tolist() == finish(embed_texts(texts, encoder, 1)).vectors.tolist()
    padded = (
        tokenizers.Tokenizer.from_file(str(encoder / "tokenizer.json")).compile().encode(texts[-1])
    )
    feeds = {
        "input_ids": padded.ids,
        "attention_mask": padded.attention_mask,
        "token_type_ids": padded.type_ids,
    }
    session = onnxruntime.InferenceSession(encoder / "onnx/model_quantized.onnx")
    states = session.run(None, {name: np.array([each]) for name, each in feeds.items()})[0][0]
    mean = states[np.array(padded.attention_mask) > 0].mean(axis=0)
    assert found.vectors[-1] @ mean / np.linalg.norm(mean) > 0.98


def test_texts_without_a_common_word_are_grouped_and_a_saved_model_scores_more(encoder, tmp_path):
    found = centroidal.segment(pd.DataFrame({"note": PETS + MONEY}), 2, text="note", meaning=True)
    assert adjusted_rand_score([0] * 4 + [1] * 4, found.labels) == 1
    found.save(tmp_path / "model.json")
    record = json.loads((tmp_path / "model.json").read_text())["topics"]["encoder"]
    assert (record["name"], record["revision"]) == (USUAL_NAME, USUAL_REVISION)
    later = pd.DataFrame({"note": ["hamster", "", "credit and debt"]})
    assert centroidal.load_model(tmp_path / "model.json").predict(later).tolist() == [
        found.labels[0],
        -1,
        found.labels[4],
    ]


def test_other_languages_and_long_texts_are_reported(encoder):
    german = ["Meine Karte wurde gestern gestohlen", "Die Überweisung ist nicht angekommen"]
    assert finish(embed_texts(PETS + MONEY, None, None)).warnings == ()
    cut, foreign = finish(embed_texts([*german, "word " * 400], None, None)).warnings
    assert cut.startswith("1 of the texts") and "not look English" in foreign


def test_a_folder_that_is_no_encoder_is_refused(encoder, tmp_path):
    with pytest.raises(centroidal.InputError, match=r"lacks an \.onnx file"):
        finish(embed_texts(PETS, tmp_path, None))
    (tmp_path / "model.onnx").write_bytes(b"junk")
    (tmp_path / "tokenizer.json").write_bytes((encoder / "tokenizer.json").read_bytes())
    with pytest.raises(centroidal.InputError, match="cannot be run"):
        finish(embed_texts(PETS, tmp_path, None))


def test_own_vectors_form_the_topics_and_the_texts_name_them(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table, kinds = messages(150)
    write_csv(tmp_path / "t.csv", table)
    np.save(
        "v.npy", vectors := np.eye(20)[kinds] + np.random.default_rng(0).normal(0, 0.1, (150, 20))
    )
    assert (
        main(["cluster", "t.csv", "--vectors", "v.npy", "--out", "a.csv", "--save-model", "m.json"])
        == 0
    )
    rows = read_csv(tmp_path / "a.csv")
    assert adjusted_rand_score(kinds, rows["cluster"]) == 1
    assert "parcel" in rows["cluster_name"][kinds.tolist().index(1)].lower()
    assert main(["predict", "m.json", "t.csv", "--vectors", "v.npy", "--out", "b.csv"]) == 0
    assert read_csv(tmp_path / "b.csv") == rows
    np.save("v.npy", vectors[1:])
    assert (
        main(["predict", "m.json", "t.csv"])
        == main(["cluster", "t.csv", "--vectors", "v.npy"])
        != 0
    )
    assert "--vectors has 149 rows" in capsys.readouterr().err


def test_public_intents_are_recovered(encoder, data):
    frame = pd.read_csv(data / "real/clinc-travel-kitchen.csv")
    for k, least in ((30, 0.8), (None, 0.7)):
        assert (
            adjusted_rand_score(frame.intent, centroidal.segment(frame, k, meaning=True).labels)
            >= least
        )
    frame = pd.read_csv(data / "real/banking77-test.csv")
    assert (
        normalized_mutual_info_score(
            frame.category, centroidal.segment(frame, 77, meaning=True).labels
        )
        >= 0.79
    )
