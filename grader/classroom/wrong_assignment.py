"""Tells when a download is for another assignment than its marks folder is."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from grader.classroom.record.history import History
from grader.classroom.sorting import Sorter
from grader.lms.downloads import Delivery, Download, Sender
from grader.lms.names import are_different_people
from grader.lms.systems import system_named


def signs(
    download: Download, history: History, sorter: Sorter, has_new_column: bool
) -> Iterator[str]:
    """Reasons to think that the download is for another assignment.

    Each completes "the work in SOURCE ...". `download` includes the folder's earlier work.
    """
    present = {s: own for s, own in download.deliveries.items() if any(map(_is_live, own))}
    new = {s: own for s, own in present.items() if all(e.is_new for e in own if _is_live(e))}
    graded = {id for id, _ in history.with_work()}
    ids = set(history.assignment.ids) | set(sorter.scope.ids)
    answers = {s: sorter.answers(list(filter(_is_live, own)), download) for s, own in new.items()}
    strays = {s: own for s, own in answers.items() if own.is_for_none_of(ids)}
    # One student's wrong file is graded, unless it is plainly other code and would cost a mark.
    is_plain = any(s.id in graded and own.defines_anything for s, own in strays.items())
    if len(strays) * 2 > len(present) and (len(strays) > 1 or is_plain):
        named = sorted({id for own in strays.values() for id in own.ids})
        yield f"is for {' or '.join(named) or 'something else'}"

    again = [sender for sender in new if sender.id in graded]
    if again and not sorter.is_adding(history.assignment.ids):
        yield from _by_title([new[s] for s in new if _has_titles(s)], download)
    yield from by_number(new, history.senders())
    if len(again) > 1 and len(again) * 2 > len(graded):
        if has_new_column:
            yield "is mostly new, and is to go into another column"
        further = Counter(
            id
            for sender in again
            if (beside := answers[sender].beside(ids))
            for id in beside - sorter.answers(_kept(new[sender]), download).ids
        )
        yield from (f"goes on to {id}" for id in sorted(further) if further[id] * 2 > len(graded))


def _is_live(delivery: Delivery) -> bool:
    return not delivery.kept_from


def _kept(deliveries: Sequence[Delivery]) -> list[Delivery]:
    return [each for each in deliveries if each.kept_from]


def _by_title(new: Sequence[Sequence[Delivery]], download: Download) -> Iterator[str]:
    everyones = (each for own in download.deliveries.values() for each in own)
    known = {e.title for e in everyones if not e.is_new and _has_titles(e.uploads[0].sender)}
    titles = {each.title for own in new for each in own if each.is_new}
    if known and titles and known.isdisjoint(titles):
        yield f'was handed in to "{min(titles)}", and not to "{min(known)}"'


def _has_titles(sender: Sender) -> bool:
    return system_named(sender.system).has_titles


def by_number(new: Collection[Sender], known: Sequence[Sender]) -> Iterator[str]:
    """Some systems number the students anew for each assignment.

    A name that several senders have tells nothing: in blind marking, all have the same.
    """
    ids = {each.name: each.id for each in known if not system_named(each.system).has_lasting_ids}
    counts = Counter(each.name for each in known) | Counter(each.name for each in new)
    renumbered = [s for s in new if counts[s.name] == 1 and ids.get(s.name, s.id) != s.id]
    if len(renumbered) > 1 and len(renumbered) * 2 > len(new):
        yield "has the same students under other numbers"
    names = {each.id: each.name for each in known if not system_named(each.system).has_lasting_ids}
    for sender in new:
        if are_different_people(sender.name, name := names.get(sender.id, "")):
            yield f"has {sender.name} under the number {sender.id}, which was {name}'s"
