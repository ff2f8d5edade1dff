"""Finds the gradebook rows for each student or team in a download. Doubtful work gets no row."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.lms.downloads import Sender
from grader.lms.gradebooks import Gradebook, GradebookRow
from grader.lms.row_index import FoundRows, IdentifiedBy, RowIndex
from grader.lms.systems import system_named

_FIX = "The mark is not in the gradebook. Say whose it is in matches.csv."
_MAX_LISTED_ROWS = 5
_TEAM_HAS_CHANGED = (
    'The gradebook has other members for the team "{}" than when its work came, so it is not known '
    'whose work counts for this student. List the members of each team in matches.csv, as "{},ID".'
)


class _Claim(NamedTuple):
    """How strong the evidence is that some work belongs to a gradebook row.

    The claim that sorts lowest wins the row.
    """

    is_without_work: bool
    evidence: IdentifiedBy
    is_shared: bool
    """Whether the sender claims other rows too."""


@dataclass
class Matching:
    """The result of matching a download's students and teams (*senders*) to gradebook rows.

    Each string key is a sender's id.
    """

    rows: dict[str, list[GradebookRow]] = field(default_factory=dict)
    """The rows that get each sender's mark."""
    found: dict[str, FoundRows] = field(default_factory=dict)
    """The rows that the download's own ids and names point to, without matches.csv."""
    unmatched: dict[str, str] = field(default_factory=dict)
    """For each sender who has no row, a message that says why and what to do."""
    contested: set[GradebookRow] = field(default_factory=set)
    """The rows to which some of the unmatched work may belong."""
    displaced: dict[str, GradebookRow] = field(default_factory=dict)
    """The senders whose own row gets other work, each with that row.

    This happens if matches.csv says so, or if only an old score is left of the sender's work.
    """
    doubts: dict[GradebookRow, str] = field(default_factory=dict)
    """For each row that may have the wrong work, a message that says why and what to do."""


def match_senders(
    senders: Iterable[Sender],
    book: Gradebook,
    index: RowIndex,
    listed: Mapping[str, list[GradebookRow]],
    without_work: Collection[str],
    earlier_members: Mapping[str, Collection[str]],
) -> Matching:
    """Match each student or team in a download (*sender*) to the rows that get their mark.

    `listed` has the rows that matches.csv gives to each sender. `without_work` has the ids of the
    senders of whom only a score is left. `earlier_members` has the ids of the rows that each team
    had when its work came.
    """
    matching = Matching()
    claims: dict[GradebookRow, dict[str, _Claim]] = {}
    earlier_teams = {row_id: id for id, own in earlier_members.items() for row_id in own}
    for sender in senders:
        system = system_named(sender.system)
        found = (
            system.find_rows(sender, index)
            if sender.system == book.system
            else index.find_rows(sender)
        )
        matching.found[sender.id] = found
        if sender.id in listed:
            found = FoundRows(IdentifiedBy.TEACHER, listed[sender.id])
        evidence, rows = found
        if evidence == IdentifiedBy.TEAM and sender.id in earlier_members:
            earlier_rows = [row for id in earlier_members[sender.id] for row in index.with_id(id)]
            left = [row for row in earlier_rows if row not in rows]
            switched = [row for row in rows if earlier_teams.get(row.id, sender.id) != sender.id]
            for row in (*switched, *left):
                matching.doubts[row] = _TEAM_HAS_CHANGED.format(sender.name, sender.id)
            rows = [row for row in rows if row not in switched]
        if not rows:
            namesakes = index.with_name(sender.name)
            matching.contested.update(namesakes)
            matching.unmatched[sender.id] = system.why_unmatched(sender) or _why_no_row(namesakes)
        elif len(rows) > 1 and evidence not in (IdentifiedBy.TEACHER, IdentifiedBy.TEAM):
            matching.contested.update(rows)
            matching.unmatched[sender.id] = f"This could be {_describe_rows(rows)}. {_FIX}"
        else:
            claim = _Claim(sender.id in without_work, evidence, len(rows) > 1)
            for row in rows:
                claims.setdefault(row, {})[sender.id] = claim
    for row, rivals in claims.items():
        _give_row(row, rivals, matching)
    for row, rivals in claims.items():
        for id in rivals.keys() - matching.rows.keys():
            _explain_loss(id, row, rivals, matching)
    return matching


def _give_row(row: GradebookRow, rivals: Mapping[str, _Claim], matching: Matching) -> None:
    """Give a gradebook row to the student or team whose work most surely belongs to it.

    `rivals` has the evidence for each, by their id. After a tie, nobody gets the row.
    """
    best = min(rivals.values())
    winner, *equals = [id for id, claim in rivals.items() if claim == best]
    if equals:
        matching.contested.add(row)
        return
    matching.rows.setdefault(winner, []).append(row)
    teams = [
        id for id, c in rivals.items() if c.evidence == IdentifiedBy.TEAM and not c.is_without_work
    ]
    if best.evidence == IdentifiedBy.TEACHER:
        matching.doubts.pop(row, None)
    elif teams and winner not in teams:
        matching.doubts[row] = (
            f"This student has work of their own, {winner}, and is in the team of {teams[0]}. Say "
            f'in matches.csv which counts: with "{winner},{row.id}", or with a row for each member '
            f'of the team, such as "{teams[0]},{row.id}".'
        )


def _explain_loss(
    id: str, row: GradebookRow, rivals: Mapping[str, _Claim], matching: Matching
) -> None:
    """Record why a student's or team's work got none of the gradebook rows that it could be for.

    Either other work has rightly replaced it (`displaced`), or the teacher must decide
    (`unmatched`).
    """
    claim, best = rivals[id], min(rivals.values())
    is_only_a_score = claim.is_without_work and id == row.id
    is_overruled = best.evidence == IdentifiedBy.TEACHER and claim.evidence == IdentifiedBy.ID
    if row not in matching.contested and (is_only_a_score or is_overruled):
        matching.displaced[id] = row
    else:
        matching.unmatched[id] = (
            f"Several submissions ({', '.join(rivals)}) could belong to {_describe_rows([row])}. "
            f"If one is no longer wanted, remove it and add --forget with its id. {_FIX}"
        )


def _why_no_row(namesakes: Sequence[GradebookRow]) -> str:
    """Return the message for the teacher about work that matches no gradebook row.

    `namesakes` are the rows with the same name as the student who handed it in.
    """
    if not namesakes:
        return f"No student or team in the gradebook matches. {_FIX}"
    return (
        f"The gradebook has {_describe_rows(namesakes)}, with another id. "
        f"It may be the export of another assignment. {_FIX}"
    )


def _describe_rows(rows: Sequence[GradebookRow]) -> str:
    return " or ".join(f"{row.name} ({row.id})".strip() for row in rows[:_MAX_LISTED_ROWS])
