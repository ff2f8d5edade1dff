"""Who was in each of the gradebook's teams when its work came.

A later export may have other teams, and the work must not move with them.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from grader.classroom.roster import Roster
from grader.lms.downloads import Download


@dataclass(frozen=True)
class KnownTeam:
    sender_id: str
    attempt: str
    """The digest of the team's latest attempt. With new work, the members are noted anew."""
    row_ids: tuple[str, ...]


def still_valid(teams: Iterable[KnownTeam], download: Download) -> list[KnownTeam]:
    latest = _latest_attempts(download)
    return [each for each in teams if latest.get(each.sender_id) in (each.attempt, "")]


def with_new_teams(
    known: Sequence[KnownTeam], download: Download, roster: Roster
) -> list[KnownTeam]:
    latest, ids = _latest_attempts(download), {each.sender_id for each in known}
    new = (team for team in roster.teams if not team.is_listed and team.id not in ids)
    return [
        *known,
        *(
            KnownTeam(team.id, latest[team.id], tuple(roster.rows[m.id].id for m in team.members))
            for team in new
        ),
    ]


def _latest_attempts(download: Download) -> dict[str, str]:
    """By the sender's id. It is empty for a sender whose work the folder lacks."""
    return {s.id: own[0].digest if own else "" for s, own in download.deliveries.items()}
