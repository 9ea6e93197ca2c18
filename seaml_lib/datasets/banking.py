"""Banking77: customers' questions to a bank, by intent, as sentence embeddings."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from seaml_lib.datasets.download import DataDir, DataUnavailable, cached, is_offline, locate
from seaml_lib.linalg import Array

BANKING_FILES = ("banking77/train.csv", "banking77/test.csv")
MODEL, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"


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
    tables = [pd.read_csv(locate(file, data_dir, download)) for file in BANKING_FILES]
    embed, offline = cached(_embed, "offline"), is_offline() or not download
    return [(embed(list(t["text"]), MODEL, REVISION, offline), t["category"].to_numpy(str)) for t in tables]


def _embed(texts: list[str], model: str, revision: str, offline: bool) -> Array:
    """The mean of each text's token vectors, scaled to unit length."""
    try:
        from huggingface_hub import hf_hub_download
        from onnxruntime import InferenceSession
        from tokenizers import Tokenizer

        weights, vocabulary = (
            hf_hub_download(model, file, revision=revision, local_files_only=offline)
            for file in ("onnx/model.onnx", "tokenizer.json")
        )
    except (ImportError, OSError) as error:
        raise DataUnavailable(
            f'Embedding Banking77 needs the extra "text" (pip install ".[text]" in the checkout) and one '
            f"download of the model {model}, which the paper profile makes ({type(error).__name__})."
        ) from error
    network, tokenizer = InferenceSession(weights), Tokenizer.from_file(vocabulary)
    encoder: Any = getattr(tokenizer, "compile", lambda: tokenizer)()  # tokenizers 1.0 added this step
    tokens = pd.Series([each.ids[: sum(each.attention_mask)] for each in encoder.encode_batch(texts)])
    rows = np.empty((len(texts), 384))
    for _, batch in tokens.groupby(tokens.map(len)):  # texts of one length need no padding
        ids = np.array(list(batch), dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        rows[batch.index] = network.run(None, inputs)[0].mean(axis=1)
    return normalize(rows)
