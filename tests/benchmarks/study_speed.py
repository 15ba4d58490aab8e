"""Times the released sample study as a whole process, beside an earlier checkout.

    python -m tests.benchmarks.study_speed OLD_CHECKOUT [--repeats 3] [--fine]

The earlier checkout writes the sample, so both run the same study. The rerun has another risk, no maps and
no report, and goes into the folder of a first run. Times are the least of the repeats, imports included.
``--fine`` adds the peak memory of ``floor`` at cells of 4, 2 and 1 m. Linux and macOS only.
"""

import argparse
import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]


def installed(checkout, folder):
    """A copy with its bytecode, as pip leaves it."""
    compileall.compile_dir(shutil.copytree(checkout / "geohazard", folder / "geohazard"), quiet=1)
    return folder


def measure(checkout, folder, *arguments):
    """Seconds on the clock, seconds of processor time, and the largest process in MB."""
    command = [sys.executable, "-m", "geohazard", *arguments]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    with tempfile.TemporaryFile() as said:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=said, stderr=said)
        _pid, status, usage = os.wait4(process.pid, 0)
        if status:
            said.seek(0)
            sys.exit(said.read().decode()[-2000:])
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--fine", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        checkouts = {"old": installed(arguments.old, folder / "old"), "new": installed(ROOT, folder / "new")}
        measure(checkouts["old"], folder, "sample", ".")
        study = (folder / "study.toml").read_text(encoding="utf-8")
        bare = study.replace("risk = 0.2", 'risk = 0.1\nmaps = "none"\nreport = false')
        (folder / "bare.toml").write_text(bare, encoding="utf-8")
        cases, found = {"whole study": "study.toml", "rerun": "bare.toml"}, {}
        for repeat in range(arguments.repeats):
            for case, file in cases.items():
                for age, checkout in checkouts.items():
                    taken = measure(checkout, folder, "run", file, "-o", f"{age}{repeat}")
                    found.setdefault((case, age), []).append(taken)
        print("| | Before (s) | Now (s) | Ratio | Processor time (s) |\n|---|---|---|---|---|")
        for case in cases:
            old, new = ([min(each) for each in zip(*found[case, age], strict=True)] for age in checkouts)
            used = f"{old[1]:.1f} to {new[1]:.1f}"
            print(f"| {case} | {old[0]:.1f} | {new[0]:.1f} | {old[0] / new[0]:.1f} | {used} |")
        for size in ("4", "2", "1") if arguments.fine else ():
            inputs = "boreholes_with_factors.gpkg --boundary boundary.geojson --faults faults.geojson"
            settings = f"--faces faces.geojson --cell-size {size} -o fine{size}"
            seconds, _, peak = measure(checkouts["new"], folder, "floor", *inputs.split(), *settings.split())
            print(f"floor at {size} m: {peak:.0f} MB, {seconds:.0f} s")


if __name__ == "__main__":
    main()
