"""Tables from the files that people really have: delimited text, spreadsheets and Parquet."""

from bayesreg.files.reading import column_names, read_batches, read_table, worth_streaming

__all__ = ["column_names", "read_batches", "read_table", "worth_streaming"]
