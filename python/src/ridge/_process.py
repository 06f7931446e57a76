"""Running the command, and turning what it says into Python's errors and warnings."""

import contextlib
import inspect
import os
import shutil
import subprocess
import tempfile
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Self


class RidgeError(ValueError):
    """The data or the fit failed."""


class UsageError(RidgeError):
    """The parameters are wrong whatever the data holds."""


class RidgeWarning(UserWarning):
    """The command succeeded, with something to say."""


def find_binary() -> str:
    """Return the path of the command: the wheel's own, or else the one on PATH."""
    found = shutil.which("ridge", path=Path(__file__).with_name("bin")) or shutil.which("ridge")
    if found is None:
        raise FileNotFoundError("the ridge command is not on PATH; install the wheel, or run: go install ./cmd/ridge")
    return os.path.abspath(found)


class Workspace:
    """A private folder in which the command runs. It is removed when the `with` block ends."""

    def __init__(self, binary: str | None = None) -> None:
        self._binary = binary or find_binary()

    def __enter__(self) -> Self:
        self._folder = tempfile.TemporaryDirectory(prefix="ridge-")
        return self

    def __exit__(self, *_: object) -> None:
        self._folder.cleanup()

    def __truediv__(self, name: str) -> Path:
        return Path(self._folder.name, name)

    def run(
        self,
        command: str,
        arguments: Sequence[str],
        flags: Sequence[str] = (),
        *,
        feed: Callable[[IO[bytes]], object] | None = None,
        warn: bool = True,
    ) -> bytes:
        """Run a command and return its standard output. `feed` writes its standard input."""
        # After "--" nothing is taken for a flag. Output goes to files, as a full pipe would block `feed`.
        words = [self._binary, command, *flags, "--", *arguments]
        with (self / "stdout").open("wb") as stdout, (self / "stderr").open("wb") as stderr:
            stdin = subprocess.PIPE if feed else subprocess.DEVNULL
            with _ending(subprocess.Popen(words, cwd=self / ".", stdin=stdin, stdout=stdout, stderr=stderr)) as process:
                if feed and process.stdin:
                    with contextlib.suppress(BrokenPipeError):  # it stopped reading, and will say why
                        feed(process.stdin)
                        process.stdin.close()
                status = process.wait()
        _report(status, (self / "stderr").read_text("utf-8", "replace"), warn)
        return (self / "stdout").read_bytes()


@contextlib.contextmanager
def _ending(process: "subprocess.Popen[bytes]") -> Iterator["subprocess.Popen[bytes]"]:
    """Make sure that a process has ended, even after an interrupt, before its folder is removed."""
    try:
        yield process
    finally:
        process.kill()
        process.wait()
        if process.stdin:
            with contextlib.suppress(BrokenPipeError):
                process.stdin.close()


def _report(status: int, stderr: str, warn: bool) -> None:
    lines = [line.removeprefix("ridge: ") for line in stderr.split("\n") if line]
    message = "\n".join(lines)
    if status == 1:
        raise RidgeError(message)
    if status == 2 and stderr.startswith("ridge: "):  # Go's runtime exits with 2 as well
        raise UsageError(message)
    if status != 0:
        raise RuntimeError(f"the ridge command ended with status {status}\n{message}".strip())
    for line in lines if warn else ():
        warnings.warn(line.removeprefix("warning: "), RidgeWarning, stacklevel=_depth())


def _depth() -> int:
    """Return the stacklevel at which the caller's warning points to the code that called this package."""
    frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
    return next((level for level, frame in enumerate(frames) if frame.f_globals.get("__package__") != "ridge"), 1)
