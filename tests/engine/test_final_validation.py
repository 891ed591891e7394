import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.mlp.training import train_many
from lessons.kit.array_store import ArrayStore
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.model import hyperparameters_for
from lessons.mlp_lab.recipe import Recipe


@pytest.mark.parametrize("settings", [{}, {"batch_norm": True}, {"patience": 1}])
def test_runs_end_the_same_without_the_validation_curve(settings):
    recipes = [Recipe(optimizer="sgd", activation="linear", lr=lr, **settings) for lr in (0.1, 100)]
    data = load_data(recipes[0], ArrayStore())
    runs = [hyperparameters_for(recipe, data, 6) for recipe in recipes]
    whole, brief = (
        train_many(runs, [recipe.streams() for recipe in recipes], data, val_curve=wanted)
        for wanted in (True, False)
    )
    for full, short in zip(whole, brief, strict=True):
        assert (short.kept_epoch, short.diverged_at) == (full.kept_epoch, full.diverged_at)
        measured = ~np.isnan(short.val_loss)
        assert measured[short.kept_epoch]
        assert_allclose(short.val_loss[measured], full.val_loss[measured], rtol=1e-5)
