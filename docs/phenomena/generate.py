"""Writes these pages, the board's figure and the tests' expected table, from a run of the board."""

from itertools import groupby
from pathlib import Path

from PIL import Image

import conditioning as cn
from conditioning.analysis.paradigm import Paradigm
from conditioning.analysis.scoreboard import Scoreboard
from conditioning.design.outline import outline

HERE = Path(__file__).parent
MOST_PANELS = 6  # A design with more phases is shown by its contrasts, not its curves.
INTRODUCTION = """\
Designs are in the [notation](../designs.md#trials), with `|` between phases. In a signature,
`paired[A]` is that group's response to a probe of A, `[]` is the context's, and `[A, 2]` is in
phase 2. The [scoreboard](../scoreboard.md) explains the grades and the method.
"""


def shrink(path: Path) -> None:
    Image.open(path).convert("RGB").quantize(48).save(path, optimize=True)


def section(board: Scoreboard, paradigm: Paradigm) -> str:
    name = paradigm.name
    shown, opposite = (
        [model for model in board.columns if board[name, model].outcome == outcome]
        for outcome in ("shown", "reversed")
    )
    verdicts = (board[name, model].verdict for model in shown or board.columns)
    ran = [own for own in verdicts if own and own.result]
    verdict = ran[0] if ran else cn.check(paradigm, "consequential-regions", subjects=10)
    design = paradigm.design(1)
    brief = max(map(len, design.groups.values())) <= MOST_PANELS
    (verdict.plot() if brief else verdict.plot_contrasts()).savefig(HERE / f"{name}.png", dpi=70)
    shrink(HERE / f"{name}.png")
    rows = [f"    {group}: {' | '.join(phases)}" for group, phases in outline(design).items()]
    stimuli = [
        f"{cue} has {key} {value:g}{unit}."
        for cue, own in design.stimuli.items()
        for key, value, unit in (
            ("intensity", own.intensity * (own.intensity != 1), ""),
            ("a reflex of", own.reflex, ""),
            ("a duration of", (own.duration or 0) / 1000, " s"),
        )
        if value
    ]
    grade = f" Grade {paradigm.grade}." * bool(paradigm.grade)
    paragraphs = [
        f"## {name}",
        f"{paradigm.claim} ({paradigm.citation}.){grade}",
        "\n".join(rows),
        " ".join(stimuli),
        "Signature: " + "; ".join(f"`{own.claim}`" for own in verdict.contrasts) + ".",
        f"![The responses of {verdict.model}]({name}.png)",
        f"The figure is `{verdict.model}`, which {'shows' if verdict.holds else 'fails'} it.",
        f"Shown by {', '.join(shown) or 'no theory on the board'}."
        + f" Reversed by {', '.join(opposite)}." * bool(opposite),
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def main() -> None:
    board = cn.scoreboard()
    for family, members in groupby(board.paradigms, lambda own: own.family):
        sections = [f"# {family}\n", INTRODUCTION, *(section(board, own) for own in members)]
        (HERE / f"{family.lower()}.md").write_text("\n".join(sections), "utf-8")
    board.plot().savefig(HERE.parent / "scoreboard.png", dpi=100)
    shrink(HERE.parent / "scoreboard.png")
    table = board.table.pivot(index="paradigm", columns="model", values="outcome")
    table.to_csv(HERE.parents[1] / "tests" / "paradigms" / "scoreboard.csv")


if __name__ == "__main__":
    main()
