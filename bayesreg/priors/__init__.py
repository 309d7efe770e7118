"""Priors as users state them, and as resolved into numbers for one design."""
