"""A fit as one netCDF file, in the format that docs/saving.md lays down. Loading runs no code."""

from bayesreg.storage.fits import load, save

__all__ = ["load", "save"]
