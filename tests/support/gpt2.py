"""distilgpt2 as the transformers library runs it, from the hub's own files."""

from lessons.language_lab.download import MODEL, REVISION


def reference_gpt2(folder, **options):
    """Returns the tokenizer and the model. Their files are kept in the folder."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    source = {"revision": REVISION, "cache_dir": folder / "transformers"}
    model = AutoModelForCausalLM.from_pretrained(MODEL, **source, **options)
    return AutoTokenizer.from_pretrained(MODEL, **source), model.eval().requires_grad_(False)
