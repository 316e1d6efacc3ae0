"""The client and its settings."""

import os
import re
from collections.abc import Sequence
from ssl import SSLContext
from threading import Event
from typing import cast

from . import types
from ._comprobantes import Comprobantes
from ._emisor import Emisor
from ._pool import Pool
from ._transport import Call, Transport


class UnavezClient:
    """The client of an unavez server. Keep one for the life of the program; threads may share it.

    Give each sale an idempotency key of your own, such as its order id. The client then retries by
    itself, and no retry can issue the sale twice. Without a key a POST is sent only once.

    Every call takes `cancel`, an event that ends it with CancelledError when another thread sets it.
    """

    def __init__(
        self,
        api_key: str | None = None,
        *,
        url: str | None = None,
        timeout: float = 30.0,
        retry_waits: Sequence[float] = (1, 2, 4, 8),
        ssl_context: SSLContext | None = None,
    ) -> None:
        """The key and URL default to UNAVEZ_API_KEY and UNAVEZ_URL, and the URL then to http://127.0.0.1:8080.

        `timeout` limits each attempt, and `retry_waits` gives the seconds before each retry.
        """
        api_key = (api_key or os.environ.get("UNAVEZ_API_KEY", "")).strip()
        if not re.fullmatch(r"[!-~]+", api_key):
            raise ValueError("the API key is missing or malformed; pass api_key or set UNAVEZ_API_KEY")
        if url is None:
            url = os.environ.get("UNAVEZ_URL") or "http://127.0.0.1:8080"
        self._pool = Pool(url, timeout, ssl_context)
        self._transport = transport = Transport(self._pool, api_key, retry_waits)
        self.facturas: Emisor[types.FacturaRequest] = Emisor(transport, "/facturas")
        self.notas_credito: Emisor[types.NotaCreditoRequest] = Emisor(transport, "/notas-credito")
        self.retenciones: Emisor[types.RetencionRequest] = Emisor(transport, "/retenciones")
        self.notas_debito: Emisor[types.NotaDebitoRequest] = Emisor(transport, "/notas-debito")
        self.guias_remision: Emisor[types.GuiaRemisionRequest] = Emisor(transport, "/guias-remision")
        self.liquidaciones_compra: Emisor[types.LiquidacionCompraRequest] = Emisor(transport, "/liquidaciones-compra")
        self.comprobantes = Comprobantes(transport)

    def cuenta(self, *, cancel: Event | None = None) -> types.Cuenta:
        """Return the company and environment of the API key, with its credits."""
        return cast(types.Cuenta, self._transport.json(Call("GET", "/cuenta", cancel)))

    def close(self) -> None:
        """Close the idle connections. The client can still be used."""
        self._pool.close()

    def __enter__(self) -> "UnavezClient":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
