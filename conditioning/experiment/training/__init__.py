"""Learners on tables of patterns, which have no time and so need no world."""
