import pytest
from programs import Site


@pytest.fixture
def site():
    with Site() as site:
        yield site
