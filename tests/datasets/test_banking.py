import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from seaml_lib.datasets import DataUnavailable, banking, load_banking77


def test_without_the_model_the_message_names_it_and_the_extra(data_dir, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(DataUnavailable, match=r'extra "text".*MiniLM'):
        load_banking77(data_dir)


@pytest.fixture
def vocabulary(tmp_path):
    """A tokenizer of digits that pads and cuts at 128 tokens, as the model's file does."""
    pytest.importorskip("tokenizers", reason="needs the text extra")
    settings = {
        "version": "1.0",
        "added_tokens": [],
        "truncation": {"direction": "Right", "max_length": 128, "strategy": "LongestFirst", "stride": 0},
        "padding": {"strategy": {"Fixed": 128}, "direction": "Right", "pad_id": 0, "pad_token": "0"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": {str(digit): digit for digit in range(9)}, "unk_token": "0"},
    }
    path = tmp_path / "tokenizer.json"
    path.write_text(json.dumps(settings))
    return path


def test_a_text_is_the_unit_mean_of_its_first_256_tokens(vocabulary, monkeypatch):
    vectors = np.random.default_rng(0).normal(size=(9, 384))
    network = SimpleNamespace(run=lambda _, inputs: [vectors[inputs["input_ids"]]])
    hub = SimpleNamespace(hf_hub_download=lambda *_, **__: vocabulary)
    monkeypatch.setitem(sys.modules, "huggingface_hub", hub)
    monkeypatch.setitem(sys.modules, "onnxruntime", SimpleNamespace(InferenceSession=lambda _: network))
    tokens = [[1, 2], [3], [4, 5], [6] * 128 + [7] * 128 + [8] * 10]
    texts = [" ".join(map(str, row)) for row in tokens]
    sums = np.array([vectors[row[:256]].sum(axis=0) for row in tokens])
    found = banking._embed_texts(texts, "model", "revision", banking.MAX_TOKENS, True)
    np.testing.assert_allclose(found, sums / np.linalg.norm(sums, axis=1, keepdims=True))
