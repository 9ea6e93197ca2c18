import sys
from types import SimpleNamespace

import numpy as np
import pytest

from seaml_lib.datasets import DataUnavailable, banking, load_banking77


def test_without_the_model_the_message_names_it_and_the_extra(data_dir, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(DataUnavailable, match=r'extra "text".*MiniLM'):
        load_banking77(data_dir)


def test_a_text_is_the_unit_mean_of_its_own_tokens_whatever_the_padding(monkeypatch):
    vectors = np.random.default_rng(0).normal(size=(9, 384))

    def encode_batch(texts):
        padded = [[*map(int, text), 0, 0, 0][:4] for text in texts]
        return [SimpleNamespace(ids=ids, attention_mask=np.sign(ids)) for ids in padded]

    network = SimpleNamespace(run=lambda _, inputs: [vectors[inputs["input_ids"]]])
    tokenizer = SimpleNamespace(from_file=lambda _: SimpleNamespace(encode_batch=encode_batch))
    for name, module in {
        "huggingface_hub": SimpleNamespace(hf_hub_download=lambda *_, **__: ""),
        "onnxruntime": SimpleNamespace(InferenceSession=lambda _: network),
        "tokenizers": SimpleNamespace(Tokenizer=tokenizer),
    }.items():
        monkeypatch.setitem(sys.modules, name, module)
    sums = np.array([vectors[rows].sum(axis=0) for rows in ([1, 2], [3], [4, 5], [6, 7, 8])])
    found = banking._embed(["12", "3", "45", "678"], "model", "revision", True)
    np.testing.assert_allclose(found, sums / np.linalg.norm(sums, axis=1, keepdims=True))
