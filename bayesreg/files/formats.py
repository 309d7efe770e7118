"""What kind of file this is, told by its content since extensions lie, and unpacking it."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, BinaryIO

from bayesreg.errors import BayesregError, listing
from bayesreg.files.source import Source, opened, peek

UNPACKED_BYTES = 500_000_000
LAYERS = 3  # a zip may hold an .rds, which is compressed in its turn

SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh\d1AY&SY",
    "xz": rb"\xfd7zXZ\x00",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "workbook": rb"\xd0\xcf\x11\xe0",
    "Parquet": rb"PAR1\x15",
    "Feather": rb"ARROW1\x00",
    "JSON": rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"',
    "R": rb"(RD[XAB][23]\n)?(X\n\x00\x00\x00|A\n[23]\n\d{6}\n)",
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00",
    "SPSS": rb"\$FL[23]@",
}
UNREADABLE = {
    "a PDF document": rb"%PDF-",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
    "a web page or XML": rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|table|\?xml)",
    "an RTF document": rb"\{\\rtf",
    "an SQLite database": rb"SQLite format 3",
    "HDF5 or netCDF, as a saved fit is": rb"\x89HDF|CDF[\x01\x02]",
    "a MATLAB file": rb"MATLAB \d\.\d MAT",
    "a SAS data set": rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
    "a NumPy array": rb"\x93NUMPY",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "a dBase table": rb"(?s)\x03.[\x01-\x0c][\x01-\x1f]...\x00",
    "a RAR, 7z or Zstandard archive": rb"Rar!\x1a|7z\xbc\xaf|\x28\xb5\x2f\xfd",
    "a tar archive": rb"(?s).{257}ustar[ \x00]",
}
DECOMPRESSORS: dict[str, Any] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}


def format_of(file: BinaryIO) -> str:
    """A key of `SIGNATURES`, or "text"."""
    start = peek(file, 512)
    for kind, signature in SIGNATURES.items():
        if re.match(signature, start):
            return kind
    for kind, signature in UNREADABLE.items():
        if re.match(signature, start):
            raise _unreadable(kind)
    return "text"


@contextmanager
def unpacked(source: Source) -> Iterator[tuple[BinaryIO, str]]:
    """The file that holds the table, out of any archive, and its format."""
    with opened(source) as file:
        with guarded("compressed"):
            content = _innermost(file)
        yield content


@contextmanager
def guarded(kind: str) -> Iterator[None]:
    """Around another library's parser, which has no one class of error for a bad file."""
    try:
        yield
    except (BayesregError, MemoryError):
        raise
    except Exception as error:
        raise _damaged(kind, error) from None


def _damaged(kind: str, error: Exception) -> BayesregError:
    return BayesregError(
        f"The {kind} file cannot be read ({error}). It may be damaged or cut off: download it "
        "again, or export the table as CSV."
    )


def _innermost(file: BinaryIO) -> tuple[BinaryIO, str]:
    for _ in range(LAYERS + 1):
        kind = format_of(file)
        if kind in DECOMPRESSORS:
            file = _in_memory(DECOMPRESSORS[kind](file))
        elif kind != "zip":
            return file, kind
        else:
            with zipfile.ZipFile(file) as archive:
                _require_size(sum(member.file_size for member in archive.infolist()))
                if _is_sound_workbook(archive):
                    file.seek(0)
                    return file, "workbook"
                file = _in_memory(archive.open(_only_member(archive)))
    raise BayesregError("The file has archives within archives. Unpack it first.")


def _is_sound_workbook(archive: zipfile.ZipFile) -> bool:
    names = archive.namelist()
    if "word/document.xml" in names:
        raise _unreadable("a Word document")
    if "[Content_Types].xml" not in names and "mimetype" not in names:
        return False
    # The spreadsheet library checks no checksum, and would read a changed digit.
    if member := archive.testzip():
        raise _damaged("spreadsheet", zipfile.BadZipFile(f"{member} fails its checksum"))
    return True


def _only_member(archive: zipfile.ZipFile) -> str:
    is_clutter = re.compile(r"/$|^__MACOSX/|\.DS_Store$").search
    names = [name for name in archive.namelist() if not is_clutter(name)]
    if len(names) != 1:
        raise BayesregError(
            f"The archive holds {len(names)} files ({listing(names)}), not one. Unpack it, and "
            "give the file with the table."
        )
    return names[0]


def _in_memory(stream: IO[bytes]) -> BinaryIO:
    content = io.BytesIO()
    with stream:
        while piece := stream.read(1 << 22):
            content.write(piece)
            _require_size(content.tell())
    return content


def _require_size(size: int) -> None:
    if size > UNPACKED_BYTES:
        raise BayesregError(
            f"The file is compressed, and unpacks to over the limit of {UNPACKED_BYTES:,} bytes. "
            "Unpack it, or save the table as CSV or Parquet, which are read in batches."
        )


def _unreadable(kind: str) -> BayesregError:
    return BayesregError(
        f"The file is {kind}, from which no table can be read. Give the table as CSV or xlsx."
    )
