import contextlib
import select
import subprocess

from harness.paths import environment


def run(*command, cwd=None, **env):
    """Returns what a command printed, which must succeed."""
    done = subprocess.run(
        command, cwd=cwd, env=environment(**env), capture_output=True, text=True, timeout=1800
    )
    assert done.returncode == 0, f"{command}:\n{done.stdout}{done.stderr}"
    return done.stdout


@contextlib.contextmanager
def running(*command, **env):
    """Gives the process, and ends it afterwards."""
    process = subprocess.Popen(command, env=environment(**env), stdout=subprocess.PIPE, bufsize=0)
    with process:
        try:
            yield process
        finally:
            process.terminate()


def line_with(process, text):
    """Reads on to the next line that has the text."""
    while True:
        assert select.select([process.stdout], [], [], 60)[0], f"still no {text!r}"
        line = process.stdout.readline().decode()
        assert line, f"it ended without {text!r}"
        if text in line:
            return line.strip()
