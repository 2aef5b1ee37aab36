import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

# The tests run side by side, and torch crawls when its threads wait for a busy core.
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real images beside the checkout, which is not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real images are not here")
    return folder


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Keep the garbage collector from walking through torch and the other libraries."""
    gc.disable()
    collected = yield
    gc.freeze()
    gc.enable()
    return collected
