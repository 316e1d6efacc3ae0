"""A whole HTTP answer, and what it means."""

import json
import time
from dataclasses import dataclass
from email.message import Message
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from ._errors import ApiError, NetworkError


@dataclass
class Answer:
    status: int
    reason: str
    headers: Message
    content: bytes

    @property
    def replayed(self) -> bool:
        return self.headers.get("Idempotent-Replayed") == "true"

    def json(self) -> dict[str, Any]:
        try:
            value = json.loads(self.content)
        except ValueError:
            value = None
        if not isinstance(value, dict):
            raise NetworkError("the answer is not the API's JSON")
        return value

    def error(self) -> ApiError:
        try:
            problem = self.json()
        except NetworkError:
            problem = {}  # a proxy's page, whose status says enough
        error = ApiError()
        error.status, error.code, error.errores = self.status, problem.get("code", ""), problem.get("errores", [])
        error.detail = problem.get("detail", self.reason)
        if self.status < 400:
            error.detail = "redirects are not followed; give the client the server's final URL"
        error.request_id, error.replayed = self.headers.get("X-Request-Id", ""), self.replayed
        error.retry_after = _seconds(self.headers.get("Retry-After", ""))
        error.args = (_describe(error),)
        return error


def _describe(error: ApiError) -> str:
    parts = [f"{error.status} {error.code}".strip() + f": {error.detail}"]
    parts += ["[" + f"{fault['campo']}: {fault['mensaje']}".removeprefix(": ") + "]" for fault in error.errores]
    if error.replayed:
        parts.append("(replayed from the first request with this idempotency key; another try needs a new key)")
    if error.request_id:
        parts.append(f"({error.request_id})")
    return " ".join(parts)


def _seconds(retry_after: str) -> float:
    if retry_after.isdecimal():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return max(0.0, mktime_tz(date) - time.time()) if date else 0.0
