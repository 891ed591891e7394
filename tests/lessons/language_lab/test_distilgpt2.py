import os

import numpy as np
import pytest

from engine.transformer.generation import Sampling
from engine.transformer.network import forward, logits
from engine.transformer.parameters import Architecture
from lessons.kit.lab import DownloadFailed, Host
from lessons.kit.reply import Refusal
from lessons.language_lab import download
from lessons.language_lab.writing import HIDDEN, as_written_by, candidate, go_on, visible
from tests.support.gpt2 import reference_gpt2

TEXTS = [
    "a",
    "Mr Zorblat went home. Later, Mr Zor",
    "I'd've  paid $1,234.50\tfor it!\n\nWouldn’t YOU? ",
    "👩‍👩‍👧 ❤️ 🇰🇪",
    "naïve café Straße Привет 你好 مرحبا नमस्ते",
    "def f(x): return x**2 <|endoftext|> \x7f\xa0\xad",
]


@pytest.fixture(scope="module")
def reference(distilgpt2, host):
    pytest.importorskip("transformers")
    return reference_gpt2(host.data_dir, attn_implementation="eager")


@pytest.mark.parametrize("text", TEXTS)
def test_ids_logits_and_attention_agree_with_transformers(distilgpt2, reference, text):
    tokenizer, model = reference
    ids = tokenizer(text, return_tensors="pt").input_ids
    assert distilgpt2.encode(text) == ids[0].tolist()
    assert distilgpt2.decode(ids[0].tolist()) == text
    theirs = model(ids, output_attentions=True)
    ours = forward(distilgpt2.transformer, ids.numpy())
    scores = logits(distilgpt2.transformer, ours.outputs)
    np.testing.assert_allclose(scores, theirs.logits, atol=2e-3)
    np.testing.assert_allclose(ours.attention, np.stack(theirs.attentions, axis=1), atol=1e-4)


def test_greedy_writing_agrees_with_transformers(distilgpt2, reference):
    tokenizer, model = reference
    prompt = tokenizer("Once upon a time", return_tensors="pt")
    theirs = model.generate(**prompt, max_new_tokens=8, do_sample=False)[0].tolist()
    ours = go_on(distilgpt2, theirs[:4], Sampling(0), np.random.default_rng(0), 8)
    assert [token for token, _ in ours] == theirs[4:]


def test_the_weights_are_mapped_and_not_copied(distilgpt2):
    assert isinstance(distilgpt2.transformer.flat.base, np.memmap)
    assert len(distilgpt2.transformer.flat) == download.ARCHITECTURE.parameter_count == 81_912_576


def test_part_of_a_character_is_shown_as_its_bytes(distilgpt2):
    assert distilgpt2.pieces(distilgpt2.encode("a cat🙂")) == [
        "a",
        " cat",
        r"\xf0\x9f",
        r"\x99\x82",
    ]
    assert visible(" a\n\x00") == r"␣a↵\x00"


@pytest.mark.parametrize(("text", "cause"), [("🙂" * 33, "66 tokens"), ("Oh, SHIT!", "rude")])
def test_a_long_or_rude_prompt_is_refused(distilgpt2, text, cause):
    with pytest.raises(Refusal, match=cause):
        distilgpt2.read(text)


def test_a_harmless_phrase_is_read_and_written_on_from_but_excuses_nothing_else(distilgpt2):
    prompt = distilgpt2.read("Moby-Dick was written by").tolist()
    [(drawn, _)] = go_on(distilgpt2, prompt, Sampling(0), np.random.default_rng(0), 1)
    assert candidate(distilgpt2, prompt, drawn) != HIDDEN
    for text in ("Moby Dick is a Dick", "Moby Dickhead"):
        with pytest.raises(Refusal, match="rude"):
            distilgpt2.read(text)


def test_a_listed_word_is_not_finished_even_where_it_is_the_favourite(distilgpt2):
    prompt, model = distilgpt2.encode("You son of a"), distilgpt2.transformer
    favourite = logits(model, forward(model, np.array([prompt])).outputs[0, -1]).argmax()
    assert distilgpt2.piece(favourite) == " bitch"
    assert candidate(distilgpt2, prompt, favourite) == HIDDEN
    [(drawn, _)] = go_on(distilgpt2, prompt, Sampling(0), np.random.default_rng(0), 1)
    assert drawn != favourite
    [ending] = distilgpt2.encode("it")
    assert candidate(distilgpt2, distilgpt2.encode("Oh sh"), ending) == HIDDEN
    assert candidate(distilgpt2, distilgpt2.encode("Oh ex"), ending) == "it"


def test_a_models_text_cannot_leave_its_block_or_ping():
    block = as_written_by("a model", "``` @everyone\n<@1>").split("\n")[1:]
    assert block == ["```", "''' ＠everyone ↵ <＠1>", "```"]


@pytest.mark.parametrize(("content", "cause"), [(None, "tokenizer.json"), ("{}", "isn't that of")])
def test_a_hosts_folder_must_hold_this_model(tmp_path, content, cause):
    if content:
        (tmp_path / "tokenizer.json").write_text(content)
    host = Host(tmp_path / "data", {"language_model": tmp_path})
    with pytest.raises(DownloadFailed, match=cause):
        download.fetch(host)
    assert not download.DISTILGPT2.is_ready(host)


@pytest.mark.parametrize("name", [download.WEIGHTS, download.TOKENIZER])
def test_a_file_that_is_cut_short_is_made_again(tmp_path, monkeypatch, name):
    small = Architecture(vocabulary=2, context=2, width=2, heads=1, layers=1)
    monkeypatch.setattr(download, "ARCHITECTURE", small)
    monkeypatch.setattr(download, "SHA256", {})
    monkeypatch.setattr(download, "_flat_row", lambda path: [bytes(4 * small.parameter_count)])
    (tmp_path / download.TOKENIZER).write_text('{"model": {}}')
    host = Host(tmp_path / "data", {"language_model": tmp_path})
    download.fetch(host)
    os.truncate(download.folder_of(host) / name, 8)
    assert not download.DISTILGPT2.is_ready(host)
    download.fetch(host)
    assert download.DISTILGPT2.is_ready(host)
