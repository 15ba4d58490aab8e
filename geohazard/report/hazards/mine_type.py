"""The chapter on the mine's hydrogeological type."""

from geohazard.report.hazards.base import HazardChapter
from geohazard.report.mine_type import describe_type


class Chapter(HazardChapter):
    def write(self) -> None:
        self.add_measures(describe_type(self, self.assessment.typing))
