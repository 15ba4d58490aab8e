"""The mine, and an assessment of each hazard: numbers and findings, without prose."""
