"""Run through `./dev test clients`. Each test has the marker of the language that it tests."""

import collections
import json
import uuid

import pytest

from harness.paths import environment
from harness.proxy import Proxy
from harness.puppet import COMMANDS, SETUP, Puppet
from harness.server import Instance, Server

LANGUAGES = ["cpp", "python", "typescript", "go", "java"]
PARTS_THAT_DIFFER = ["test_bodies", "test_maintain", "test_stopping", "test_workers"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # Python's two transports share the protocol, so a quick run repeats only where they differ.
    for item in items:
        if "python-aio" in item.name and item.path.stem not in PARTS_THAT_DIFFER:
            item.add_marker("slow")


def pytest_terminal_summary(terminalreporter):
    counts = collections.defaultdict(collections.Counter)
    for outcome in "passed", "failed", "error":
        for report in terminalreporter.stats.get(outcome, []):
            for language in set(LANGUAGES) & set(report.keywords):
                counts[language][outcome] += 1
    for language in sorted(counts, key=LANGUAGES.index):
        tally = {"passed": 0} | counts[language]
        terminalreporter.write_line(
            f"{language}: " + ", ".join(f"{n} {o}" for o, n in tally.items())
        )


@pytest.fixture(
    params=[
        pytest.param(name, marks=getattr(pytest.mark, name.removesuffix("-aio")))
        for name in COMMANDS
    ]
)
def library(request):
    return request.param


@pytest.fixture
def start_server(tmp_path):
    started = []

    def start(*flags, **options):
        started.append(Server(tmp_path, *flags, **options))
        return started[-1]

    yield start
    for server in started:
        server.kill()


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def proxy(server):
    proxy = Proxy(server)
    yield proxy
    proxy.close()


@pytest.fixture
def instance(server):
    return Instance(server, "agent")


@pytest.fixture
def spawn(library, tmp_path):
    """Starts a puppet, and attaches it to the instance named `agent`."""
    puppets = []

    def spawn(server, role, *, env=None, **setup):
        role_file = tmp_path / f"{uuid.uuid4()}.json"
        role_file.write_text(json.dumps(role))
        setup = {
            "role_file": str(role_file),
            "instance": "agent",
            "actions": [action["name"] for action in role["actions"]],
            **SETUP,
        } | setup
        puppet = Puppet(library, setup, environment(SUREFOOT_SERVER=server.address, **env or {}))
        puppets.append(puppet)
        puppet.until_ready({})
        return puppet

    yield spawn
    for puppet in puppets:
        if puppet.process.returncode is None:
            puppet.kill()
