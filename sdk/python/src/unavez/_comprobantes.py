"""What is done with a comprobante after it is issued."""

import time
from collections.abc import Iterator, Mapping
from threading import Event
from typing import TYPE_CHECKING, Literal, cast
from urllib.parse import quote, urlencode

from ._body import encode
from ._errors import WaitTimeoutError
from ._transport import Call, Transport, sleep
from .types import Comprobante, Evento, Eventos, Filtros, Pagina

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _about(method: Literal["GET", "POST"], id: str, action: str, cancel: Event | None) -> Call:
    return Call(method, f"/comprobantes/{quote(id, safe='')}{action}", cancel)


class Comprobantes:
    """Reads and acts on issued comprobantes. An id may also be a clave de acceso."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def obtener(self, id: str, *, cancel: Event | None = None) -> Comprobante:
        """Return a comprobante as it is now."""
        return cast(Comprobante, self._transport.json(_about("GET", id, "", cancel)))

    def listar(self, *, cancel: Event | None = None, **filtros: "Unpack[Filtros]") -> Iterator[Comprobante]:
        """Yield the comprobantes that pass every filter, newest first, fetching pages as they are needed.

        A filter with no value is refused, not ignored: a search that dropped it would find a sale
        that was never invoiced.
        """
        query = {name: "" if value is None else value for name, value in filtros.items()}
        while True:
            page: Pagina = self._transport.json(Call("GET", "/comprobantes?" + urlencode(query), cancel))
            yield from page["datos"]
            if page["siguiente"] is None:
                return
            query["cursor"] = page["siguiente"]

    def esperar(self, id: str, *, timeout: float = 120.0, cancel: Event | None = None) -> Comprobante:
        """Return a comprobante once it is final. A rejection is final too: check its `estado`."""
        deadline, pause = time.monotonic() + timeout, 0.1
        while (found := self.obtener(id, cancel=cancel))["estado"] in ("PENDIENTE", "EN_PROCESO"):
            if (left := deadline - time.monotonic()) <= 0:
                raise WaitTimeoutError(
                    f"{id} is still {found['estado']} and the server keeps trying; do not issue it again"
                )
            sleep(min(pause, left), cancel)
            pause = min(2 * pause, 2.0)
        return found

    def xml(self, id: str, *, cancel: Event | None = None) -> bytes:
        """Return the signed XML, inside <autorizacion> once it is authorised."""
        return self._transport.send(_about("GET", id, "/xml", cancel), lambda answer: answer.content)

    def pdf(self, id: str, *, cancel: Event | None = None) -> bytes:
        """Return the RIDE."""
        return self._transport.send(_about("GET", id, "/pdf", cancel), lambda answer: answer.content)

    def eventos(self, id: str, *, cancel: Event | None = None) -> list[Evento]:
        """Return a comprobante's history, oldest first."""
        history: Eventos = self._transport.json(_about("GET", id, "/eventos", cancel))
        return history["datos"]

    def reenviar(
        self, id: str, corrected: Mapping[str, object] | None = None, *, cancel: Event | None = None
    ) -> Comprobante:
        """Send a rejected comprobante to the SRI again, under the same number, with a whole new body if given."""
        call = _about("POST", id, "/reenviar", cancel)
        call.body = None if corrected is None else encode(corrected)
        call.if_unknown = "look at the comprobante's estado (comprobantes.obtener) before sending it again"
        return cast(Comprobante, self._transport.json(call))

    def consultar(self, id: str, *, cancel: Event | None = None) -> Comprobante:
        """Ask the SRI now, which records an annulment made on its portal."""
        return cast(Comprobante, self._transport.json(_about("POST", id, "/consultar", cancel)))
