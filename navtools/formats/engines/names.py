"""Users' names, made fit for places that do not take every character."""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

_LONGEST_FILE_WORD = 40  # characters, of up to four bytes each


def short_hash(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='surrogatepass')):08x}"[:6]


def distinct_names(
    names: Sequence[str], clean: Callable[[str], str], fold: Callable[[str], str] = str
) -> list[str]:
    """Each name cleaned. Where two become alike, those that were changed get a hash of what they were, so
    that the outcome does not depend on their order. Names that were the same all along are numbered."""
    originals = Counter(fold(clean(name)) for name in set(names))
    taken: Counter[str] = Counter()
    result = []
    for name in names:
        stem = clean(name)
        if originals[fold(stem)] > 1 and fold(stem) != name:
            stem += f"_{short_hash(name)}"
        chosen = stem
        while taken[fold(chosen)]:
            taken[fold(stem)] += 1
            chosen = f"{stem}_{taken[fold(stem)]}"
        taken[fold(chosen)] = 1
        result.append(chosen)
    return result


def agent_files(path: Path, agents: Sequence[str]) -> list[Path]:
    """The first agent's file is `path`. The others lie beside it, as level.ogre.glb does by level.glb."""
    words = distinct_names(agents[1:], _file_word, str.casefold)
    return [path, *(path.with_name(f"{path.stem}.{word}{path.suffix}") for word in words)]


def _file_word(name: str) -> str:
    return re.sub(r"[^\w-]", "_", name)[:_LONGEST_FILE_WORD] or "_"


def listed(names: Sequence[str], most: int = 5) -> str:
    """For a message."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more
