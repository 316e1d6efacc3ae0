"""The client of an unavez server, which issues Ecuador's electronic tax documents exactly once.

The shapes of bodies and answers are in `unavez.types`.
"""

from ._client import UnavezClient
from ._comprobantes import Comprobantes
from ._emisor import Emision, Emisor
from ._errors import ApiError, CancelledError, NetworkError, UnavezError, WaitTimeoutError, WebhookError
from ._webhook import firmar_webhook, verificar_webhook

__all__ = [
    "ApiError",
    "CancelledError",
    "Comprobantes",
    "Emision",
    "Emisor",
    "NetworkError",
    "UnavezClient",
    "UnavezError",
    "WaitTimeoutError",
    "WebhookError",
    "firmar_webhook",
    "verificar_webhook",
]
