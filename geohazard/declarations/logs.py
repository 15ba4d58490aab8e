"""Declares the study's section for layer logs."""

from geohazard.declarations.factors import LogOptions
from geohazard.declarations.mine import Section
from geohazard.terms.text import N_


class LogSection(Section, LogOptions):
    section = "logs"
    heading = N_("Factors from the logs")
    assessment = "assessment:Assessment"
