"""The process in which the server runs one job.

Its argument is the job's id, and its standard input has the arguments of `Context` as JSON. It shares the server's
standard error, so what it prints goes to the server's log.
"""

import gc
import json
import sys

from dbt_assay.cli.pipeline import print_run_problems
from dbt_assay.cli.terminal import print_error
from dbt_assay.jobs.job import JobCancelled
from dbt_assay.model.errors import AssayError
from dbt_assay.model.results import CLEAN, FAILED


def main(job_id: str) -> int:
    # As in the command line, the threshold is raised before dbt and pandas load, which makes them load faster.
    gc.set_threshold(100_000)
    from dbt_assay.services.context import Context
    from dbt_assay.services.run import run_queued

    try:
        result = run_queued(Context(**json.load(sys.stdin)), job_id)
    except JobCancelled:
        return CLEAN
    except AssayError as error:
        print_error(f"Job {job_id}: {error}")
        return FAILED
    print_run_problems(result)
    return result.scan.exit_code()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
