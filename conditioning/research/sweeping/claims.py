"""A signature for a design of one's own, from claims such as `control[B?] > blocking[B?]`."""

import re
from collections.abc import Sequence

from conditioning.analysis import Claim, Paradigm, Responses, Sample, at_most, greater, same
from conditioning.design.design import Design
from conditioning.errors import ConditioningError, at, quoted

_RELATIONS = {">": greater, "<": greater, "=": same, "<=": at_most, ">=": at_most}
_INSIDE = r"(?:[^\[\],]|\[[^\[\]]*\])*"
_TERM = re.compile(rf"\s*([+-]?)([^\[\]]*)\[({_INSIDE})(?:,([^\[\]]+))?\]\s*")
_SIDE = rf"(?:[^\[\]<>]*\[{_INSIDE}(?:,[^\[\]]+)?\])+"
_CLAIM = re.compile(rf"({_SIDE})\s*(<=|>=|[<>=])\s*({_SIDE})")


def claimed(design: Design, texts: Sequence[str]) -> Paradigm:
    def signature(response: Responses) -> list[Claim]:
        return [_claim(design, text.strip(), response) for text in dict.fromkeys(texts)]

    return Paradigm(design.title or "design", "; ".join(texts), "", lambda _: design, signature)


def _claim(design: Design, text: str, response: Responses) -> Claim:
    with at(f"the claim {quoted(text)}"):
        if len(text) > 1000 or not (match := _CLAIM.fullmatch(text)):
            raise ConditioningError(
                "compare two responses with >, <, =, <= or >=, as in 'control[B?] > blocking[B?]'."
            )
        sides = [_sum(design, side, response) for side in (match[1], match[3])]
    return _RELATIONS[match[2]](text, *sides[:: -1 if match[2] in ("<", ">=") else 1])


def _sum(design: Design, text: str, response: Responses) -> Sample:
    total = Sample({})
    for index, (sign, group, trial, phase) in enumerate(_TERM.findall(text)):
        if index and not sign:
            raise ConditioningError("put + or - between two responses on one side.")
        own = response(design.group(group.strip() or None), trial.strip(), phase.strip() or None)
        total += (-1 if sign == "-" else 1) * own
    return total
