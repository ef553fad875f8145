"""worker.py ADDRESS LEDGER: serves jobs with the Python library, and writes down each body."""

import sys
import time

import surefoot


class Job:
    steps: int = 1
    seconds: float = 0.0
    output_bytes: int = 0
    done: int = 0

    complete = surefoot.goal("done >= steps")

    @surefoot.action(precondition="done < steps", postcondition="done += 1")
    def work(self, context: surefoot.Context):
        with open(sys.argv[2], "a") as ledger:
            print(context.instance, self.done, time.monotonic(), file=ledger)
        time.sleep(self.seconds)
        context.output = "x" * self.output_bytes
        self.done += 1


if __name__ == "__main__":
    with surefoot.connect(sys.argv[1]) as client:
        client.serve(Job, concurrency=4)
