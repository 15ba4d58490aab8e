"""Small-sample learners of a probability that never falls as chosen features rise."""
