"""Run bayesreg and its peers side by side, check that they agree, and print the ratios.

    uv run --group bench python -m benchmarks [PART ...]

The part `against_r` needs R with MCMCpack and bayesm.
"""

import logging
import sys

from benchmarks import analyses, harness, samplers, scale

PARTS = {
    part.__name__: part
    for part in (
        samplers.against_r,
        samplers.against_bambi,
        samplers.robust,
        scale.tall_and_wide,
        scale.cold_start,
        scale.larger_than_memory,
        analyses.leave_one_out,
        analyses.holdout,
        analyses.averaging,
        analyses.growth,
        analyses.large_report,
    )
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        raise SystemExit(f"No part named {', '.join(unknown)}. There are: {', '.join(PARTS)}.")
    logging.disable(logging.INFO)
    harness.heading()
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
