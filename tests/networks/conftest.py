from importlib.resources import files

import pytest
import torch
import yaml

from models.registry import build


@pytest.fixture(autouse=True)
def one_seeded_thread():
    torch.set_num_threads(1)
    torch.manual_seed(0)


@pytest.fixture
def network_of():
    def make(preset, role):
        config = yaml.safe_load((files("configs") / preset / f"{role}.yaml").read_text())
        return build(config["model"]["network"])

    return make
