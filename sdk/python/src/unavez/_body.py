"""Request bodies as JSON."""

import json
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from uuid import UUID

_plain = json.JSONEncoder(allow_nan=False).encode


def encode(body: Mapping[str, object]) -> bytes:
    """Refuse what is not an object, because the server's refusal would use up the key."""
    if not isinstance(body, Mapping):
        raise TypeError(f"the body must be a dict, not a {type(body).__name__}")
    return _json(body).encode()


def _json(value: object) -> str:
    # The json module can write a Decimal only as a string. As a number, 7.8 and 7.80 are the
    # same body to the server, so a retry still replays after the sale is reloaded from a database.
    if isinstance(value, str):
        return _plain(value)
    if isinstance(value, Decimal):
        if not value.is_finite():
            raise ValueError(f"{value} is no amount")
        return str(value)
    if isinstance(value, Mapping):
        return "{" + ",".join([f"{_plain(str(name))}:{_json(item)}" for name, item in value.items()]) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_json, value)) + "]"
    return _plain(str(value) if isinstance(value, date | UUID) else value)
