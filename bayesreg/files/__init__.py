"""Tables from the files that people really have: text, spreadsheets and other programs' own."""

from bayesreg.files.reading import column_names, read_batches, read_table, worth_streaming
from bayesreg.files.record import Record

__all__ = ["Record", "column_names", "read_batches", "read_table", "worth_streaming"]
