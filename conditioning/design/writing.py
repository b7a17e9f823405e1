"""Writes a design's tables as TOML, laid out as a person would."""

import json
import re
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any


def as_toml(tables: Mapping[str, Any]) -> str:
    """Plain settings come first, then the groups, then the other tables.

    >>> print(as_toml({"groups": {"rat 1": ["9 A+", {"trials": "A-", "iti": 5}]}, "title": "One"}))
    title = "One"
    <BLANKLINE>
    [groups]
    "rat 1" = ["9 A+", {trials = "A-", iti = 5}]
    <BLANKLINE>
    """
    nested = {key: own for key, own in tables.items() if isinstance(own, Mapping)}
    blocks = [_pairs({key: own for key, own in tables.items() if key not in nested})]
    for key in sorted(nested, key=lambda key: key != "groups"):
        blocks += [[f"[{_key(key)}]", *_pairs(nested[key])]] if nested[key] else []
    return "\n".join("\n".join(block) + "\n" for block in blocks if block)


def inline(value: Any) -> str:
    """Any value, on one line."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(_pairs(value)) + "}"
    if isinstance(value, str | bool):
        # JSON's escapes are TOML's too, but it leaves this one control character bare.
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, Real):
        return str(int(value) if isinstance(value, Integral) else float(value))
    return "[" + ", ".join(map(inline, value)) + "]"


def _pairs(table: Mapping[str, Any]) -> list[str]:
    return [f"{_key(key)} = {inline(own)}" for key, own in table.items() if own is not None]


def _key(name: str) -> str:
    return name if re.fullmatch("[A-Za-z0-9_-]+", name) else inline(name)
