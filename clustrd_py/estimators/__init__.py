"""The fits as scikit-learn estimators. They call the same code, and add no numerics."""

from clustrd_py.estimators.clustering import ClusMCA, ClusPCA, ClusPCAMix
from clustrd_py.estimators.regression import CPPLS, PCR, PLSR
from clustrd_py.estimators.spectra import MSC, SNV, Detrend, SavGol

__all__ = [
    "CPPLS",
    "MSC",
    "PCR",
    "PLSR",
    "SNV",
    "ClusMCA",
    "ClusPCA",
    "ClusPCAMix",
    "Detrend",
    "SavGol",
]
