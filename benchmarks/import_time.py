"""What an import costs in a new interpreter, beside numpy's: the median of nine runs each."""

import statistics
import subprocess
import sys

STATEMENTS = ("import numpy", "import spine_lab", "from spine_lab import Case, Twin")


def milliseconds(statement: str) -> float:
    """Time one statement in a new interpreter."""
    code = f"from time import perf_counter as now; t = now(); {statement}; print(now() - t)"
    return 1000 * float(subprocess.check_output([sys.executable, "-c", code]))


if __name__ == "__main__":
    for statement in STATEMENTS:
        print(
            f"{statement:36}{statistics.median(milliseconds(statement) for _ in range(9)):7.1f} ms"
        )
