"""What topics can be asked for."""

from centroidal.support.options import Option

MODEL = Option(
    "model",
    "file",
    help="Topics: another encoder, as a folder or a .zip with an ONNX file and tokenizer.json.",
)
VECTORS = Option("vectors", "file", help="Topics: your own embeddings, one for each row.")
TOPIC_OPTIONS = (
    Option("text", "text", None, "Topics: the column of texts.", label="Text column"),
    Option("meaning", "flag", False, "Topics: go by the texts' meaning, and not by their words."),
    MODEL,
    VECTORS,
    Option("ignore_words", "texts", (), "Topics: words or phrases that must not count."),
)
