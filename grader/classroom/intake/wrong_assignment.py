"""Detects a download that belongs to a different assignment than the marks folder does."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from grader.classroom.intake.sorter import Sorter
from grader.classroom.record.history import History
from grader.lms.downloads import Delivery, Download, Sender
from grader.lms.names import are_different_people
from grader.lms.systems import system_named


def find_signs(
    download: Download, history: History, sorter: Sorter, has_new_column: bool
) -> Iterator[str]:
    """Yield each reason to think that a download is not for the marks folder's assignment.

    Each reason completes the sentence "The work in SOURCE ...". `download` also includes the work
    that the folder kept from earlier runs.
    """
    present = {sender: own for sender, own in download.deliveries.items() if _downloaded(own)}
    new = {
        sender: own
        for sender, own in present.items()
        if all(each.is_new for each in _downloaded(own))
    }
    graded = {sender_id for sender_id, _ in history.marks_by_sender()}
    ids = set(history.assignment.ids) | set(sorter.scope.ids)
    answers = {s: sorter.answered_in(_downloaded(own), download) for s, own in new.items()}

    # Most of the work answers none of the folder's exercises. A single wrong file is graded
    # anyway, unless it is clearly other code and would replace a mark.
    unrelated = {sender: own for sender, own in answers.items() if own.is_for_none_of(ids)}
    replaces_a_mark = any(s.id in graded and own.defines_anything for s, own in unrelated.items())
    if len(unrelated) * 2 > len(present) and (len(unrelated) > 1 or replaces_a_mark):
        named = sorted({id for own in unrelated.values() for id in own.ids})
        yield f"is for {' or '.join(named) or 'something else'}"

    # The LMS gives the assignment another title, or gives the students other numbers.
    resubmitters = [sender for sender in new if sender.id in graded]
    if resubmitters and not sorter.adds_exercises_to(history.assignment.ids):
        yield from _signs_in_titles([own for s, own in new.items() if _has_titles(s)], download)
    yield from signs_in_numbering(new, history.senders())

    # Most students have new work, and it goes into a new column or answers a further exercise.
    if len(resubmitters) > 1 and len(resubmitters) * 2 > len(graded):
        if has_new_column:
            yield "is mostly new, and is to go into another column"
        further: Counter[str] = Counter()
        for sender in resubmitters:
            if others := answers[sender].in_same_files_as(ids):
                further.update(others - sorter.answered_in(_kept(new[sender]), download).ids)
        yield from (f"goes on to {id}" for id in sorted(further) if further[id] * 2 > len(graded))


def _downloaded(deliveries: Sequence[Delivery]) -> list[Delivery]:
    """Return those of a student's attempts that are in this run's download."""
    return [each for each in deliveries if not each.kept_from]


def _kept(deliveries: Sequence[Delivery]) -> list[Delivery]:
    """Return those of a student's attempts that the marks folder kept from earlier downloads."""
    return [each for each in deliveries if each.kept_from]


def _signs_in_titles(new: Sequence[Sequence[Delivery]], download: Download) -> Iterator[str]:
    """Yield a message if the new work's assignment title in the LMS differs from all earlier ones.

    That suggests that the download is for another assignment.
    """
    deliveries = (each for own in download.deliveries.values() for each in own)
    known = {d.title for d in deliveries if not d.is_new and _has_titles(d.uploads[0].sender)}
    titles = {each.title for own in new for each in own if each.is_new}
    if known and titles and known.isdisjoint(titles):
        yield f'was handed in to "{min(titles)}", and not to "{min(known)}"'


def _has_titles(sender: Sender) -> bool:
    return system_named(sender.system).has_titles


def signs_in_numbering(new: Collection[Sender], known: Sequence[Sender]) -> Iterator[str]:
    """Yield each sign in the students' ids that a download is from another assignment.

    `new` has the students or teams in the download, and `known` has those of earlier runs. Some
    LMSs give the students new numbers for each assignment. A name that several of them share is
    ignored, because in blind marking all have the same name.
    """
    numbered = [each for each in known if not system_named(each.system).has_lasting_ids]
    ids = {each.name: each.id for each in numbered}
    counts = Counter(each.name for each in known) | Counter(each.name for each in new)
    renumbered = [s for s in new if counts[s.name] == 1 and ids.get(s.name, s.id) != s.id]
    if len(renumbered) > 1 and len(renumbered) * 2 > len(new):
        yield "has the same students under other numbers"
    names = {each.id: each.name for each in numbered}
    for sender in new:
        old_name = names.get(sender.id, "")
        if are_different_people(sender.name, old_name):
            yield f"has {sender.name} under the number {sender.id}, which was {old_name}'s"
