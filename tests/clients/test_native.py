"""Runs the tests that are written in their library's own language."""

import pytest

from harness.paths import BUILD, TESTS
from harness.programs import run


@pytest.mark.cpp
def test_cpp():
    assert "[  PASSED  ]" in run(BUILD / "tests/bin/client_test")


@pytest.mark.typescript
def test_typescript(server):
    tests = TESTS / "typescript/binding.test.mjs"
    assert "# fail 0" in run("node", "--test-reporter=tap", tests, SUREFOOT_SERVER=server.address)
