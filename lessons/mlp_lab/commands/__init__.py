"""The commands of the multilayer lab, a file for each group."""

from lessons.mlp_lab.commands import settings
from lessons.mlp_lab.commands.columns import columns, how_it_was_read
from lessons.mlp_lab.commands.data import set_dataset, upload
from lessons.mlp_lab.commands.experiments import compare, sweep, why
from lessons.mlp_lab.commands.looks import inspect
from lessons.mlp_lab.commands.runs import animate, baseline, export, history, last_look, train
from lessons.mlp_lab.commands.settings import load, resample, set_dropout, tune
from lessons.mlp_lab.commands.use import cutoff, predict

COMMANDS = (
    set_dropout,
    resample,
    set_dataset,
    train,
    why,
    settings.set_layers,
    settings.set_activation,
    settings.set_optimizer,
    settings.set_learning_rate,
    tune,
    baseline,
    last_look,
    predict,
    cutoff,
    inspect,
    upload,
    columns,
    how_it_was_read,
    export,
    compare,
    sweep,
    history,
    load,
    animate,
)
