"""Issuing."""

import re
from collections.abc import Mapping
from threading import Event
from typing import Generic, TypeVar, cast
from uuid import UUID

from ._body import encode
from ._transport import Call, Transport
from .types import Comprobante, Validacion

Body = TypeVar("Body", bound=Mapping[str, object])


class Emision(Comprobante):
    """The answer to `crear`: the comprobante as it was when first stored."""

    replayed: bool
    """The key had already issued it, and nothing new was created."""


class Emisor(Generic[Body]):
    """Issues one type of comprobante. A body is a plain dict or one typed by `unavez.types`."""

    def __init__(self, transport: Transport, path: str) -> None:
        self._transport, self._path = transport, path

    def crear(
        self,
        body: Body | Mapping[str, object],
        idempotency_key: str | int | UUID | None = None,
        *,
        cancel: Event | None = None,
    ) -> Emision:
        """Issue a comprobante and return at once; `comprobantes.esperar` waits for the SRI.

        The key is your own id for the sale, such as the order's. With it the request is retried;
        without it, sent once.
        """
        call = Call("POST", self._path, cancel, encode(body))
        if idempotency_key is None:
            call.if_unknown = (
                "with no idempotency key it was not retried; "
                "search by referencia (comprobantes.listar) before sending it again"
            )
        else:
            call.key = _check_key(idempotency_key)
            call.if_unknown = "repeat the call with the same idempotency key and body"
        return cast(Emision, self._transport.send(call, lambda answer: answer.json() | {"replayed": answer.replayed}))

    def validar(self, body: Body | Mapping[str, object], *, cancel: Event | None = None) -> Validacion:
        """Check a body and compute its totals. It stores nothing."""
        return cast(Validacion, self._transport.json(Call("POST", self._path + "/validar", cancel, encode(body))))


def _check_key(given: object) -> str:
    # The text of any other object may hold its address, and so differ on a retry.
    if isinstance(given, bool) or not isinstance(given, str | int | UUID):
        raise TypeError(f"the idempotency key must be a str, an int or a UUID, not a {type(given).__name__}")
    key = str(given)
    # An empty key usually is an id that was never filled in, so it does not mean "no key".
    if not key.strip() or re.search(r"[\x00-\x1f\x7f-\x9f]", key):
        raise ValueError("the idempotency key is empty or has control characters")
    return key
