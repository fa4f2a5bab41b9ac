import platform
import sys

import pytest


@pytest.fixture(autouse=True, scope="session")
def needs_the_library():
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        pytest.skip("the onednn extra has a library for x86-64 Linux only")
