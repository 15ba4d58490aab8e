"""The chapter on the pumping tests."""

from geohazard.report.hazards.base import HazardChapter
from geohazard.report.pumping import describe_tests
from geohazard.terms.text import N_


class Chapter(HazardChapter):
    heading = N_("Pumping tests")

    def write(self) -> None:
        describe_tests(self, self.assessment.tests)
