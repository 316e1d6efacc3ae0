"""What a call raises. Wrong arguments raise ValueError or TypeError instead."""

from .types import Fault


class UnavezError(Exception):
    """The base of every error from a call."""

    outcome_unknown: bool = False
    """The server may have carried the call out. The message says how to find out."""


class NetworkError(UnavezError):
    """No whole answer arrived: a broken connection or a timeout."""


class CancelledError(UnavezError):
    """The caller's `cancel` event ended the call."""


class WaitTimeoutError(UnavezError):
    """`esperar` ran out of time. The server goes on working on the comprobante."""


class WebhookError(UnavezError):
    """A webhook delivery is not authentic, or is too old."""


class ApiError(UnavezError):
    """An answer other than a success."""

    # These are set after construction so that the error survives pickling, as task queues need.
    status: int
    code: str
    """A stable code, such as "idempotency_conflict"; empty if the answer came from a proxy."""
    detail: str
    """What happened and what to do, in Spanish."""
    errores: list[Fault]
    """Every fault of a body that was refused with "validation_error"."""
    request_id: str
    replayed: bool
    """This is the stored refusal of an earlier request with the same key. Another try needs a new key."""
    retry_after: float
    """The seconds that the server asked to wait, or 0."""
