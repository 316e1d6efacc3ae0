"""Standard Webhooks signatures."""

import base64
import hmac
import json
import re
import time
from collections.abc import Iterable
from typing import Protocol, cast

from ._errors import WebhookError
from .types import NotificacionCertificado, NotificacionComprobante

# Bounds how long a captured delivery can be played again.
_TOLERANCE = 5 * 60


class _Headers(Protocol):
    def items(self) -> Iterable[tuple[str, str]]: ...


def verificar_webhook(
    secret: str, headers: _Headers, body: bytes | str
) -> NotificacionComprobante | NotificacionCertificado:
    """Check a delivery's signature and age, and return its event.

    The body must be as it was received, not parsed. An event may arrive more than once, with the
    same `webhook-id`.
    """
    given = {name.lower(): value for name, value in headers.items()}
    id, timestamp = given.get("webhook-id"), given.get("webhook-timestamp", "")
    if not id or not re.fullmatch(r"[0-9]{1,18}", timestamp):
        raise WebhookError("webhook-id or webhook-timestamp is missing or malformed")
    genuine = firmar_webhook(secret, id, int(timestamp), body)["webhook-signature"]
    signatures = given.get("webhook-signature", "").split()
    if not any(signature.isascii() and hmac.compare_digest(signature, genuine) for signature in signatures):
        raise WebhookError("no signature matches; check the secret, and pass the body as it was received")
    if abs(time.time() - int(timestamp)) > _TOLERANCE:
        raise WebhookError("its timestamp is more than 5 minutes from this clock")
    return cast(NotificacionComprobante | NotificacionCertificado, json.loads(body))


def firmar_webhook(secret: str, id: str, sent: float, body: bytes | str) -> dict[str, str]:
    """Return the headers that the server would send with a body at a Unix time, for testing your receiver."""
    # Anyone could sign with an empty key, which is what an unset variable gives.
    encoded = re.fullmatch(r"(?:whsec_)?([A-Za-z0-9+/]{2,}={0,2})", (secret or "").strip())
    if not encoded:
        raise ValueError("the webhook's secret is missing or malformed; it looks like whsec_…")
    if not isinstance(body, bytes | bytearray | str):
        raise TypeError("pass the body as it was received, not parsed")
    timestamp = str(int(sent))
    content = f"{id}.{timestamp}.".encode() + (body.encode() if isinstance(body, str) else body)
    signature = base64.b64encode(hmac.digest(base64.b64decode(encoded[1]), content, "sha256")).decode()
    return {"webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": f"v1,{signature}"}
