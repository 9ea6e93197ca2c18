"""Banking77: customers' questions to a bank, by intent, as sentence embeddings."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from seaml_lib.datasets.download import DataDir, DataUnavailable, cached, is_offline, locate
from seaml_lib.linalg import Array

BANKING_FILES = ("banking77/train.csv", "banking77/test.csv")
MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
DIMENSION = 384
MAX_TOKENS = 256  # the model's own setting; its tokenizer's file would cut at 128


def load_banking77(data_dir: DataDir = None, download: bool = True) -> list[tuple[Array, Array]]:
    """Load Banking77 as MiniLM embeddings. The first call needs the ``text`` extra, and takes a minute.

    Parameters
    ----------
    data_dir : path, default=None
        The folder to search before the downloads. None means the one that ``SEAML_DATA`` names.
    download : bool, default=True
        Whether the questions and the model, of 90 MB, may be downloaded. With ``SEAML_OFFLINE=1`` they never
        are.

    Returns
    -------
    train, test : tuple of (X, y)
        The collectors' split of 10,003 and 3,080 questions. Each row of ``X`` has 384 numbers and unit
        length, and ``y`` names its intent.

    Raises
    ------
    DataUnavailable
        If a file, the model or a package is missing; the message says how to get it.

    References
    ----------
    I. Casanueva, T. Temcinas, D. Gerz, M. Henderson and I. Vulic, "Efficient intent detection with dual
    sentence encoders", NLP for ConvAI 2020.

    Examples
    --------
    >>> from seaml_lib.datasets import load_banking77
    >>> (X, y), (X_test, y_test) = load_banking77()  # doctest: +SKIP
    >>> X_test.shape, str(y_test[0])  # doctest: +SKIP
    ((3080, 384), 'card_arrival')
    """
    paths = [locate(file, data_dir, download) for file in BANKING_FILES]
    offline = is_offline() or not download
    embed = cached(_embed_texts, "offline")
    parts = []
    for path in paths:
        table = pd.read_csv(path)
        X = embed(list(table["text"]), MODEL, REVISION, MAX_TOKENS, offline)
        parts.append((X, table["category"].to_numpy(str)))
    return parts


def _embed_texts(texts: list[str], model: str, revision: str, max_tokens: int, offline: bool) -> Array:
    """The mean of each text's token vectors, scaled to unit length."""
    try:
        from huggingface_hub import hf_hub_download
        from onnxruntime import InferenceSession

        weights = hf_hub_download(model, "onnx/model.onnx", revision=revision, local_files_only=offline)
        vocabulary = hf_hub_download(model, "tokenizer.json", revision=revision, local_files_only=offline)
        tokens = pd.Series(_tokenize(texts, Path(vocabulary), max_tokens))
    except (ImportError, OSError) as error:
        raise DataUnavailable(
            f'Embedding Banking77 needs the extra "text" (pip install ".[text]" in the checkout) and one '
            f"download of the model {model}, which the paper profile makes ({type(error).__name__})."
        ) from error
    network = InferenceSession(weights)
    rows = np.empty((len(texts), DIMENSION))
    for _, batch in tokens.groupby(tokens.map(len)):  # texts of one length need no padding
        ids = np.array(list(batch), dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        token_vectors = network.run(None, inputs)[0]
        rows[batch.index] = token_vectors.mean(axis=1)
    return normalize(rows)


def _tokenize(texts: list[str], vocabulary: Path, max_tokens: int) -> list[list[int]]:
    """The numbers of each text's tokens, without padding."""
    from tokenizers import Tokenizer

    settings = json.loads(vocabulary.read_bytes())
    settings["truncation"]["max_length"] = max_tokens
    settings["padding"] = None
    tokenizer: Any = Tokenizer.from_str(json.dumps(settings))  # its methods depend on the version
    if hasattr(tokenizer, "compile"):  # a step since tokenizers 1.0
        tokenizer = tokenizer.compile()
    return [list(encoding.ids) for encoding in tokenizer.encode_batch(texts)]
