import subprocess
import sys

IN_A_WORKER = """
import loky
from spine_lab.engine.progress import progress
pool = loky.ProcessPoolExecutor(1)
print(pool.submit(lambda: sum(progress(range(3)))).result())
pool.shutdown(kill_workers=True)
"""


def test_a_worker_that_showed_progress_ends_with_no_warning():
    run = subprocess.run([sys.executable, "-c", IN_A_WORKER], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("3\n", "")
