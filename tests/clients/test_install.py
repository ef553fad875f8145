"""Each way to install a library gives a working Soldier, outside the checkout."""

import os
import shutil
import sys

import pytest

from harness.paths import BUILD, EXAMPLES, ROOT
from harness.programs import run

pytestmark = pytest.mark.slow
OFFLINE = ["--no-build-isolation", "--no-deps", "--no-index"]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the work tree, as it would be committed now."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", "-q", "-b", "main", cwd=folder)
    run("git", "add", "-A", cwd=folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    run("git", *identity, "commit", "-qm", "The work tree", cwd=folder)
    return folder


@pytest.fixture
def no_protoc(tmp_path):
    """Variables under which protoc fails, and the checkout cannot be imported."""
    stand_in = tmp_path / "path/protoc"
    stand_in.parent.mkdir()
    stand_in.symlink_to(shutil.which("false"))
    return {"PATH": f"{stand_in.parent}:{os.environ['PATH']}", "PYTHONPATH": ""}


@pytest.mark.python
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip(source, repository, server, tmp_path, no_protoc):
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", tmp_path / "env")
    python = tmp_path / "env/bin/python"
    package = f"git+{repository.as_uri()}#subdirectory=client/python"
    if source == "wheel":
        project = shutil.copytree(repository / "client/python", tmp_path / "project")
        run(python, "-m", "pip", "wheel", *OFFLINE, "-w", tmp_path, project, **no_protoc)
        (package,) = tmp_path.glob("surefoot-*.whl")
    run(python, "-m", "pip", "install", *OFFLINE, package, **no_protoc)
    assert list(tmp_path.glob("env/lib/*/site-packages/surefoot/py.typed"))
    soldier = shutil.copy(EXAMPLES / "python/soldier.py", tmp_path)
    output = run(python, soldier, cwd=tmp_path, SUREFOOT_SERVER=server.address, **no_protoc)
    assert output == "heal, reload\n"


@pytest.mark.typescript
def test_npm(repository, server, tmp_path, no_protoc):
    run("npm", "pack", "--pack-destination", tmp_path, cwd=ROOT / "client/typescript")
    (tarball,) = tmp_path.glob("surefoot-*.tgz")
    project = shutil.copytree(repository / "examples/typescript", tmp_path / "project")
    install = ["npm", "install", "--prefer-offline", "--no-audit", "--no-fund", tarball]
    run(*install, cwd=project, **no_protoc)

    def example(name):
        return run(
            "npm", "run", "-s", name, cwd=project, SUREFOOT_SERVER=server.address, **no_protoc
        )

    assert example("soldier") == "heal, reload\n"
    guard = example("guard")
    assert "shoot ACTION_FAILED the bowstring snaps" in guard
    assert guard.count("charge EXECUTED") == 2
    assert guard.endswith("the gate is safe\n")

    readme = (ROOT / "client/typescript/README.md").read_text()
    program = readme.partition("```ts\n")[2].partition("```")[0]
    (project / "soldier.ts").write_text(program)
    assert example("soldier") == "[ 'reload' ]\n"
    (project / "soldier.ts").write_text(program.replace('ammo: "int"', 'ammo: "bool"'))
    with pytest.raises(AssertionError, match="is not assignable"):
        example("soldier")


@pytest.mark.cpp
@pytest.mark.parametrize("way", ["find_package", "FetchContent"])
def test_cmake(way, repository, server, tmp_path):
    if way == "find_package":
        run("cmake", "--install", BUILD, "--component", "client", "--prefix", tmp_path / "prefix")
        dependency = "find_package(Surefoot 0.1 REQUIRED)"
    else:
        dependency = f"""
            include(FetchContent)
            FetchContent_Declare(Surefoot GIT_REPOSITORY {repository.as_uri()} GIT_TAG main)
            FetchContent_MakeAvailable(Surefoot)"""
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(Game CXX)
        {dependency}
        add_executable(soldier soldier.cc)
        target_link_libraries(soldier PRIVATE Surefoot::client)""")
    for name in "cpp/soldier.cc", "soldier.yaml":
        shutil.copy(EXAMPLES / name, tmp_path)
    run("cmake", "-GNinja", "-Bbuild", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix", cwd=tmp_path)
    run("cmake", "--build", "build", "--parallel", str(os.cpu_count()), cwd=tmp_path)
    output = run("build/soldier", cwd=tmp_path, SUREFOOT_SERVER=server.address)
    assert output.endswith("\nheal, reload\n")
