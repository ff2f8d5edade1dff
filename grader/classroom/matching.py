"""Finds the gradebook rows that each sender's work belongs to. It leaves any doubt unmatched."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from grader.lms.downloads import Sender
from grader.lms.gradebooks import Gradebook, Row
from grader.lms.row_index import Evidence, Match, RowIndex
from grader.lms.systems import system_named

_FIX = "The mark is not in the gradebook. Say whose it is in matches.csv."


@dataclass
class Matching:
    """Each mapping is by the sender's id."""

    rows: dict[str, list[Row]] = field(default_factory=dict)
    """The rows that get each sender's mark."""
    found: dict[str, Match] = field(default_factory=dict)
    """What the download alone says of each sender, whatever the teacher has told us."""
    unmatched: dict[str, str] = field(default_factory=dict)
    """Why a sender has no row, and the fix."""
    contested: set[Row] = field(default_factory=set)
    """The rows whose work may be among the unmatched."""
    superseded: set[str] = field(default_factory=set)
    """The senders of whom only a score is remembered, and whose row now has real work."""


def match(
    senders: Iterable[Sender],
    book: Gradebook,
    index: RowIndex,
    told: Mapping[str, list[Row]],
    without_work: Collection[str],
) -> Matching:
    """`told` is what matches.csv says. Of two senders who match one row, the surer one gets it."""
    matching = Matching()
    claims: dict[Row, dict[str, tuple[bool, Evidence]]] = {}
    for sender in senders:
        system = system_named(sender.system)
        found = system.match(sender, index) if sender.system == book.system else index.match(sender)
        matching.found[sender.id] = found
        evidence, rows = Match(Evidence.TEACHER, told[sender.id]) if sender.id in told else found
        if not rows:
            namesakes = index.with_name(sender.name)
            matching.contested.update(namesakes)
            matching.unmatched[sender.id] = system.why_unmatched(sender) or _nobody(namesakes)
        elif len(rows) > 1 and evidence not in (Evidence.TEACHER, Evidence.TEAM):
            matching.contested.update(rows)
            matching.unmatched[sender.id] = f"This could be {_either(rows)}. {_FIX}"
        else:
            for row in rows:
                claims.setdefault(row, {})[sender.id] = sender.id in without_work, evidence
    for row, rivals in claims.items():
        surest = [id for id, claim in rivals.items() if claim == min(rivals.values())]
        if len(surest) == 1:
            matching.rows.setdefault(surest[0], []).append(row)
        else:
            matching.contested.add(row)
    for row, rivals in claims.items():
        for id in rivals.keys() - matching.rows.keys():
            if id in without_work and id == row.id and row not in matching.contested:
                matching.superseded.add(id)
            else:
                matching.unmatched[id] = (
                    f"Several submissions ({', '.join(rivals)}) could belong to {_either([row])}. "
                    f"If one is no longer wanted, remove it and add --forget with its id. {_FIX}"
                )
    return matching


def _nobody(namesakes: Sequence[Row]) -> str:
    if not namesakes:
        return f"No student or team in the gradebook matches. {_FIX}"
    return (
        f"The gradebook has {_either(namesakes)}, with another id. "
        f"It may be the export of another assignment. {_FIX}"
    )


def _either(rows: Sequence[Row]) -> str:
    return " or ".join(f"{row.name} ({row.id})".strip() for row in rows[:5])
