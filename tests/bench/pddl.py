"""Times `surefoot plan` on PDDL tasks, beside whichever peers are given.

FOLDER holds optimal/, satisficing/ and numeric/. Each has a folder for each domain, with
domain.pddl and its problems. Times are the CPU of whole processes, children included.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median

TRACKS = {"optimal": "optimal", "satisficing": "fast", "numeric": "fast"}  # With their strategies.


@dataclass
class Run:
    seconds: float
    mebibytes: float
    output: str
    solved: bool
    cost: float | None = None


@dataclass
class Task:
    domain: Path
    problem: Path
    scratch: Path
    time_limit: int
    runs: dict[str, Run] = field(default_factory=dict)

    def run(self, command: Sequence[str | Path], success: str = "", stdin: str = os.devnull) -> Run:
        def limit() -> None:
            resource.setrlimit(resource.RLIMIT_CPU, (self.time_limit, self.time_limit))

        # GNU time reports the peak: a child of this process would start from our own.
        peak = self.scratch / "peak"
        with (self.scratch / stdin).open() as source, tempfile.TemporaryFile("w+") as log:
            child = subprocess.Popen(
                ["time", "--format=%M", f"--output={peak}", *command],
                cwd=self.scratch,
                stdin=source,
                stdout=log,
                stderr=log,
                preexec_fn=limit,
            )
            _, status, usage = os.wait4(child.pid, 0)
            log.seek(0)
            output = log.read()
        mebibytes = int(peak.read_text().split()[-1]) / 1024
        solved = success in output if success else status == 0
        return Run(usage.ru_utime + usage.ru_stime, mebibytes, output, solved)


def number_after(pattern: str, text: str) -> float | None:
    found = re.search(pattern + r"\s*([-\d.e+]+)", text)
    return float(found[1]) if found else None


def run_surefoot(task: Task, program: Path, strategy: str) -> None:
    command = [program, "plan", task.domain, task.problem, "--strategy", strategy]
    runs = [task.run([*command, "--plan-file", "plan"])]
    while runs[0].seconds < 0.1 and len(runs) < 3:
        runs.append(task.run([*command, "--plan-file", "plan"]))
    ours = task.runs["Surefoot"] = runs[0]
    ours.seconds = median(run.seconds for run in runs)
    if ours.solved:
        ours.cost = number_after("cost =", (task.scratch / "plan").read_text())


def run_fast_downward(task: Task, driver: Path, strategy: str) -> None:
    if strategy == "optimal":
        before, after = [], ["--search", "astar(lmcut())"]
    else:
        before, after = ["--alias", "lama-first"], []
    whole = task.run([driver, "--keep-sas-file", *before, task.domain, task.problem, *after])
    whole.cost = number_after("Plan cost:", whole.output)
    task.runs["Fast Downward"] = whole
    # The driver logs the command of its C++ process, which is then timed alone.
    logged = re.search(r"search command line string: (.*) < ", whole.output)
    if whole.solved and logged:
        task.runs["its C++ alone"] = task.run(["sh", "-c", f"exec {logged[1]}"], stdin="output.sas")


def run_enhsp(task: Task, program: Path) -> None:
    command = [program, "-o", task.domain, "-f", task.problem, "-planner", "sat-hmrph"]
    run = task.runs["ENHSP"] = task.run(command, success="Problem Solved")
    run.cost = number_after(r"Metric \(Search\):", run.output)


def run_metric_ff(task: Task, program: Path) -> None:
    command = [program, "-o", task.domain, "-f", task.problem, "-s", "0"]
    task.runs["Metric-FF"] = task.run(command, success="found legal plan")


def is_valid(task: Task, validator: Path) -> bool:
    # VAL wants every action to have a precondition, though PDDL does not.
    text = re.sub(r";.*", "", task.domain.read_text())
    text = re.sub(r"(?i)(:parameters\s*\([^)]*\))\s*(?=:effect)", r"\1 :precondition () ", text)
    (task.scratch / "domain.pddl").write_text(text)
    return task.run([validator, "domain.pddl", task.problem, "plan"], success="Plan valid").solved


def ratio(tasks: list[Task], peer: str, measure: Callable[[Run], float | None]) -> str:
    """The peer's measure over ours, in geometric mean over the tasks that both solve."""
    pairs = [(task.runs["Surefoot"], task.runs[peer]) for task in tasks if peer in task.runs]
    values = [(measure(a), measure(b)) for a, b in pairs if a.solved and b.solved]
    ratios = [theirs / ours for ours, theirs in values if ours and theirs]
    return f"{geometric_mean(ratios):.2f}" if ratios else ""


def summarize(track: str, tasks: list[Task]) -> list[str]:
    rows = []
    for name in dict.fromkeys(name for task in tasks for name in task.runs):
        solved = [run for task in tasks if (run := task.runs.get(name)) and run.solved]
        cells = [track, name, f"{len(solved)} of {len(tasks)}"]
        if solved:
            cells.append(f"{geometric_mean(run.seconds for run in solved):.3f}")
            cells.append(f"{max(run.mebibytes for run in solved):.0f}")
        if solved and name != "Surefoot":
            cells.append(ratio(tasks, name, lambda run: run.seconds))
            cells.append(ratio(tasks, name, lambda run: run.cost))
        rows.append("| " + " | ".join(cells + [""] * (7 - len(cells))) + " |")
    return rows


def measure(task: Task, track: str, options: argparse.Namespace) -> str:
    """Runs every planner on the task. Returns what is wrong with our result, if anything."""
    run_surefoot(task, options.surefoot, TRACKS[track])
    ours = task.runs["Surefoot"]
    if options.fast_downward and track != "numeric":
        run_fast_downward(task, options.fast_downward, TRACKS[track])
    if options.enhsp and track == "numeric":
        run_enhsp(task, options.enhsp)
    if options.metric_ff and track == "numeric":
        run_metric_ff(task, options.metric_ff)
    if not ours.solved:
        return "unsolved"
    if options.val and not is_valid(task, options.val):
        return "refused by VAL"
    peer = task.runs.get("Fast Downward")
    if track == "optimal" and peer and peer.solved and peer.cost != ours.cost:
        return "not the least cost"
    return ""


def describe(run: Run) -> str:
    cost = "" if run.cost is None else f" cost {run.cost:g}"
    return f"{run.seconds:.3f} s {run.mebibytes:.0f} MiB{cost}" if run.solved else "fails"


def parse_options() -> argparse.Namespace:
    def path(text: str) -> Path:
        return Path(text).resolve(strict=True)

    parser = argparse.ArgumentParser(prog="./dev bench pddl", description=__doc__)
    parser.add_argument("folder", type=path)
    parser.add_argument("--surefoot", type=path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--fast-downward", type=path, help="its fast-downward.py")
    parser.add_argument("--enhsp", type=path, help="a program that runs ENHSP with its arguments")
    parser.add_argument("--metric-ff", type=path, help="Metric-FF 2.1")
    parser.add_argument("--val", type=path, help="VAL's Validate, which then checks every plan")
    parser.add_argument("--only", default="", help="a pattern that a problem's path must contain")
    parser.add_argument("--time-limit", type=int, default=60, help="CPU seconds for each process")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    rows, faults = [], 0
    for track in TRACKS:
        tasks = []
        for problem in sorted((options.folder / track).glob("*/*.pddl")):
            if problem.name == "domain.pddl" or not re.search(options.only, str(problem)):
                continue
            with tempfile.TemporaryDirectory() as scratch:
                domain = problem.with_name("domain.pddl")
                tasks.append(Task(domain, problem, Path(scratch), options.time_limit))
                fault = measure(tasks[-1], track, options)
            results = "; ".join(f"{name} {describe(run)}" for name, run in tasks[-1].runs.items())
            print(f"{problem.relative_to(options.folder)}: {results} {fault.upper()}", flush=True)
            faults += bool(fault)
        rows += summarize(track, tasks)
    print("\n| Track | Planner | Solved | CPU, s | Peak, MiB | Time ÷ ours | Cost ÷ ours |")
    print("|---|---|--:|--:|--:|--:|--:|", *rows, sep="\n")
    print(f"\n{faults} faults." + ("" if options.val else " No plan was checked by VAL."))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
