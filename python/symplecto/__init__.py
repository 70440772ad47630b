"""Learn symplectic maps from data or from a slow tracker, and iterate them fast.

A state is an array whose last axis has the N positions, and then the N momenta. NaN is a missing value.
The modules `symplecto.pyat`, `symplecto.xsuite` and `symplecto.simsopt` connect to those codes.
"""

from . import pyat, simsopt, xsuite
from ._data import Data, read
from ._fit import Constant, Fit, Forecast, fit, learn
from ._map import GradeWarning, Map, RegionWarning, load
from ._native import VERSION, AnalysisError, FitError
from ._results import FrequencyMap, PeriodicOrbit, Tracking

__version__ = VERSION
__all__ = [
    "AnalysisError",
    "Constant",
    "Data",
    "Fit",
    "FitError",
    "Forecast",
    "FrequencyMap",
    "GradeWarning",
    "Map",
    "PeriodicOrbit",
    "RegionWarning",
    "Tracking",
    "fit",
    "learn",
    "load",
    "pyat",
    "read",
    "simsopt",
    "xsuite",
]
