"""The frames of conformance/worker/wire.h, and the streams that they travel on."""

from __future__ import annotations

import io
import os
import resource
import select
import signal
import struct
import sys
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

MAGIC = b"\x89opcert2"
SECONDS_TO_CLOSE = 2

T = TypeVar("T")


class Reader:
    def __init__(self, payload: bytes) -> None:
        self._stream = io.BytesIO(payload)

    def int32(self) -> int:
        return int.from_bytes(self._stream.read(4), "little", signed=True)

    def int64(self) -> int:
        return int.from_bytes(self._stream.read(8), "little", signed=True)

    def blob(self) -> bytes:
        return self._stream.read(self.int64())

    def text(self) -> str:
        return os.fsdecode(self.blob())

    def each(self, read: Callable[[], T]) -> list[T]:
        return [read() for _ in range(self.int64())]


def int32(number: int) -> bytes:
    return struct.pack("<i", number)


def int64(number: int) -> bytes:
    return struct.pack("<q", number)


def blob(data: bytes) -> bytes:
    return int64(len(data)) + data


def text(string: str) -> bytes:
    return blob(string.encode(errors="backslashreplace"))


def listed(items: Iterable[bytes]) -> bytes:
    encoded = list(items)
    return int64(len(encoded)) + b"".join(encoded)


class Link:
    """Moves off the standard streams, so that nothing a backend prints or reads touches it."""

    def __init__(self) -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        self._start_watchdog()
        self._in = os.fdopen(os.dup(0), "rb")
        self._out = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr

    @staticmethod
    def _start_watchdog() -> None:
        """Ends a hung worker once opcert has gone. A thread could not: the backend may hold the GIL."""
        worker = os.getpid()
        if os.fork() != 0:
            return
        os.closerange(1, 3)
        hangup = select.poll()
        hangup.register(0, select.POLLRDHUP)
        while os.getppid() == worker and not hangup.poll(500):
            pass
        time.sleep(SECONDS_TO_CLOSE)
        if os.getppid() == worker:
            os.kill(0 if os.getpgrp() == worker else worker, signal.SIGKILL)
        os._exit(0)

    def receive(self) -> Reader | None:
        """None once opcert has closed the link."""
        header = self._in.read(16)
        if len(header) < 16:
            return None
        if not header.startswith(MAGIC):
            raise ValueError("this worker is from another version of opcert")
        return Reader(self._in.read(int.from_bytes(header[8:], "little")))

    def send(self, *fields: bytes) -> None:
        self._out.write(MAGIC + blob(b"".join(fields)))
        self._out.flush()
