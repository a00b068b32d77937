"""Traces a block of code in the interpreter that is running."""
import ctypes
import functools
import linecache
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ._older_plans import recover_plans
from ._result import Result
from ._tree import WORKERS, cuda_variables

# As in c_api.h and library/protocol.h.
_COUNTERS = 1
_ANONYMOUS = 2
_ATTACHED = 1 << 16

_profiling = threading.Lock()


@functools.cache
def _tracer() -> ctypes.CDLL:
    tracer = ctypes.CDLL(str(WORKERS / "libfftprof-tracer.so"))
    tracer.FftprofStart.restype = tracer.FftprofFinish.restype = ctypes.c_char_p
    return tracer


def _start(result: Result, counters: bool, anonymous: bool) -> str:
    """Returns why there is no recording, or nothing."""
    added = {name: value for name, value in cuda_variables().items() if name not in os.environ}
    os.environ.update(added)
    try:
        path = os.fsencode(result.path).replace(b"%", b"%%")
        flags = _ATTACHED | _COUNTERS * counters | _ANONYMOUS * anonymous
        return os.fsdecode(_tracer().FftprofStart(path, flags))
    finally:
        for name in added:
            del os.environ[name]


def _send_cells() -> None:
    """Sends the source that has no file."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    # IPython has no public way to ask for a cell's number that all its versions share.
    cells = getattr(shell.compile, "_filename_map", {}) if shell else {}
    entries: dict[str, Any] = dict(linecache.cache)
    for file, entry in entries.items():
        if len(entry) != 4 or (file not in cells and os.path.exists(file)):
            continue
        name = f"In[{cells[file]}]" if file in cells else file
        for number, line in enumerate(entry[2], 1):
            text = "\0".join((file, name, line.strip()))
            sent = text.encode(errors="replace")
            _tracer().FftprofSourceLine(number, sent, ctypes.c_size_t(len(sent)))


@contextmanager
def profile(*, data_checks: bool = True, counters: bool = True,
            anonymous: bool = False) -> Iterator[Result]:
    """Traces the block as `fftprof trace` would. The result is ready once the block has ended.

    The block runs whatever happens. If it cannot be traced, there is a warning.
    """
    result = Result()
    is_first = _profiling.acquire(blocking=False)
    try:
        if not is_first:
            result._missing = "another profile is open, and this block is a part of that one"
        elif "FFTPROF_TRACE_SOCKET" in os.environ:
            result._missing = "this block is a part of the trace that `fftprof trace` is taking"
        else:
            result._missing = _start(result, counters, anonymous)
        if result._missing:
            warnings.warn(f"fftprof: {result._missing}", stacklevel=3)
            yield result
            return
        result._missing = "the block has not ended yet"
        try:
            _tracer().FftprofAttach(data_checks)
            try:
                recover_plans(_tracer())
            except Exception as error:
                warnings.warn(f"fftprof: older plans stay unknown: {error}", stacklevel=3)
            yield result
        finally:
            try:
                _tracer().FftprofDetach()
                _send_cells()
            finally:
                result._missing = os.fsdecode(_tracer().FftprofFinish(None, None, None))
    finally:
        if is_first:
            _profiling.release()
