"""Writing a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rocwise._core.errors import InputError

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> Path:
    """Return the file that writing to `path` would replace, or refuse it."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: its folder does not exist. Create it first.")
    if target.exists():
        if not target.is_file():
            raise InputError(f"Cannot write {path}: it is not a regular file. Name a file.")
        if any(os.path.exists(source) and target.samefile(source) for source in inputs):
            raise InputError(f"Cannot write {path}: it is an input. Choose another name.")
    if not all(os.access(place, os.W_OK) for place in (target.parent, target) if place.exists()):
        raise InputError(f"Cannot write {path}: it or its folder is read-only. Choose another.")
    return target


@contextmanager
def replacing(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a draft path that replaces `path` only if the block finishes."""
    target = check_output(path, inputs)
    draft = target.with_name(f".rocwise-{secrets.token_hex(6)}{target.suffix}")
    try:
        draft.touch()
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
