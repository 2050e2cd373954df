"""The worker's loop: open the backend, then answer one case after another."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import link
from .answer import OK, describe

if TYPE_CHECKING:
    from .backend import Backend


def serve_case(connection: link.Link, backend: Backend, request: link.Reader) -> None:
    # Imported only now, so that the absence of onnx is reported as the reason why the port did not load.
    from .held_model import HeldModel

    model = HeldModel(backend, request)
    first = model.check()
    connection.send(first.encode())
    if not model.is_held or first.status != OK:
        return
    while time := connection.receive():
        nanoseconds = time.int64()
        if nanoseconds < 0:
            connection.send(model.check().encode())
            return
        runs, fetch = model.time(nanoseconds)
        connection.send(link.listed(map(link.int64, runs)), link.int64(fetch))


def serve(connection: link.Link) -> None:
    opening = connection.receive()
    if opening is None:
        return
    name = opening.text()
    options = dict(opening.each(lambda: (opening.text(), opening.text())))
    try:
        from .backend import Backend

        backend = Backend(name, options)
    except Exception as error:
        connection.send(link.text(describe(error)), 3 * link.text(""))
        return
    connection.send(*map(link.text, ("", name, backend.version, backend.profile)))
    while request := connection.receive():
        serve_case(connection, backend, request)
