"""Time rocwise beside its peers, check that the answers agree, and print Markdown tables.

Install the peers with `pip install ".[benchmark]"`, and run nothing else meanwhile.
"""

import argparse

import adapters
import peers
import processes
import small
import training
from censored import censored
from false_notes import false_notes
from functions import functions
from pixels import pixels
from studies import studies
from swap import swap

PARTS = {
    part.__name__: part
    for part in (
        peers.core,
        peers.inference,
        peers.thresholds,
        peers.classes,
        censored,
        small.small,
        small.containers,
        small.markers,
        small.groups,
        peers.shapes,
        peers.tables,
        processes.processes,
        processes.memory,
        pixels,
        false_notes,
        functions,
        training.training,
        training.training_memory,
        swap,
        studies,
        adapters.scorers,
        adapters.boosting,
        adapters.formats,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    names = parser.parse_args().parts or list(PARTS)
    if unknown := set(names) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}")
    for name in names:
        PARTS[name]()
