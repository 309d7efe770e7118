"""A file's name must not promise a format that its contents lack."""

from os import PathLike
from pathlib import Path

from bayesreg.errors import BayesregError

_KNOWN = {
    *(".pdf", ".doc", ".docx", ".odt", ".rtf", ".tex", ".md", ".txt", ".html", ".htm", ".epub"),
    *(".ppt", ".pptx", ".odp", ".ipynb", ".png", ".jpg", ".jpeg", ".svg"),
    *(".xls", ".xlsx", ".ods", ".csv", ".tsv", ".parquet", ".json", ".nc"),
}


def refuse_other_format(path: str | PathLike[str], own: tuple[str, ...], advice: str = "") -> None:
    """`own` holds the suffixes that suit the contents, the usual one first."""
    name = Path(path)
    if name.suffix.lower() in _KNOWN.difference(own):
        raise BayesregError(
            f"Cannot write {path}: this is a {own[0]} file, not {name.suffix}. Name it "
            f"{name.with_suffix(own[0]).name}{advice}."
        )
