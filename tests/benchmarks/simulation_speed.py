"""CPU seconds for 100 realisations of 80 holes on 200,000 cells, beside gstat's sequential simulation.

``python -m tests.benchmarks.simulation_speed RSCRIPT [REALISATIONS]``, where RSCRIPT is an R that has gstat.
Both get the same exponential variogram. gstat uses 24 neighbours, and draws all realisations in one call.
"""

import subprocess
import sys
import time

import numpy as np

from geohazard import Grid, Kriging, Variogram
from tests.spatial.fields import gaussian_field

GSTAT = """
suppressMessages(library(gstat)); holes <- read.table("stdin", col.names = c("x", "y", "z"))
cells <- expand.grid(x = seq(5, 4995, 10), y = seq(5, 3995, 10)); sp::gridded(cells) <- ~x + y
sp::coordinates(holes) <- ~x + y; model <- vgm(1, "Exp", 1000, 0.05)
spent <- system.time(krige(z ~ 1, holes, cells, model, nmax = 24, nsim = %d, debug.level = 0))
cat(spent[[1]] + spent[[2]])
"""

if __name__ == "__main__":
    rng, count = np.random.default_rng(0), int(sys.argv[2]) if len(sys.argv) > 2 else 100
    xy = rng.uniform(0, (5000, 4000), (80, 2))
    values, grid = gaussian_field(rng, xy, length=3000, nugget=0.05), Grid(0, 4000, 10, (400, 500))
    seconds = {}
    for title, variogram in {"given": Variogram("exponential", 3000, 1, 0.05), "fitted": None}.items():
        start = time.process_time()
        Kriging(variogram).fit(xy, values).simulate(grid, count, random_state=0)
        seconds[title] = time.process_time() - start
    holes = "\n".join(" ".join(map(str, row)) for row in np.column_stack([xy, values])) + "\n"
    script = [sys.argv[1], "-e", (GSTAT % count).strip().replace("\n", "; ")]
    gstat = float(subprocess.run(script, input=holes, text=True, capture_output=True, check=True).stdout)
    for title, ours in seconds.items():
        print(f"{title} variogram: {ours:.2f} s, gstat {gstat:.1f} s, {gstat / ours:.0f} times as fast")
