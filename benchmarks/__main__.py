"""python -m benchmarks [PART...] prints the tables of docs/performance.md."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import limits, pages, peers, sizes

PARTS = {
    "peers": peers.against_peers,
    "sizes": sizes.across_sizes,
    "real": sizes.on_real_files,
    "limits": limits.at_the_limits,
    "pages": pages.in_the_browser,
    "crowd": pages.eight_visitors,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=f"some of: {', '.join(PARTS)}")
with tempfile.TemporaryDirectory() as folder:
    for part in parser.parse_args().parts or PARTS:
        print(f"\n## {part}\n")
        for number, row in enumerate(PARTS[part](Path(folder))):
            if number == 0:
                print(f"| {' | '.join(row)} |\n|{'---|' * len(row)}")
            print(f"| {' | '.join(row.values())} |", flush=True)
