import numpy as np
import pytest
import symplecto as sp
from hypothesis import settings
from systems import CELL, cell

settings.register_profile("quick", max_examples=150, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def fitted():
    z = np.random.default_rng(0).uniform(-0.3, 0.3, (300, 2))
    return sp.fit(z, cell(z), network=CELL)
