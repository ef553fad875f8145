"""Runs the tests that are written in their library's own language."""

import pytest

from harness.paths import BUILD, ROOT, TESTS
from harness.programs import run


@pytest.mark.cpp
def test_cpp():
    assert "[  PASSED  ]" in run(BUILD / "tests/bin/client_test")


@pytest.mark.typescript
def test_typescript(server):
    tests = TESTS / "typescript/binding.test.mjs"
    assert "# fail 0" in run("node", "--test-reporter=tap", tests, SUREFOOT_SERVER=server.address)


@pytest.mark.slow
@pytest.mark.typescript
def test_a_typescript_run_survives_a_body_that_blocks_for_35_s(server):
    program = """
        import { connect, defineRole } from "./client/typescript/dist/index.js";
        const role = defineRole({
          name: "Hog",
          state: { count: "int" },
          goals: { twice: "count == 2" },
          actions: { add: { precondition: "count < 2", postcondition: "count += 1" } },
        });
        const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
        const hog = { count: 0, add() { block(this.count++ ? 0 : 35_000); } };
        const agent = await connect().attach(hog, { role });
        console.log(String(await agent.think()), hog.count);
    """
    command = ["node", "--input-type=module", "--eval", program]
    assert run(*command, cwd=ROOT, SUREFOOT_SERVER=server.address) == "add,add 2\n"
