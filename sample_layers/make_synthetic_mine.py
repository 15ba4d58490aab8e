"""Writes ``synthetic_mine/`` again. Its true fields are ``SyntheticMine().ground``."""

from pathlib import Path

from geohazard.geology.synthetic.mine import SyntheticMine
from geohazard.tasks.sample.files import write_mine

if __name__ == "__main__":
    folder = Path(__file__).with_name("synthetic_mine")
    folder.mkdir(exist_ok=True)
    write_mine(SyntheticMine(), folder.joinpath)
