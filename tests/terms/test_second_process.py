import os
import subprocess
import sys
import time
import warnings
from concurrent.futures import wait
from pathlib import Path

import matplotlib
import pytest

from geohazard.errors import DataWarning, InputError
from geohazard.report.chapter import Plot
from geohazard.terms.cache import ahead, cache_in, remembered
from geohazard.terms.second_process import SecondProcess
from geohazard.terms.text import _, use_language

pytestmark = pytest.mark.skipif(not SecondProcess.possible(), reason="needs two cores")


@remembered
def whose(number):
    if number < 0:
        raise InputError("negative")
    print("noise")
    warnings.warn("noted", DataWarning, stacklevel=2)
    return os.getpid(), _("Zones")


def draw(figure):
    figure.subplots().plot([0, 1, 4])


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.setattr("geohazard.terms.codec._name_of", lambda kind: kind.__name__)


def test_the_answer_comes_from_there_with_its_language_and_warnings():
    with cache_in(None) as cache, use_language("zh"):
        ahead(whose, 1)
        wait(cache.begun.values())
        with pytest.warns(DataWarning, match="noted"):
            process, word = whose(1)
        child = cache.second._process
    assert (process != os.getpid(), word) == (True, "分区") and child.poll() is not None


@pytest.mark.filterwarnings("ignore::geohazard.errors.DataWarning")
def test_an_error_or_a_dead_process_leaves_the_call_to_this_one():
    with cache_in(None) as cache:
        ahead(whose, -1)
        wait(cache.begun.values())
        with pytest.raises(InputError, match="negative"):
            whose(-1)
        cache.second._process.kill()
        ahead(whose, 2)
        wait(cache.begun.values())
        assert whose(2)[0] == os.getpid()


def test_a_plot_is_the_same_from_either_process_whatever_the_scripts_style():
    with cache_in(None) as cache:
        Plot("", draw).begin()
        (there,) = [future.result().result for future in cache.begun.values()]
    with matplotlib.rc_context({"lines.linewidth": 9}):
        assert Plot("", draw).render("png") == there


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_it_needs_no_main_guard_and_ends_with_a_killed_parent(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os\nfrom geohazard.terms.second_process import SecondProcess\n"
        "second = SecondProcess()\nprint(second.submit(os.getpid).result(), flush=True)\n"
        "os.kill(os.getpid(), 9)"
    )
    status = Path(
        "/proc", subprocess.run([sys.executable, script], capture_output=True).stdout.decode().strip()
    )
    assert status.name.isdigit()
    for _try in range(100):
        if not status.exists() or not (status / "cmdline").read_bytes():
            return
        time.sleep(0.05)
    pytest.fail("the second process is still running")
