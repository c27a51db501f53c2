"""Reading text as people save it, and writing files whole or not at all."""

import codecs
import json
import os
import shutil
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import NavError

FilePath = str | os.PathLike[str]

MOST_JSON_BYTES = 512 * 2**20
MOST_JSON_VALUES = 50_000_000  # a million triangles take about nine million
MOST_JSON_CONTAINERS = 4_000_000
MOST_JSON_DEPTH = 32

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_bytes(path: FilePath, most_bytes: int) -> bytes:
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            data = b"" if size > most_bytes else file.read(size or most_bytes + 1)  # a pipe has no size
    except (OSError, ValueError) as error:
        raise NavError(f"Cannot read {path}: {_reason(error)}. Check the file's name and folder.") from error
    if max(size, len(data)) > most_bytes:
        raise NavError(f"{path} is larger than the limit of {most_bytes // 2**20:,} MB. Split it into parts.")
    return data


def _reason(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


def read_text(path: FilePath, most_bytes: int) -> str:
    return decode_text(read_bytes(path, most_bytes), str(path))


def decode_text(data: bytes, source: str) -> str:
    """UTF-8, UTF-16, UTF-32 or Windows-1252, with or without a byte-order mark."""
    for encoding in _likely_encodings(data):
        with suppress(UnicodeDecodeError):
            return data.decode(encoding).lstrip("\ufeff")
    raise NavError(f"{source} is not a text file. Check that it is the right file, and save it as UTF-8.")


def is_plain_text(data: bytes) -> bool:
    """Whether it begins like text that a reader of ASCII can take."""
    return _likely_encodings(data[:4])[:1] == ("utf-8",) and not data.startswith(codecs.BOM_UTF8)


def _likely_encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    if 0 in data[:2]:
        return ("utf-16-be" if data[0] == 0 else "utf-16-le",)
    return () if 0 in data[:1024] else ("utf-8", "cp1252")


def read_json(path: FilePath) -> Any:
    return parse_json(read_text(path, MOST_JSON_BYTES), str(path))


def parse_json(text: str, source: str) -> Any:
    """Parse JSON within the limits above. `source` names it in messages."""
    if not text or text.isspace():
        raise NavError(f"{source} is empty. Export it again.")
    if text.count(",") > MOST_JSON_VALUES or text.count("[") + text.count("{") > MOST_JSON_CONTAINERS:
        raise NavError(
            f"{source} holds more than {MOST_JSON_VALUES:,} values or {MOST_JSON_CONTAINERS:,} lists "
            "and objects. Split it into parts."
        )
    too_deep = NavError(
        f"{source} is nested more than {MOST_JSON_DEPTH} deep. Check that it is the right file."
    )
    try:
        document = json.loads(text, object_pairs_hook=lambda pairs: _without_repeats(pairs, source))
    except json.JSONDecodeError as error:
        raise NavError(
            f"{source} is not valid JSON (line {error.lineno}, column {error.colno}: {error.msg}). "
            "Mend it there, or export it again."
        ) from error
    except MemoryError:
        raise NavError(f"There is not enough memory to read {source}. Split it into parts.") from None
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise NavError(f"{source} holds a number with too many digits. Export it again.") from error
    if _is_deeper(document, MOST_JSON_DEPTH):
        raise too_deep
    return document


def _without_repeats(pairs: list[tuple[str, Any]], source: str) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if fields.setdefault(key, value) is not value:
            raise NavError(f"{source} gives {key[:40]!r} twice in one object. Remove one of them.")
    return fields


def _is_deeper(value: Any, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    if depth == 0:
        return True
    items = value.values() if isinstance(value, dict) else value
    return bool({dict, list} & set(map(type, items))) and any(_is_deeper(item, depth - 1) for item in items)


def json_text(document: Any) -> str:
    """Compact ASCII JSON, which every encoding reads alike. numpy's numbers and arrays are welcome."""
    return json.dumps(document, separators=(",", ":"), allow_nan=False, default=_plain) + "\n"


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} has no JSON form")


def check_writable(path: FilePath) -> None:
    """Refuse an output that cannot be written, before the long work that would fill it."""
    if os.path.isdir(path):
        raise NavError(f"Cannot write {path}: it is a folder. Give a file's name.")
    if not os.path.isdir(folder := os.path.dirname(os.path.abspath(path))):
        raise NavError(f"Cannot write {path}: the folder {folder} does not exist. Create it first.")


def write_file(path: FilePath, content: bytes | str) -> None:
    write_files({path: content})


def write_files(contents: Mapping[Any, bytes | str]) -> None:
    """Write every file beside its target, and replace the targets only once all are safely on disk."""
    staged: dict[Path, Path] = {}
    path: FilePath = ""
    try:
        for path, content in contents.items():
            check_writable(path)
            data = content.encode() if isinstance(content, str) else content
            if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe cannot be replaced
                Path(path).write_bytes(data)
                continue
            target = Path(os.path.realpath(path))
            staged[target] = target.with_name(f".navtools-{uuid.uuid4().hex[:12]}.tmp")
            with open(staged[target], "xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):
                shutil.copymode(target, staged[target])
        for path, temporary in staged.items():
            os.replace(temporary, path)
    except OSError as error:
        raise NavError(
            f"Cannot write {path}: {error.strerror}. Check the folder's permissions and free space."
        ) from error
    finally:
        for temporary in staged.values():
            with suppress(OSError):
                temporary.unlink()
