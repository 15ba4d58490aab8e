"""The chapter on the pumping tests."""

from geohazard.report.hazards.base import HazardChapter
from geohazard.report.pumping import describe_tests


class Chapter(HazardChapter):
    def write(self) -> None:
        describe_tests(self, self.assessment.tests)
