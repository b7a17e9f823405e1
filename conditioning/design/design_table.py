"""Reads a design from a table with a row for each group and a column for each phase."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from conditioning.design import calmr
from conditioning.design.notation import TYPOGRAPHY
from conditioning.design.sheet import Row, read_sheet
from conditioning.errors import ConditioningError, at, quoted, unknown
from conditioning.files import AnyPath

_GROUP_HEADINGS = ("group", "groups", "condition", "conditions")
_REMARKS = re.compile("(note|remark|comment|description)s?", re.IGNORECASE)
_RULE = re.compile(":?-{3,}:?")  # Under the header of a Markdown table.
_MOST_TEXT = 2**20
_BRACKETED = re.compile(r"\([^()]*\)")
_PAUSE = re.compile(r"(rest|wait)\b", re.IGNORECASE)


def read_design_table(path: AnyPath, reinforcers: Collection[str]) -> dict[str, Any]:
    rows = [
        (number, [cells[0], *map(_typed, cells[1:])])
        for number, cells in _groups_first(read_sheet(path, separators="\t;|,").rows)
        if not cells[0].startswith(("# ", "```")) and not all(map(_RULE.fullmatch, cells))
    ]
    if sum(len(cell) for _, cells in rows for cell in cells) > _MOST_TEXT:
        raise ConditioningError(f"the table has more than the limit of {_MOST_TEXT:,} characters.")
    title, header, body = _split(rows)
    remarks = [i for i, name in enumerate(header) if _REMARKS.fullmatch(name)]
    used = [
        i
        for i in range(1, len(body[0][1]))
        if i not in remarks and any(cells[i] for _, cells in body)
    ]
    theirs = not any(_is_ours(cells[i]) for _, cells in body for i in used) or any(
        re.search(r"[!#]|(?<![+\s])\(US[^()]*\)\s*($|[/>])", cells[i]) and not _is_ours(cells[i])
        for _, cells in body
        for i in used
    )
    groups: dict[str, list[Any]] = {}
    met: dict[str, None] = {}
    for number, (name, *cells) in body:
        with at(f"row {number}"):
            if not name or name in groups:
                raise ConditioningError(
                    f"two groups are named {quoted(name)}. Rename one."
                    if name
                    else "the group has no name."
                )
            groups[name] = []
            for i in used:
                with at(f"column {quoted(header[i]) if header and header[i] else i + 1}"):
                    groups[name].append(
                        calmr.translate(cells[i - 1], reinforcers, met) if theirs else cells[i - 1]
                    )
    tables: dict[str, Any] = {"groups": groups, "title": title}
    if header:
        tables["phases"] = [header[i] or str(i) for i in used]
    if theirs:
        tables["stimuli"] = {name: {} for name in _cues(met, reinforcers, groups)}
    elif reinforcers:
        raise ConditioningError("only calmr's notation needs its USs named. Leave out --us.")
    return tables


def _groups_first(rows: list[Row]) -> list[Row]:
    """Bring the column that is headed "group" to the front, and drop R's row names before it."""
    for _, header in rows:
        headed = [i for i, cell in enumerate(header) if cell.casefold() in _GROUP_HEADINGS]
        if headed and sum(map(bool, header)) > 1:
            first = headed[0]
            rest = [i for i, name in enumerate(header) if i > first or (i < first and name)]
            return [(number, [cells[i] for i in (first, *rest)]) for number, cells in rows]
    return rows


def _typed(cell: str) -> str:
    """A cell without the typography, or the guards against formulas, that spreadsheets add."""
    cell = cell.translate(TYPOGRAPHY).removeprefix("'").replace("\N{LONG RIGHTWARDS ARROW}", ">")
    return "" if cell == "NA" else cell


def _is_ours(cell: str) -> bool:
    return bool(re.search(r"[+?-]", _BRACKETED.sub("", cell)) or _PAUSE.match(cell))


def _has_trials(cells: Sequence[str]) -> bool:
    signs = (
        r"^!?\s*[0-9]+\s*#?\s*[A-Z(](?![a-z]{2})",  # A count and a cue.
        r"[A-Z)][+?-]\s*($|[/0-9(@\[])",  # A cue and its outcome.
        r"\(US|^[0-9]*\s*[+?-]$|^(rest|wait)\s+[0-9]",
    )
    return any(re.search(sign, cell) for sign in signs for cell in cells[1:])


def _split(rows: Sequence[Row]) -> tuple[str, Sequence[str], list[Row]]:
    """Any title, the header if there is one, and the rows of groups."""
    headed = [
        i
        for i, (_, cells) in enumerate(rows)
        if cells[0].casefold() in _GROUP_HEADINGS and any(cells[1:])
    ]
    if headed:
        start = headed[0] + 1
    else:
        wide = [i for i, (_, cells) in enumerate(rows) if any(cells[1:])]
        start = next(
            (i for i in wide if _has_trials(rows[i][1])), wide[0] + 1 if wide else len(rows)
        )
    if start >= len(rows):
        raise ConditioningError(
            "found no groups. A row reads: control, 20 A+, A? under a header such as: "
            "group, training, test."
        )
    above = list(rows[:start])
    header = above.pop()[1] if above and any(above[-1][1][1:]) else []
    if not header and above and len(above) > 1:
        raise ConditioningError(
            f"row {above[-1][0]} may be a title or an empty group. Add a header that starts "
            "with 'group'."
        )
    body = [(number, cells) for number, cells in rows[start:] if cells != header]
    return " ".join(filter(None, above[0][1])) if above else "", header, body


def _cues(
    met: Collection[str], reinforcers: Collection[str], groups: dict[str, list[Any]]
) -> list[str]:
    """Check the stimuli of a table in calmr's notation, and return those that are shown as cues."""
    stems = {name.partition("_")[0]: None for name in met}
    for name in reinforcers:
        if name not in stems:
            raise unknown("US", name, stems)
    us = [name for name in met if calmr.is_us(name, reinforcers)]
    if not us:
        raise ConditioningError(
            "no trial has an outcome. In our notation, write 10 A+ or 10 A-. In calmr's, "
            "name the US (US), "
            "or say which stimulus it is with --us."
        )
    if len({name.partition("_")[0] for name in us}) < len(us):
        raise ConditioningError(
            f"we cannot honour calmr's variants of one US ({', '.join(us)}). Use our "
            "notation, with magnitudes such as A+0.5."
        )
    shown = " ".join(
        phase["trials"]
        for phases in groups.values()
        for phase in phases
        if not phase["trials"].startswith("0 ") or "/" in phase["trials"]
    )
    return [
        name
        for name in met
        if name not in us and not re.fullmatch("[A-Z]", name) and f"({name})" in shown
    ]
