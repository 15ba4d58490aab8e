"""The paper's comparison of searches: python tests/benchmarks/source_searches.py DATA_FOLDER

On 160 Pingdingshan samples of three sources, at the paper's budget, over five held-out fifths.
"""

import sys
from pathlib import Path

from source_accuracy import FACTORS, header, like_the_paper, pingdingshan, row

from geohazard.models.source.comparison import compare_searches, function_trials


def main(folder):
    samples = like_the_paper(pingdingshan(folder))
    table = compare_searches(samples[FACTORS], samples["source"], repeats=5).table
    shown = ["macro_precision", "macro_recall", "macro_f1", "macro_f1_std", "log_loss"]
    header("method", *shown)
    for name, scores in table[shown].iterrows():
        row(name, *scores)
    header("function", "shifted", "least value: SSA, CLSSA", "iterations to 0.001: SSA, CLSSA")
    for (name, shifted), curves in function_trials().items():
        reached = (curves < 0.001).idxmax().where(curves.iloc[-1] < 0.001)
        row(name, str(shifted), curves.iloc[-1], reached)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
