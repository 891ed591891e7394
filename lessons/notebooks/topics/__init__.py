"""The notebooks, in the course's order. Each has its text in a .toml file of its name."""

from lessons.notebooks.topics import adam, attention, batch_norm, dense, dropout, momentum, softmax

NOTEBOOKS = {
    each.NOTEBOOK.name: each.NOTEBOOK
    for each in (softmax, momentum, adam, dense, batch_norm, dropout, attention)
}


def notebooks_of(lab: str) -> list[str]:
    return [name for name, notebook in NOTEBOOKS.items() if notebook.lab == lab]
