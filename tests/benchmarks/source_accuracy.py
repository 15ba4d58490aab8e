"""Accuracy of the source model on real samples: python tests/benchmarks/source_accuracy.py DATA_FOLDER

Pingdingshan: labelled rows without repeated ion vectors, six ions and pH. Folds are scikit-learn's shuffled
``StratifiedKFold(5)`` or ``StratifiedGroupKFold(5)`` by mine, seed 0, and scores are pooled over them.
Xujiazhuang: 40 labelled rows and six ions.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import accuracy_score, f1_score, log_loss
from sklearn.model_selection import LeaveOneOut, StratifiedGroupKFold, StratifiedKFold
from xgboost import XGBClassifier

from geohazard import InputError, SourceModel
from geohazard.geology.synthetic.records import water_samples
from geohazard.terms.ions import UNITS
from geohazard.terms.vocabulary import recognise

IONS = ["NaK", "Ca", "Mg", "HCO3", "SO4", "Cl"]
FACTORS = [*IONS, "pH"]
MODELS = {
    "linear discriminant": LinearDiscriminantAnalysis,
    "XGBoost, the paper's optimum": lambda: XGBClassifier(
        n_jobs=1, n_estimators=43, max_depth=3, learning_rate=0.3814
    ),
    "default": lambda: SourceModel(cv=0),
}


def pingdingshan(folder):
    samples = pd.read_csv(folder / "pingdingshan_water_source.csv").dropna(subset="source")
    return samples.drop_duplicates(IONS).reset_index(drop=True)


def like_the_paper(samples):
    """160 samples of the paper's three kinds of source: two limestones and the coal measures' sandstone."""
    kinds = ["cambrian_limestone", "taiyuan_limestone", "permian_sandstone"]
    return samples[samples["source"].isin(kinds)].sample(160, random_state=0)


def random_folds(y, seed=0):
    return list(StratifiedKFold(5, shuffle=True, random_state=seed).split(y, y))


def held_out(make, X, y, splits, groups=None):
    probabilities = np.zeros((len(y), y.max() + 1))
    for train, test in splits:
        grouped = {} if groups is None else {"groups": groups[train]}
        probabilities[test] = make().fit(X.iloc[train], y[train], **grouped).predict_proba(X.iloc[test])
    return probabilities / probabilities.sum(axis=1, keepdims=True)


def scores(y, probabilities):
    named = probabilities.argmax(axis=1)
    return np.array(
        [accuracy_score(y, named), f1_score(y, named, average="macro"), log_loss(y, probabilities)]
    )


def row(*cells):
    def text(cell):
        return cell if isinstance(cell, str) else ", ".join(f"{number:.3f}" for number in np.atleast_1d(cell))

    print("| " + " | ".join(map(text, cells)) + " |", flush=True)


def header(*cells):
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def classification(large, small, mines):
    (X, y), (few, sources) = large, small
    by_mine = list(StratifiedGroupKFold(5, shuffle=True, random_state=0).split(X, y, mines))
    header(
        "accuracy, macro F1, log loss",
        "random folds",
        "seeds 1 to 5",
        "by mine",
        "Xujiazhuang, leave one out",
        "Xujiazhuang, 5 folds x 10",
    )
    for name, make in MODELS.items():
        seeded = [scores(y, held_out(make, X, y, random_folds(y, seed))) for seed in range(6)]
        repeated = [
            scores(sources, held_out(make, few, sources, random_folds(sources, seed))) for seed in range(10)
        ]
        one_out = scores(sources, held_out(make, few, sources, LeaveOneOut().split(few)))
        row(
            name,
            seeded[0],
            np.mean(seeded[1:], axis=0),
            scores(y, held_out(make, X, y, by_mine)),
            one_out,
            np.mean(repeated, axis=0),
        )
    row(
        "default, told the mines",
        "",
        "",
        scores(y, held_out(MODELS["default"], X, y, by_mine, mines)),
        "",
        "",
    )


def left_out_sources(X, y):
    """The mean share called unknown among the samples of a source that the model never saw."""
    models = ((SourceModel(cv=0).fit(X[y != code], y[y != code]), X[y == code]) for code in np.unique(y))
    return [np.mean(model.predict(strangers) == -1) for model, strangers in models]


def mixtures(X, y, count=100):
    """Two held-out samples of different sources, mixed 10:90 to 90:10."""
    rng, results = np.random.default_rng(0), []
    for train, test in random_folds(y):
        pairs = np.array([rng.choice(np.unique(y[test]), 2, replace=False) for _ in range(count)])
        members = np.array([[rng.choice(test[y[test] == code]) for code in pair] for pair in pairs])
        shares = rng.uniform(0.1, 0.9, (count, 1)) * [1, -1] + [0, 1]
        mixed = pd.DataFrame((X.to_numpy()[members] * shares[..., None]).sum(axis=1), columns=X.columns)
        found = SourceModel(cv=0).fit(X.iloc[train], y[train]).mixing_shares(mixed)
        mean, low, high = (
            np.take_along_axis(found.filter(regex=f"^{part}share_").to_numpy(), pairs, 1)
            for part in ("", "least_", "most_")
        )
        answered = np.where(np.isnan(mean), np.nan, 1)
        results.append(
            [
                np.abs(mean - shares),
                np.abs(1 / (y.max() + 1) - shares),
                answered * ((low <= shares) & (shares <= high)),
                high - low,
                np.isnan(mean),
            ]
        )
    return np.nanmean(results, axis=(0, 2, 3))


def lone_samples(X, y):
    """Each sample as a sheet of its own, in each unit, for a model in mg/L."""
    model = SourceModel(cv=0).fit(X, y)
    header("one sample in", "headed", "read rightly", "refused", "misread")
    cases = [(unit, label) for unit in UNITS for label in dict.fromkeys([unit, "", "mg/L"])]
    for unit, label in cases:
        sheet = X[IONS] / [recognise(f"{ion} {unit}").scale for ion in IONS]
        sheet, outcomes = sheet.add_suffix(f" {label}".rstrip()), []
        for index in sheet.index:
            try:
                outcomes.append(0 if model.read(sheet.loc[[index]])[1].unit == unit else 2)
            except InputError:
                outcomes.append(1)
        row(unit, label or "no unit", *np.bincount(outcomes, minlength=3) / len(outcomes))


def main(folder):
    warnings.simplefilter("ignore")
    large, made = pingdingshan(folder), water_samples(np.random.default_rng(0))
    small = pd.read_csv(folder / "xujiazhuang_water_source.csv").dropna(subset="source")
    tables = {
        name: (samples[columns], pd.factorize(samples["source"], sort=True)[0])
        for name, samples, columns in [
            ("Pingdingshan", large, FACTORS),
            ("Xujiazhuang", small, IONS),
            ("synthetic", made, made.select_dtypes("number").columns),
        ]
    }
    classification(tables["Pingdingshan"], tables["Xujiazhuang"], large["mine"].to_numpy())
    header(
        "table",
        "accuracy, confidence",
        "set: coverage, size",
        "unknown: known sources",
        "unknown: each source left out",
    )
    for name, (X, y) in tables.items():
        model = SourceModel().fit(X, y)
        coverage, size, unknown = model.checks_.values()
        row(
            name,
            [model.validation_["accuracy"], model.validation_["confidence"]],
            [coverage, size],
            unknown,
            left_out_sources(X, y),
        )
    header(
        "mixtures",
        "error of a share",
        "of equal shares",
        "90 % interval holds",
        "its width",
        "no shares given",
    )
    for name, (X, y) in tables.items():
        row(name, *mixtures(X, y))
    lone_samples(*tables["Pingdingshan"])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
