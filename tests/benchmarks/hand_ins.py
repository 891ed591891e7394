"""The dearest hand-in of any notebook, with known mistakes or an unknown one."""

import time

from bot.learning.code.jobs import HandInJob
from bot.settings import Settings
from bot.work.process import prepare_to_compute
from lessons.notebooks.topics import NOTEBOOKS
from tests.benchmarks.measure import report
from tests.support.learners_code import RIGHT, wrong_codes
from tests.support.notebooks import done, upload


def seconds_for(name, code):
    job, start = HandInJob(file=upload(done(name, code)), learner="Ada"), time.process_time()
    job.run(Settings().host, lambda share: None)
    return time.process_time() - start


def main():
    prepare_to_compute()
    slowest = {}
    for name in NOTEBOOKS:
        unknown = RIGHT[name][0].replace("    return ", "    return 1.1 * ")
        codes = [unknown, *(code for code, _ in wrong_codes(name))]
        slowest[name] = max(seconds_for(name, code) for code in codes)
    name = max(slowest, key=slowest.get)
    report("The dearest hand-in of a notebook", slowest[name], "s", at_most=1, detail=name)
