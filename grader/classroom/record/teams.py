"""Records who was in each of the gradebook's teams when the team's work came.

A later export of the gradebook may have different teams. The work must then not move to other
students.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from grader.classroom.students.roster import Roster
from grader.lms.downloads import Download


@dataclass(frozen=True)
class KnownTeam:
    """The members of one team, as ids of gradebook rows, at the time when its work came."""

    sender_id: str
    attempt: str
    """The digest of the team's latest attempt. After a new attempt, the members are recorded again.
    """
    row_ids: tuple[str, ...]


def still_valid(teams: Iterable[KnownTeam], download: Download) -> list[KnownTeam]:
    """Return those stored lists of a team's members that still apply.

    A list no longer applies if the team has handed in new work, or was dropped with `--forget`.
    """
    latest = _latest_attempts(download)
    return [each for each in teams if latest.get(each.sender_id) in (each.attempt, "")]


def with_new_teams(
    known: Sequence[KnownTeam], download: Download, roster: Roster
) -> list[KnownTeam]:
    """Return the stored team memberships (`known`), plus those of the gradebook's new teams."""
    latest = _latest_attempts(download)
    known_ids = {each.sender_id for each in known}
    teams = list(known)
    for team in roster.teams:
        if not team.is_listed and team.id not in known_ids:
            row_ids = tuple(roster.rows[member.id].id for member in team.members)
            teams.append(KnownTeam(team.id, latest[team.id], row_ids))
    return teams


def _latest_attempts(download: Download) -> dict[str, str]:
    """Return the digest of each student's or team's latest attempt, or "" if none, by their id."""
    return {s.id: own[0].digest if own else "" for s, own in download.deliveries.items()}
