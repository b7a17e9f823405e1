"""Fitting data, sweeping parameters, planning experiments, and records that repeat them."""
