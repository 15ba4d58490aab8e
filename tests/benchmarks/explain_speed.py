"""How the time to explain a model grows with the rows, and how it compares with shap's own explainer.

    python -m tests.benchmarks.explain_speed

The model is the default KDE-Bayes, trained on 80 holes with six factors. Times are processor seconds.
"""

import time
import warnings

import numpy as np
import pandas as pd

from geohazard import WaterClassModel, explain_model


def timed(job):
    start = time.process_time()
    result = job()
    return time.process_time() - start, result


def holes(count, seed):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(count, 6)), columns=list("abcdef"))


def trained():
    factors, noise = holes(80, 0), np.random.default_rng(1).normal(size=80)
    return WaterClassModel(cv=0).fit(factors, np.exp(factors @ [1, 0.6, -0.5, 0.3, 0, 0] + noise - 1))


if __name__ == "__main__":
    import shap

    from geohazard.models.explanation import _background

    warnings.simplefilter("ignore")
    model = trained()
    explainer = shap.KernelExplainer(model.outputs, _background(model))
    plain, expected = timed(lambda: explainer.shap_values(holes(10, 2).to_numpy(), l1_reg=False, silent=True))
    print("| rows | seconds | ms a row | times as fast as shap | largest difference |\n|---|---|---|---|---|")
    for count in (80, 800):
        seconds, found = timed(lambda count=count: explain_model(model, holes(count, 2)))
        each, difference = seconds / count, np.abs(found.values[:10] - expected).max()
        print(f"| {count} | {seconds:.2f} | {1000 * each:.1f} | {plain / 10 / each:.0f} | {difference:.0e} |")
