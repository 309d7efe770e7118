"""The netCDF file: ArviZ's groups, and beside them a record of JSON and arrays."""

import io
import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from typing import Any

import numpy as np
import xarray as xr

from bayesreg.errors import BayesregError
from bayesreg.files.source import opened, peek
from bayesreg.storage import integrity
from bayesreg.writing import replacing

type Record = dict[str, Any]
type Location = str | PathLike[str]

VERSION = 2
_VERSION_ATTRIBUTE, _GROUP = "bayesreg_format", "bayesreg"
_SIGNATURE = b"\x89HDF\r\n\x1a\n"
# What HDF5, JSON and our own constructors raise on content that `write` did not produce.
_DAMAGE = (
    OSError,
    ArithmeticError,
    RuntimeError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
)


def write(path: Location, record: Record, groups: Mapping[str, xr.Dataset]) -> None:
    tree = xr.DataTree.from_dict({**groups, _GROUP: _packed(record)})
    tree.attrs[_VERSION_ATTRIBUTE] = VERSION
    checksums = {
        group.path: {name: {"fletcher32": True} for name in _numeric(group.to_dataset())}
        for group in tree.children.values()
    }
    # HDF5 works in memory, since it does not recover cleanly from a full disk.
    content = io.BytesIO()
    try:
        tree.to_netcdf(content, engine="h5netcdf", encoding=checksums)
    except ValueError as error:
        raise BayesregError(
            f"Cannot write {path}: netCDF refuses a name or label ({error})."
        ) from error
    with replacing(path) as scratch:
        scratch.write_bytes(integrity.sealed(content.getvalue()))


def is_netcdf(path: Location) -> bool:
    with opened(path) as file:
        return peek(file, len(_SIGNATURE)) == _SIGNATURE


@contextmanager
def reading(path: Location) -> Iterator[tuple[int, Record, xr.DataTree]]:
    """The format, the record and the groups. What fails in the block is put down to the file."""
    with opened(path) as file:
        if peek(file, len(_SIGNATURE)) != _SIGNATURE:
            raise BayesregError(f"Cannot load {path}: it is not a fit saved by bayesreg.")
        content = file.read()
    try:
        if not integrity.is_intact(content):
            raise ValueError("the bytes have changed")
        with xr.open_datatree(
            io.BytesIO(content), engine="h5netcdf", phony_dims="access", decode_times=False
        ) as tree:
            version = _known(tree.attrs.get(_VERSION_ATTRIBUTE))
            if version > 1 and not integrity.has_seal(content):
                raise ValueError("the seal is gone")
            yield version, _unpacked(tree[_GROUP]), tree
    except BayesregError as error:
        raise BayesregError(f"Cannot load {path}: {error}") from None
    except _DAMAGE as error:
        raise BayesregError(f"Cannot load {path}: the file is cut off or damaged.") from error


def _known(version: Any) -> int:
    if version is None:
        raise BayesregError("it is a netCDF or HDF5 file, but not a fit saved by bayesreg.")
    if int(version) > VERSION:
        raise BayesregError(
            f"it is in format {version}, from a newer bayesreg, and this one reads formats up to "
            f"{VERSION}. Upgrade bayesreg."
        )
    return int(version)


def _packed(record: Record) -> xr.Dataset:
    """The record as JSON, in which each array gives way to the name of a variable."""
    variables: dict[str, Any] = {}

    def plain(value: Any) -> Any:
        if not value.ndim or not value.size:  # netCDF takes a size of 0 to mean unlimited
            return value.tolist()
        name = f"array_{len(variables)}"
        variables[name] = ([f"{name}_axis_{axis}" for axis in range(value.ndim)], value)
        return {"$array": name}

    text = json.dumps(record, default=plain)
    return xr.Dataset(variables, attrs={"record": text, "crc32": zlib.crc32(text.encode())})


def _unpacked(group: Any) -> Record:
    def whole(entry: Record) -> Any:
        name = entry.get("$array")
        return np.array(group[name]) if isinstance(name, str) else entry

    text = group.attrs["record"]
    if zlib.crc32(text.encode()) != group.attrs["crc32"]:  # HDF5 has checksums for arrays only
        raise ValueError("the record has changed")
    record: Record = json.loads(text, object_hook=whole)
    return record


def _numeric(group: xr.Dataset) -> list[Any]:
    return [name for name, each in group.data_vars.items() if each.dtype.kind in "fiub"]
