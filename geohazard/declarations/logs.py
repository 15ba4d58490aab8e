"""Declares the study's section for layer logs."""

from geohazard.declarations.factors import LogOptions
from geohazard.declarations.mine import Section


class LogSection(Section, LogOptions):
    section = "logs"
    assess = "logs:assess"
    step = 0
