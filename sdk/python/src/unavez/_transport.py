"""Sends every request, and is the only place that retries."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Any, Literal, TypeVar

from ._answer import Answer
from ._errors import ApiError, NetworkError, UnavezError
from ._pool import Pool, UnsentError, check_cancel

T = TypeVar("T")

# The most that a call waits when told to. Past it the caller decides.
_LONGEST_RETRY_AFTER = 60.0
_PASSING_STATUSES = (429, 502, 503, 504)
# The server gives these after looking the key up, so they also answer for earlier attempts.
_SETTLING_STATUSES = (402, 409, 422)


@dataclass
class Call:
    method: Literal["GET", "POST"]
    path: str
    cancel: Event | None
    body: bytes | None = None
    """Encoded once, so every attempt sends the same bytes."""
    key: str | None = None
    if_unknown: str | None = None
    """What to do when the outcome is unknown. None for a call that is harmless to repeat."""


class Transport:
    def __init__(self, pool: Pool, api_key: str, waits: Sequence[float]) -> None:
        self._pool, self._waits = pool, tuple(waits)
        self._headers = {"X-API-Key": api_key.encode(), "User-Agent": b"unavez-python"}

    def json(self, call: Call) -> Any:
        return self.send(call, Answer.json)

    def send(self, call: Call, read: Callable[[Answer], T]) -> T:
        """Reading the answer is part of an attempt, so one that is garbled is retried too."""
        waits = [] if call.method == "POST" and call.key is None else list(self._waits)
        unknown = False
        while True:
            started = False
            try:
                check_cancel(call.cancel)
                started = True
                return read(self._attempt(call))
            except UnavezError as error:
                asked, passing = 0.0, isinstance(error, NetworkError)
                if isinstance(error, ApiError):
                    asked = error.retry_after
                    passing = error.status in _PASSING_STATUSES and asked <= _LONGEST_RETRY_AFTER
                    unknown = error.status >= 500 or (unknown and error.status not in _SETTLING_STATUSES)
                elif started and not isinstance(error, UnsentError):
                    unknown = True
                if not passing or not waits:
                    if unknown and call.if_unknown:
                        error.outcome_unknown = True
                        error.args = (f"{error}; the outcome is unknown: {call.if_unknown}",)
                    raise
            wait = waits.pop(0)
            sleep(max(wait, asked) + random.uniform(0, wait / 4), call.cancel)

    def _attempt(self, call: Call) -> Answer:
        headers = dict(self._headers)
        if call.body is not None:
            headers["Content-Type"] = b"application/json"
        if call.key is not None:
            headers["Idempotency-Key"] = call.key.encode()
        answer = self._pool.exchange(call.method, "/api/v1" + call.path, headers, call.body, call.cancel)
        if answer.status >= 300:
            raise answer.error()
        return answer


def sleep(seconds: float, cancel: Event | None) -> None:
    """Wait for a time, or until the call is cancelled."""
    (cancel or Event()).wait(seconds)
