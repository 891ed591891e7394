"""Imported by the process that workers are forked from, so that all share one copy of the code."""

import gc

import bot.work.process  # noqa: F401
from lessons.catalog import built_in

built_in()
gc.freeze()  # or each worker's collector would write to the shared pages, and so copy them
