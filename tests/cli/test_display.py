import sys

from geohazard.cli.display import Terminal
from geohazard.results.result import Result


def test_one_screen_shows_each_alert_once(tmp_path, monkeypatch):
    with (tmp_path / "screen").open("w") as screen, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", screen)
        patch.setattr(sys, "stderr", screen)
        terminal = Terminal()
        terminal.warning("Floor: NOT CHECKED")
        terminal.warning("A gap.")
        terminal.result(Result(summary=["NOT CHECKED", "Floor", "  Low.", "  NOT CHECKED", "Roof", "  Low."]))
    shown = (tmp_path / "screen").read_text().splitlines()
    assert shown == ["Warning: A gap.", "NOT CHECKED", "Floor", "  Low.", "Roof", "  Low."]
