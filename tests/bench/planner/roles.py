"""Plans every situation of some batches of realistic roles.

A batch is a folder of families, each with a role.yaml and a situations.json. Times are the CPU of
whole `surefoot plan` processes. Costs are set against each situation's best known plan.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

STRATEGIES = {
    "default": [],
    "fast": ["--strategy", "fast"],
    "optimal": ["--strategy", "optimal", "--time-limit", "1s"],
}
TRIVIAL_ROLE = "name: Idle\nstate: {done: true}\ngoals: [{name: done, condition: done}]\n"


@dataclass
class Situation:
    name: str
    arguments: list[str]
    best_cost: float


@dataclass
class Outcome:
    milliseconds: float
    cost_ratio: float | None  # None unless every goal is planned.
    proven: bool


def read_batch(batch: Path, only: str) -> list[Situation]:
    situations = []
    for file in sorted(batch.glob("*/situations.json")):
        for entry in json.loads(file.read_text()):
            arguments = [str(file.with_name("role.yaml"))]
            for variable, value in entry["set"].items():
                text = value if isinstance(value, str) else json.dumps(value)
                arguments += ["--set", f"{variable}={text}"]
            for goal in entry["goals"]:
                arguments += ["--goal", goal]
            name = f"{file.parent.name}/{entry['name']}"
            if re.search(only, name):
                situations.append(Situation(name, arguments, entry["best_cost"]))
    return situations


def run(command: Sequence[str | Path]) -> tuple[int, float, str]:
    """Returns the exit code, the milliseconds of CPU and the output."""
    with tempfile.TemporaryFile("w+") as output:
        child = subprocess.Popen(command, stdout=output)
        _, status, usage = os.wait4(child.pid, 0)
        output.seek(0)
        milliseconds = 1000 * (usage.ru_utime + usage.ru_stime)
        return os.waitstatus_to_exitcode(status), milliseconds, output.read()


def plan(program: Path, situation: Situation, flags: list[str]) -> Outcome:
    code, milliseconds, output = run([program, "plan", *situation.arguments, *flags, "--json"])
    if code not in (0, 1):
        sys.exit(f"{situation.name}: {program} ended with status {code}\n{output}")
    result = json.loads(output)
    ratio = result["cost"] / situation.best_cost if code == 0 else None
    return Outcome(milliseconds, ratio, code == 0 and result["optimal"])


def start_up_milliseconds(program: Path) -> float:
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as role:
        role.write(TRIVIAL_ROLE)
        role.flush()
        return median(run([program, "plan", role.name, "--json"])[1] for _ in range(21))


def describe(outcome: Outcome) -> str:
    cost = "fails" if outcome.cost_ratio is None else f"{outcome.cost_ratio:.3f}"
    return f"{cost}{'*' if outcome.proven else ' '} {outcome.milliseconds:6.1f} ms"


def summarize(outcomes: list[Outcome]) -> str:
    ratios = [outcome.cost_ratio for outcome in outcomes if outcome.cost_ratio is not None]
    times = [outcome.milliseconds for outcome in outcomes]
    cells = [
        f"{len(ratios)} of {len(outcomes)}",
        f"{geometric_mean(ratios):.3f}, {max(ratios):.2f}" if ratios else "",
        str(sum(outcome.proven for outcome in outcomes)),
        f"{median(times):.1f}, {max(times):.0f}",
    ]
    return " | ".join(cells)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench planner roles", description=__doc__)
    parser.add_argument("batches", type=Path, nargs="*", help="default: tests/bench/roles/*")
    parser.add_argument("--surefoot", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--baseline", type=Path, help="another build's surefoot, to run beside it")
    parser.add_argument(
        "--strategy",
        choices=STRATEGIES,
        action="append",
        help="default: all on `core`, and only the default on the others",
    )
    parser.add_argument("--only", default="", help="a pattern that FAMILY/SITUATION must contain")
    parser.add_argument("--each", action="store_true", help="print each situation; * is a proof")
    return parser.parse_args()


def measure(batch: Path, options: argparse.Namespace) -> list[str]:
    """Returns a row of the table for each planner. They take turns, to share any noise."""
    strategies = options.strategy or (STRATEGIES if batch.name == "core" else ["default"])
    planners = {name: (options.surefoot, STRATEGIES[name]) for name in strategies}
    if options.baseline:
        planners["baseline's default"] = (options.baseline, [])
    outcomes: dict[str, list[Outcome]] = {name: [] for name in planners}
    for situation in read_batch(batch, options.only):
        for name, (program, flags) in planners.items():
            outcomes[name].append(plan(program, situation, flags))
        if options.each:
            results = " | ".join(describe(column[-1]) for column in outcomes.values())
            print(f"{situation.name:44} {results}", flush=True)
    return [
        f"| {batch.name} | {name} | {summarize(column)} |"
        for name, column in outcomes.items()
        if column
    ]


def main() -> None:
    options = parse_options()
    kept = Path(__file__).parents[1] / "roles"
    batches = options.batches or [kept / "core", *sorted(kept.glob("batch*/"))]
    rows = [row for batch in batches for row in measure(batch, options)]
    print(
        "| Batch | Strategy | Every goal planned | Cost ÷ best: mean, worst | Proven least |"
        " CPU, ms: median, worst |"
    )
    print("|---|---|--:|--:|--:|--:|", *rows, sep="\n")
    print(
        f"\nA process with nothing to plan takes {start_up_milliseconds(options.surefoot):.1f} ms."
    )


if __name__ == "__main__":
    main()
