import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real videos and photos named by SKIMTRACK_DATA."""
    if not os.environ.get("SKIMTRACK_DATA"):
        pytest.skip("set SKIMTRACK_DATA to run the tests on real data")
    return Path(os.environ["SKIMTRACK_DATA"]).resolve()
