"""Time everything that users call, each beside its baseline or its smaller self, and print one table."""

import argparse
import shutil
from pathlib import Path

from benchmarks import commands, library, service
from benchmarks.inputs import accounts_in
from benchmarks.table import print_table
from tests.support.servers import isolate_environment

PARTS = ("library", "service", "commands")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="[SET/]WRITER/genuine/*. Default: generated signatures.")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--store", choices=["folder", "seaweedfs", "moto"], help="Default: SeaweedFS if on the PATH.")
    arguments = parser.parse_args()
    isolate_environment()
    store, rows = arguments.store or ("seaweedfs" if shutil.which("weed") else "folder"), []
    with accounts_in(arguments.folder) as accounts:
        if "library" in arguments.only:
            rows += library.rows(accounts)
        if "service" in arguments.only:
            rows += service.rows(accounts, store)
    if "commands" in arguments.only:
        rows += commands.rows()
    print_table(rows)


if __name__ == "__main__":
    main()
