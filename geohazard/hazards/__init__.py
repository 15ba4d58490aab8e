"""The mine, and an assessment for each hazard: numbers and findings, with no output file and no prose."""
