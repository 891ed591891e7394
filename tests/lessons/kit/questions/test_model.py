import numpy as np
import pytest

from engine.embeddings.sentences import encode
from lessons.kit.ask import model
from lessons.kit.copies import mapped
from lessons.kit.lab import DownloadFailed

SENTENCES = ["Why is my loss NaN?", "what's a gradiant", "½ of 神经 café", "why", "What is a bias?"]


def test_the_encoder_agrees_with_transformers(host):
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    try:
        model.fetch(host)
    except DownloadFailed as error:
        pytest.skip(str(error))
    shape = {"hidden_size": 384, "num_hidden_layers": 6, "intermediate_size": 1536}
    bert = transformers.BertModel(transformers.BertConfig(num_attention_heads=12, **shape)).eval()
    record = mapped(model.copy_path(host))
    bert.load_state_dict({name: torch.tensor(record[name][0]) for name in bert.state_dict()})
    vocabulary = model.tokenizer_of(model.copy_path(host)).get_vocab()
    batch = transformers.BertTokenizer(vocabulary)(SENTENCES, padding=True, return_tensors="pt")
    with torch.no_grad():
        sums = (bert(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1)
    expected = torch.nn.functional.normalize(sums).numpy()
    # Our GELU is the tanh approximation.
    np.testing.assert_allclose(model.sentence_vectors(host, SENTENCES), expected, atol=1e-3)


def test_without_layers_it_is_the_mean_of_the_normalized_tokens():
    weights = {
        "embeddings.word_embeddings.weight": np.array([[3.0, 1.0], [0.0, 4.0]]),
        "embeddings.position_embeddings.weight": np.zeros((3, 2)),
        "embeddings.token_type_embeddings.weight": np.zeros((1, 2)),
        "embeddings.LayerNorm.weight": np.array([9.0, 3.0]),
        "embeddings.LayerNorm.bias": np.array([0.0, 5.0]),
    }
    np.testing.assert_allclose(encode(weights, np.array([[0, 0, 1]]), heads=1), [[0.6, 0.8]])
