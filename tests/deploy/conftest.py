import shutil

import pytest


@pytest.fixture(autouse=True)
def _redis_programs():
    if not (shutil.which("redis-server") and shutil.which("redis-cli")):
        pytest.skip("redis-server and redis-cli are not on the PATH; .ci/run installs them")
