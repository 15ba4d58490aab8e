"""Sentences that several outputs must carry in the same words."""

from geohazard.terms.text import N_

SYNTHETIC = N_("SYNTHETIC DATA: this says nothing about any real mine.")
