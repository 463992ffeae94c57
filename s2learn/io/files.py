"""Files as bytes and text, within limits."""

import csv
import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from s2learn._checks import check_memory

MAX_UNPACKED = 2**31  # bytes
FLOATS_A_BYTE = 2  # the least memory that parsing takes, as `check_memory` counts it


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name in front of any complaint about its contents."""
    try:
        yield
    except UnicodeError:
        advice = 'save it as "CSV UTF-8" or as .xlsx'
        raise ValueError(f"{path}: it is not UTF-8 text; {advice}") from None
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise ValueError(f"{path}: it cannot be unpacked ({error})") from None
    except OSError:
        raise
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {str(error).strip()}") from None


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def ending(path: Path) -> str:
    """Such as ".csv", after any ".gz"."""
    return (path.with_suffix("") if is_gzipped(path) else path).suffix.lower()


def read_bytes(path: Path) -> bytes:
    if not is_gzipped(path):
        return path.read_bytes()
    with gzip.open(path) as file:
        # Measured first, so that a file past the limit never fills the memory.
        while file.read(2**24):
            _check_unpacked(file.tell(), MAX_UNPACKED)
        file.rewind()
        return file.read()


def read_text(path: Path) -> str:
    return as_text(read_bytes(path))


def as_text(content: bytes) -> str:
    text = content.decode("utf-8-sig").rstrip("\0\x1a")
    if "\0" in text:  # as in UTF-16
        raise UnicodeError
    return text.replace("\r\n", "\n").replace("\r", "\n")


def check_archive(archive: zipfile.ZipFile, limit: int | None = None) -> None:
    """Its members never unpack to more than they declare."""
    _check_unpacked(sum(member.file_size for member in archive.infolist()), limit or MAX_UNPACKED)


def _check_unpacked(size: int, limit: int) -> None:
    if size > limit:
        raise ValueError(f"it unpacks to more than the limit of {limit // 2**20:,} MiB")
    check_memory(FLOATS_A_BYTE * size, "unpacking and reading it")
