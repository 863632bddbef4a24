"""The long fault run. It exits 1 if a promise was broken."""

import argparse
import json
import os
import tempfile
from pathlib import Path

from tests.faults.run import FaultPlan, fault_run
from tests.faults.sabotaged import BREAKS
from tests.support.servers import isolate_environment, s3_server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=FaultPlan.jobs)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--store", choices=["seaweedfs", "moto"], default="seaweedfs")
    parser.add_argument("--break-ledger", choices=BREAKS, default="")
    arguments, broken = parser.parse_args(), False
    isolate_environment()
    with tempfile.TemporaryDirectory() as scratch, s3_server(arguments.store, Path(scratch, "s3")) as endpoint:
        os.environ["AWS_ENDPOINT_URL"] = endpoint
        for seed in arguments.seeds:
            plan = FaultPlan(arguments.jobs, seed, breaks=arguments.break_ledger)
            tally = fault_run(plan, endpoint, Path(scratch, f"seed-{seed}"))
            print(json.dumps({"seed": seed, **vars(tally)}), flush=True)
            broken |= bool(tally.broken_promises)
    raise SystemExit(broken)


if __name__ == "__main__":
    main()
