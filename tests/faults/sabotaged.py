"""`paraph`, but one image kills the process that reads it, and BREAK_LEDGER may take a safeguard out of the ledger."""

import os
import signal
import sys

POISON = b"this image kills its process"
BREAKS = {
    "lost-messages": [("if overtaken or redis.call('LLEN', list) == 0 then", "if false then")],
    "resubmissions": [("if not first then", "if not first or get(id, 'state') == 'done' then")],
}


def _poison_the_decoder():
    from paraph.engine import pipeline

    preprocess = pipeline.preprocess

    def deadly(image, region=None):
        if image == POISON:
            os.kill(os.getpid(), signal.SIGKILL)
        return preprocess(image, region)

    pipeline.preprocess = deadly


def main():
    from paraph.jobs import ledger
    from paraph_workers import cli
    from paraph_workers.threads import use_one_thread

    use_one_thread()
    for name in filter(None, os.environ.get("BREAK_LEDGER", "").split(",")):
        for sound, broken in BREAKS[name]:
            assert sound in ledger.SCRIPT
            ledger.SCRIPT = ledger.SCRIPT.replace(sound, broken)
    if "preprocess" in sys.argv:
        _poison_the_decoder()
    cli.main()


if __name__ == "__main__":
    main()
