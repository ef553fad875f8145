"""The programs in examples/. Those in TypeScript are run by test_install.py."""

import os
import re
import signal
import sys
from pathlib import Path

import pytest

from harness.paths import BUILD, EXAMPLES, ROOT
from harness.programs import line_with, run, running
from harness.server import Instance

PYTHON = EXAMPLES / "python"
BARE_AGENTS = {"go": ["./agent"], "java": ["java", "-jar", "agent.jar"]}


@pytest.mark.python
def test_soldier(server):
    output = run(sys.executable, PYTHON / "soldier.py", SUREFOOT_SERVER=server.address)
    assert output == "heal, reload\n"


@pytest.mark.python
def test_the_keeper_mends_a_dead_process_and_a_lost_page(server):
    with running(sys.executable, PYTHON / "keeper.py", SUREFOOT_SERVER=server.address) as keeper:
        page = Path(line_with(keeper, "wrote").removeprefix("wrote "))
        os.kill(int(line_with(keeper, "started process").split()[-1]), signal.SIGKILL)
        web_server = int(line_with(keeper, "started process").split()[-1])
        page.unlink()
        line_with(keeper, "write_page: EXECUTED")
        assert page.exists()
    assert keeper.returncode == 0
    with pytest.raises(ProcessLookupError):
        os.kill(web_server, 0)


@pytest.mark.python
def test_the_publisher_waits_for_its_approval(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = [sys.executable, PYTHON / "publisher.py"]
    with running(*command, SUREFOOT_SERVER=server.address) as publisher:
        line_with(publisher, "waiting for approval of revision 1")
        assert not Instance(server, "release-notes").state["published"]
        run(*command, "approve", "1", SUREFOOT_SERVER=server.address)
        line_with(publisher, "publish: EXECUTED")
        assert line_with(publisher, "published:").endswith("the new release.")
        assert publisher.wait(60) == 0
    assert len(list((tmp_path / "blog").iterdir())) == 1


@pytest.mark.python
def test_the_warehouse_robot_ships_every_crate(server):
    output = run(sys.executable, PYTHON / "warehouse.py", SUREFOOT_SERVER=server.address)
    *steps, places = output.splitlines()
    assert len(steps) == 10
    assert {"lift(fish): EXECUTED", "move(freezer): EXECUTED"} <= set(steps)
    assert places == "{'bolts': 'dock', 'fish': 'dock'}"


@pytest.fixture(
    scope="module",
    params=[pytest.param(name, marks=getattr(pytest.mark, name)) for name in BARE_AGENTS],
)
def bare_agent(request):
    folder = BUILD / "clients" / request.param
    run(EXAMPLES / request.param / "build.sh", folder)
    return lambda server, role: run(*BARE_AGENTS[request.param], server.address, role, cwd=folder)


def test_a_bare_stub_agent_runs_the_soldier(bare_agent, server):
    assert bare_agent(server, EXAMPLES / "soldier.yaml") == "heal, reload\n"


def test_a_bare_stub_agent_tells_of_a_failed_run(bare_agent, server):
    with pytest.raises(AssertionError, match="FAILURE_ACTION_FAILED"):
        bare_agent(server, EXAMPLES / "door.yaml")


def test_a_bare_stub_agent_tells_of_a_refusal(bare_agent, server, tmp_path):
    role = (EXAMPLES / "soldier.yaml").read_text().replace("ammo > 10", "amo > 10")
    (tmp_path / "role.yaml").write_text(role)
    with pytest.raises(AssertionError, match="amo"):
        bare_agent(server, tmp_path / "role.yaml")


@pytest.mark.go
def test_the_go_example_is_formatted():
    # Here and not in the linters, which would need all of Go for these two files.
    assert run("gofmt", "-d", EXAMPLES / "go") == ""


@pytest.mark.python
def test_the_readme(server):
    readme = (ROOT / "client/python/README.md").read_text()
    shown = re.findall(r"`(\[[^`]*\])`:\n\n```python\n(.*?)```", readme, re.DOTALL)
    assert len(shown) == 2
    for last_line, program in shown:
        output = run(sys.executable, "-c", program, cwd=ROOT, SUREFOOT_SERVER=server.address)
        assert output.splitlines()[-1] == last_line


@pytest.mark.go
def test_the_bare_stub_worker_serves_soldiers_and_stops(server):
    folder = BUILD / "clients/go"
    run(EXAMPLES / "go/build.sh", folder)
    with running(folder / "worker", server.address, EXAMPLES / "soldier.yaml") as worker:
        line_with(worker, "serving Soldier")
        names = [server.client.start("Soldier", f"soldier-{n}").name for n in range(50)]
        for name in names:
            soldier = server.client.wait(name, 60)
            assert (soldier.status, soldier.state) == ("DONE", {"health": 100, "ammo": 50})
    assert worker.returncode == 0


@pytest.mark.python
def test_the_guide(server, tmp_path):
    guide = (ROOT / "docs/guide.md").read_text()
    for excerpt in re.findall(r"```python\n(.*?)```", guide, re.DOTALL):
        assert excerpt in (PYTHON / "refund.py").read_text()
    session = "".join(re.findall(r"```console\n(.*?)```", guide, re.DOTALL))
    command = re.compile(r"^\$ (.*<<'END'\n(?:.*\n)*?END\n|.*\n)", re.MULTILINE)
    script = "set -e; trap 'kill $(jobs -p) 2> /dev/null || true' EXIT\n"
    output = run(
        *("bash", "-c", script + "".join(command.findall(session))),
        cwd=tmp_path,
        SUREFOOT_SERVER=server.address,
        PATH=f"{BUILD}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}",
        PYTHONPATH=f"{ROOT}/client/python/src:{PYTHON}",
    )
    assert output == command.sub("", session)
