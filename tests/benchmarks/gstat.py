"""R's gstat with its automatic variogram, for the benchmarks that are set beside it."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

_SCRIPT = """
suppressMessages(library(gstat))
rows <- read.csv("rows.csv", header = FALSE, col.names = c("case", "check", "x", "y", "value"))
for (case in split(rows, rows$case)) {
  known <- case[case$check == 0, ]
  checks <- case[case$check == 1, ]
  kriged <- tryCatch({
    lags <- variogram(value ~ 1, ~ x + y, known)
    model <- fit.variogram(lags, vgm(c("Sph", "Exp", "Mat")), fit.kappa = TRUE)
    krige(value ~ 1, ~ x + y, known, checks, model, debug.level = 0)[c("var1.pred", "var1.var")]
  }, error = function(error) matrix(NA, nrow(checks), 2))
  write.table(kriged, "kriged.txt", append = TRUE, row.names = FALSE, col.names = FALSE, na = "nan")
}
"""


def gstat_kriging(cases):
    """The mean and standard deviation at the checks of each (xy, values, checks). NaN where gstat fails.

    None if ``Rscript`` is not on the path.
    """
    if not shutil.which("Rscript"):
        return None
    rows = [
        np.column_stack([np.full((len(at), 2), (case, check)), at, np.broadcast_to(known, len(at))])
        for case, (xy, values, checks) in enumerate(cases)
        for check, (at, known) in enumerate([(xy, values), (checks, 0)])
    ]
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "rows.csv"), np.vstack(rows), delimiter=",")
        Path(folder, "krige.R").write_text(_SCRIPT)
        subprocess.run(["Rscript", "krige.R"], cwd=folder, check=True, capture_output=True)
        mean, variance = np.loadtxt(Path(folder, "kriged.txt")).T
    ends = np.cumsum([len(checks) for _xy, _values, checks in cases])[:-1]
    return np.split(np.array([mean, np.sqrt(variance.clip(1e-30))]), ends, axis=1)
