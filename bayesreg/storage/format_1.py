"""A format 1 record, brought up to date. What was then a default is now spelt out."""

from bayesreg.storage import format_1_formulas
from bayesreg.storage.container import Record


def upgrade(record: Record) -> None:
    format_1_formulas.upgrade(record)
    if model := record.get("model"):
        model["errors"]["df_floor"] = 3.0
        model["prior"]["test_width"] = None
    if average := record.get("average"):
        average["stated"] = average["stated"] or {"family": "zellner_siow"}
