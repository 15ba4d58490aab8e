"""Speed of the source model: python tests/benchmarks/source_speed.py DATA_FOLDER

Search: CLSSA with 60 sparrows and 100 iterations, on five folds of 160 Pingdingshan samples of three sources.
The plain loop calls ``cross_val_score(XGBClassifier(...))`` for every candidate, on one thread, which is
its fastest at this size; its time is the mean over 60 of the candidates that the search asked for,
times their number.

Identification: one sample, from a model of all Pingdingshan samples, as a whole process, best of five. It is
set beside a process that only imports the libraries which that command loads.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.model_selection import PredefinedSplit, cross_val_score
from source_accuracy import FACTORS, like_the_paper, pingdingshan
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier

from geohazard import SourceModel
from geohazard.learning.search import METHODS
from geohazard.models.source.published import SPACE, tuner


def seconds(work, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def search_times(samples):
    rows = like_the_paper(samples)
    trainer = SourceModel().trainer(rows[FACTORS], rows["source"])
    matrix, classes, folds, asked = trainer.matrix, trainer.classes, trainer.folds, []

    def watched(arena):
        objective = arena.objective
        arena.objective = lambda positions: asked.extend(positions) or objective(positions)
        return METHODS["clssa"](arena)

    def plain_loop():
        for position in np.random.default_rng(0).choice(asked, 60):
            settings = {axis.name: axis.snap(value) for axis, value in zip(SPACE, position, strict=True)}
            model = XGBClassifier(**settings, n_jobs=1)
            cross_val_score(model, matrix, classes, cv=PredefinedSplit(folds), scoring="neg_log_loss")

    ours = seconds(lambda: tuner(matrix, classes, 3, folds).tune(watched, population=60, iterations=100))
    with threadpool_limits(1):
        return len(asked), ours, seconds(plain_loop) / 60 * len(asked)


def process_time(*arguments):
    return seconds(lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True), 5)


def main(folder):
    warnings.simplefilter("ignore")
    samples = pingdingshan(folder)
    count, search, loop = search_times(samples)
    model = SourceModel()
    training = seconds(lambda: model.fit(samples[FACTORS], samples["source"]))
    with tempfile.TemporaryDirectory() as scratch:
        saved, sheet = Path(scratch, "model.json"), Path(scratch, "sheet.csv")
        model.save(saved)
        samples[FACTORS].head(1).to_csv(sheet, index=False)
        command = process_time("-m", "geohazard", "identify", saved, sheet)
    imports = process_time("-c", "import pandas, sklearn.base")
    print("| job | GeoHazard, s | compared with | s | ratio |\n|---|---|---|---|---|")
    against = f"plain loop | {loop:.0f} | {loop / search:.0f}x faster"
    print(f"| published search, {count:,} candidates | {search:.1f} | {against} |")
    print(f"| default trained and validated, {len(samples)} samples | {training:.1f} | | | |")
    against = f"imports alone | {imports:.2f} | {command / imports:.2f}x as long"
    print(f"| identify one sample | {command:.2f} | {against} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
