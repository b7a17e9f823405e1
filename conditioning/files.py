"""Reading users' files within a size limit, and writing them all or nothing."""

import gzip
import os
import shutil
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from conditioning.errors import ConditioningError

AnyPath = str | os.PathLike[str]
TABLES = (".csv", ".parquet", ".xlsx")
PICTURES = (".png", ".svg", ".pdf")


def read_text(path: AnyPath, megabytes: int) -> str:
    """The text of a UTF-8 file of at most `megabytes`, unpacked if its name ends in .gz."""
    limit = megabytes * 2**20
    opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            text: str = file.read(limit + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise ConditioningError("this is not a whole gzip file. Pack it again.") from None
    except OSError as error:
        raise ConditioningError(f"cannot read the file: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ConditioningError("this is not UTF-8 text. Save the file as UTF-8.") from None
    if len(text) > limit:
        raise ConditioningError(f"the file is larger than the limit of {megabytes} MB.")
    return text


@contextmanager
def replacing(path: AnyPath, suffixes: Collection[str]) -> Iterator[Path]:
    """Give a draft to write to, which takes the place of `path` only if all goes well."""
    if Path(path).suffix.lower() not in suffixes:
        raise ConditioningError(f"{path}: the name must end in {' or '.join(suffixes)}.")
    final = Path(path).resolve()
    if final.exists() and not (final.is_file() and os.access(final, os.W_OK)):
        raise ConditioningError(f"{path}: this is a folder or is read-only. Choose another name.")
    try:
        with TemporaryDirectory(prefix=".draft-", dir=final.parent) as folder:
            draft = Path(folder, Path(path).name)
            yield draft
            with open(draft, "r+b") as written:  # Some disks say only now that they are full.
                os.fsync(written.fileno())
            if final.exists():
                shutil.copymode(final, draft)
            draft.replace(final)
    except OSError as error:
        if not error.errno:  # Not the system's, so it has a message of its own.
            raise
        cause = os.strerror(error.errno)
        raise ConditioningError(f"{path}: cannot write the file: {cause}.") from None
