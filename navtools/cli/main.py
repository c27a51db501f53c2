"""The `navtools` command: finds the subcommand, runs it, and turns its outcome into output and a status.

A subcommand is a module of this package, named as it is typed, that defines `add_arguments(parser)` and
`execute(args, console) -> Outcome`. The first line of its docstring is its summary. Only the module that was
asked for is imported, so that a command that does not need bpy never waits for it.
"""

import argparse
import ast
import difflib
import importlib
import importlib.metadata
import os
import re
import sys
import tomllib
import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn, TextIO

from ..core.errors import NavError
from ..formats.files import json_text
from .console import Console

DONE, FELL_SHORT, BAD_INPUT, BUG, INTERRUPTED = 0, 1, 2, 3, 130


class _HelpAsked(Exception):
    pass


class _Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str | None) -> None:
        super().__init__(prog=f"navtools {command}", description=description, allow_abbrev=False)
        # argparse's own pattern takes -1e-3 and -2. for flags.
        self._negative_number_matcher = re.compile(r"-(\.?\d|inf$|nan$)")

    def error(self, message: str) -> NoReturn:
        raise NavError(f"{message}. See `{self.prog} --help`.")

    def print_help(self, file: Any = None) -> None:
        raise _HelpAsked(self.format_help())


def commands() -> dict[str, str]:
    """The source of each subcommand, by name."""
    sources = {file.stem: file.read_text("utf-8") for file in sorted(Path(__file__).parent.glob("*.py"))}
    return {name: source for name, source in sources.items() if "\ndef execute(" in source}


def main(words: Sequence[str], out: TextIO | None = None, errors: TextIO | None = None) -> int:
    """Run one command line in this process, and return its exit status."""
    out, errors = out or sys.stdout, errors or sys.stderr
    try:
        return _dispatch(list(words), out, errors)
    except _HelpAsked as asked:
        out.write(str(asked))
        return DONE
    except NavError as error:
        status, message = BAD_INPUT, str(error)
    except MemoryError:
        status, message = BAD_INPUT, "There is not enough memory. Use a larger cell, or a part of the level."
    except KeyboardInterrupt:
        status, message = INTERRUPTED, "Interrupted."
    except BrokenPipeError:
        return DONE
    except Exception as error:
        if "--verbose" in words:
            traceback.print_exc(file=errors)
        status = BUG
        message = f"This is a bug in navtools ({error!r}). Please report it with the output of --verbose."
    _say(errors, "error", message)
    return status


def run() -> NoReturn:
    """The program's entry point."""
    words = sys.argv[1:]
    out, errors = (_take_over(descriptor, keep_chatter="--verbose" in words) for descriptor in (1, 2))
    status = main(words, out, errors)
    for stream in (out, errors, sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    if "bpy" in sys.modules:
        os._exit(status)  # bpy's teardown can crash or hang, which would replace the status
    sys.exit(status)


def _take_over(descriptor: int, keep_chatter: bool) -> TextIO:
    """Our own stream to a standard descriptor. What Blender's C code prints there is sent elsewhere."""
    encoding = (sys.stdout if descriptor == 1 else sys.stderr).encoding
    ours = os.fdopen(os.dup(descriptor), "w", encoding=encoding, errors="backslashreplace")
    with open(os.devnull, "w") as nowhere:
        os.dup2(2 if keep_chatter else nowhere.fileno(), descriptor)
    return ours


def _dispatch(words: list[str], out: TextIO, errors: TextIO) -> int:
    known = commands()
    if not words:
        raise NavError(f"A command is missing. Use one of {', '.join(known)}, or see `navtools --help`.")
    name = words[0]
    if name in ("-h", "--help", "help"):
        raise _HelpAsked(_overview(known))
    if name == "--version":
        raise _HelpAsked(f"navtools {_version()}\n")
    if name not in known:
        likely = difflib.get_close_matches(name, known, 1)
        cure = f"Did you mean {likely[0]}?" if likely else f"Begin with one of {', '.join(known)}."
        raise NavError(f"There is no command {name!r}. {cure}")
    command = importlib.import_module(f".{name}", __package__)
    parser = _Parser(name, command.__doc__)
    command.add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
    parser.add_argument("--verbose", action="store_true", help="show Blender's own messages")
    args = parser.parse_args(words[1:])
    console = Console(errors)
    outcome = command.execute(args, console)
    for warning in console.warnings:
        _say(errors, "warning", warning)
    out.write(json_text(outcome.data) if args.json else outcome.text + "\n")
    return DONE if outcome.ok else FELL_SHORT


def _say(stream: TextIO, kind: str, message: str) -> None:
    """One line, whatever the names in it hold."""
    line = "".join(letter if letter.isprintable() else " " for letter in message)
    print(f"navtools: {kind}: {line}", file=stream, flush=True)


def _overview(known: dict[str, str]) -> str:
    summaries = {name: ast.get_docstring(ast.parse(source)) or "" for name, source in known.items()}
    rows = "".join(f"  {name:<10}{text.partition(chr(10))[0]}\n" for name, text in summaries.items())
    return f"usage: navtools COMMAND ...\n\ncommands:\n{rows}\n`navtools COMMAND --help` lists its options.\n"


def _version() -> str:
    with suppress(OSError, KeyError):  # a checkout
        project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
        if project["name"] == "navtools":
            return project["version"]
    return importlib.metadata.version("navtools")
