"""Reading users' files within a limit, and writing ours so that readers see them whole or not at all.

A path may be a `UPath` on S3, which has the methods of `Path` but is not one.
"""

import errno
import hashlib
import os
import shutil
import stat
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from throughball.errors import InputError, UnreadableError, UsageError

_OF_THE_FILE = {errno.ENOENT, errno.EACCES, errno.EPERM, errno.EISDIR, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG}


def place(root: Path, text: str) -> Path:
    """A folder that the settings name, by path or by `s3://` URL."""
    if "://" not in text:
        return root / Path(text).expanduser()
    from upath import UPath

    try:
        if text.startswith("s3://") and (path := UPath(text.rstrip("/"), use_listings_cache=False)).fs:
            return cast(Path, path)
    except ImportError as error:
        raise UsageError(f"{text}: S3 needs `pip install 'throughball[cluster]'`") from error
    raise UsageError(f"{text}: expected a path, or a URL that starts with s3://")


def bucket_of(path: object) -> Any:
    """A remote path's file system. None for a local one."""
    return None if isinstance(path, Path) else cast(Any, path).fs


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """A missing or forbidden file is bad input. Other system errors are the machine's, and worth another try."""
    try:
        yield
    except OSError as error:
        if is_missing_or_forbidden(error):
            raise UnreadableError(f"{path}: {error.strerror or 'No such file'}") from error
        raise named(error, path) from error


def named(error: OSError, path: Path) -> OSError:
    """The same error with the path in its message. A bucket's errors come without one."""
    if error.filename is not None or str(path) in str(error):
        return error
    return OSError(error.errno, error.strerror, str(path)) if error.errno else type(error)(f"{path}: {error}")


def is_missing_or_forbidden(error: OSError) -> bool:
    """A bucket's refusal has no number and doesn't count: it is about the credentials, not one file."""
    return error.errno in _OF_THE_FILE or isinstance(error, FileNotFoundError)


def read_bytes(path: Path, limit_mb: int) -> bytes:
    with reading(path):
        if path.stat().st_size > limit_mb * 10**6:
            raise InputError(f"{path}: larger than the limit of {limit_mb} MB")
        return path.read_bytes()


def read_text(path: Path, limit_mb: int) -> str:
    try:
        return read_bytes(path, limit_mb).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error


def content_hash(path: Path) -> str:
    with reading(path):
        if not bucket_of(path) and not stat.S_ISREG(path.stat().st_mode):  # a pipe or a device might never end
            raise InputError(f"{path}: not an ordinary file")
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def signature(path: Path) -> list[Any]:
    """Its size, then what else changes whenever it is written. Empty if it is missing."""
    try:
        if bucket := bucket_of(path):
            return [(info := bucket.info(str(path)))["size"], info.get("ETag")]
        return [(status := path.stat()).st_size, status.st_mtime_ns, status.st_ctime_ns]
    except OSError as error:
        if is_missing_or_forbidden(error):
            return []
        raise named(error, path) from error


@contextmanager
def local_copy(path: Path) -> Iterator[Path]:
    """The file itself, or a download of it for the length of the block."""
    if not bucket_of(path):
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        with reading(path), path.open("rb") as source, Path(folder, path.name).open("wb") as copy:
            shutil.copyfileobj(source, copy, 2**23)
        try:
            yield Path(folder, path.name)
        except InputError as error:
            raise InputError(str(error).replace(str(Path(folder, path.name)), str(path))) from error


@contextmanager
def replacing(path: Path, staging: Path | None = None) -> Iterator[Path]:
    """Yield a draft to write; it becomes `path` if the block succeeds. `staging` must be on the same file system."""
    bucket = bucket_of(path)
    folder = Path(tempfile.gettempdir()) if bucket else staging or path.parent
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f".{uuid.uuid4().hex}.draft"
    try:
        yield draft
        if bucket:  # an object appears only once its upload is complete
            bucket.put_file(str(draft), str(path))
        else:
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            move(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def move(source: Path, target: Path) -> None:
    if bucket := bucket_of(target):
        bucket.cp_file(str(source), str(target))
        bucket.rm_file(str(source))
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        source.replace(target)


def replace_files(staged: Path, folder: Path) -> None:
    """Put the files of `staged` in place of their namesakes in `folder`, so that no reader sees old ones beside new.

    If this is stopped half-way, calling it again finishes it.
    """
    if bucket_of(folder):  # a bucket can't rename a folder, so the old files all go before the new ones come
        names = sorted(path.name for path in staged.iterdir())
        for name in names:
            (folder / name).unlink(missing_ok=True)
        for name in names:
            move(staged / name, folder / name)
        return
    old = staged.with_name(f"{staged.name}.old")
    if folder.exists():
        for other in folder.iterdir():
            if not (staged / other.name).exists():
                other.rename(staged / other.name)
        shutil.rmtree(old, ignore_errors=True)
        folder.rename(old)
    staged.rename(folder)
    shutil.rmtree(old, ignore_errors=True)


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(data)


def check_writable(path: Path) -> None:
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise UsageError(f"{path}: can't write in {folder}")
