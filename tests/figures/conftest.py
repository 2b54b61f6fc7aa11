import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import rocwise as rw


@pytest.fixture(autouse=True)
def no_open_figures():
    yield
    pyplot.close("all")


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.fixture(scope="session")
def rows():
    rng = np.random.default_rng(0)
    truth = rng.random(200) < 0.4
    return truth, 1 / (1 + np.exp(1 - 1.5 * truth - rng.normal(size=200)))


@pytest.fixture(scope="session")
def ev(rows):
    return rw.binary(*rows)
