"""Finding damage in a file's bytes before HDF5 parses them, since some of it makes HDF5 loop.

A file ends in a seal: a mark, and the SHA-256 of all that comes before. HDF5 records where its own
content ends, so every netCDF reader passes over the seal.
"""

import hashlib
import re
import struct

_MARK = b"bayesreg sha256:"
_SEAL_SIZE = len(_MARK) + hashlib.sha256().digest_size
_HEAP = re.compile(rb"GCOL\x01\0\0\0")
# The header of a heap, and that of each object in it: two bytes, six that we skip, and a size.
_HEADER = struct.Struct("<H6xQ")


def sealed(content: bytes) -> bytes:
    return content + _MARK + hashlib.sha256(content).digest()


def has_seal(content: bytes) -> bool:
    return content[-_SEAL_SIZE:].startswith(_MARK)


def is_intact(content: bytes) -> bool:
    """Whether the seal holds or, in a file that has none, whether HDF5 can walk the heaps."""
    if has_seal(content):
        return sealed(content[:-_SEAL_SIZE]) == content
    return all(_heap_is_whole(content, found.start()) for found in _HEAP.finditer(content))


def _heap_is_whole(content: bytes, start: int) -> bool:
    """HDF5 keeps text in heaps with no checksum, and steps from object to object by their sizes."""
    position = start + _HEADER.size
    if position > len(content):
        return False
    end = start + _HEADER.unpack_from(content, start)[1]
    if end > len(content):
        return False
    while position + _HEADER.size <= end:
        number, size = _HEADER.unpack_from(content, position)
        if number == 0:  # the free space, which is all the rest
            return bool(position + size == end)
        padding = -size % 8
        position += _HEADER.size + size + padding
    return bool(position <= end)
