"""The command on a Chinese Windows. `.ci/windows` runs this under Wine."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

import pytest
import rasterio

pytestmark = pytest.mark.skipif(
    sys.platform != "win32" or ctypes.windll.kernel32.GetACP() != 936, reason="needs a Chinese Windows"
)
ROOT = Path(__file__).parents[2]


def run_sample(output):
    command = [
        sys.executable,
        "-m",
        "geohazard",
        "run",
        "sample_layers/synthetic_mine/study.toml",
        "-o",
        output,
    ]
    as_on_windows = {
        name: value for name, value in os.environ.items() if not name.startswith(("LANG", "LC_"))
    }
    return subprocess.run(command, cwd=ROOT, env=as_on_windows, capture_output=True, encoding="gbk")


def test_the_sample_study_speaks_chinese_and_a_rerun_names_the_open_file(tmp_path):
    output = tmp_path / "5 煤 结果"
    done = run_sample(output)
    assert done.returncode == 0, done.stderr
    assert "综合" in done.stdout
    assert "km2" in done.stdout
    assert "\\x" not in done.stdout + done.stderr
    assert "底板" in (output / "report.html").read_text(encoding="utf-8")
    assert not list(output.rglob(".geohazard-[0-9]*"))
    with rasterio.open(output / "combined_zones.tif") as zoning:
        assert {2, 4} <= set(zoning.read(1).flat)
        refused = run_sample(output)
    assert refused.returncode == 2
    # A run that had begun would have warned of the synthetic data.
    (message,) = refused.stderr.splitlines()
    assert "combined_zones.tif" in message
