import json
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(scope="session")
def peers():
    return json.loads(Path(__file__).with_name("peers.json").read_text())


@pytest.fixture
def binormal():
    def draw(size, shift=1.0, seed=0):
        generator = np.random.default_rng(seed)
        truth = generator.random(size) < 0.35
        return truth, generator.normal(size=size) + shift * truth

    return draw
