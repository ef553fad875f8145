import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("CLIENT_TESTS_BUILD_DIR", ROOT / "build")).resolve()
EXAMPLES = ROOT / "examples"
TESTS = ROOT / "tests/clients"


def environment(**extra):
    """This process's, without the settings of any server but the test's own."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("SUREFOOT_")}
    return kept | {"PYTHONUNBUFFERED": "1"} | {name: str(value) for name, value in extra.items()}
