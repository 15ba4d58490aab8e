"""Declares the study's section for layer logs."""

from geohazard.workflows.tasks.factors import LogOptions
from geohazard.workflows.tasks.mine import Section


class LogSection(Section, LogOptions):
    section = "logs"
    assess = "logs:assess"
    step = 0
