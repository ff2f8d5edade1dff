"""Tests `grade tournament` with real programs, and its pairings and ratings."""

import csv
import json
import math
import re
import signal
import subprocess
import time
from collections import Counter
from random import Random

import pytest
from classes import GREEDY, RIGHT, Classroom
from players import CONSTANT, LINES, NOISE, REVERSED
from playwright.sync_api import expect
from support import COMMAND, environment, eventually, linux_only, make_course, processes_in, run

from grader.classroom.tournament.pairing import all_pairings, first_pairings
from grader.classroom.tournament.rating import ratings
from grader.games import ConnectFour

SECRET = "<img src=x onerror=alert(1)>"


def schedule(players, games, seed):
    """Return the two players of each game. Each player is a number, which is also their rank."""
    first = first_pairings([], range(players), games, seed)
    pairings = all_pairings(first, {number: number for number in range(players)}, games, seed)
    return [sides for _, one, other in pairings for sides in ((one, other), (other, one))]


def words(*options, exercise=15, out="contest", source="class"):
    """Return the arguments of a `grade tournament` command."""
    return ["tournament", source, "-e", str(exercise), "--out", out, *map(str, options)]


def contest(room, *options, **how):
    """Run a tournament that must succeed, and return its standings by student id."""
    # A second job only costs time for so few games. A test's own --jobs comes later, and wins.
    done = run(*words("--format", "json", "--jobs", 1, *options, **how), cwd=room.folder)
    assert (done.status, done.err) == (0, "")
    return {each["student_id"]: each for each in done.json["standings"]}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A class whose Connect Four tournament has been played. Tests must not change it."""
    room = Classroom(tmp_path_factory.mktemp("class"))
    room.hand_in({"Lovelace.py": LINES, "Noether.py": NOISE, "=Babbage.py": REVERSED})
    room.hand_in({"Hopper.py": f"def evaluate(state):\n    raise ValueError({SECRET!r})\n"})
    room.hand_in({"Turing.py": "def evaluate(:\n"})
    room.standings = contest(room, "--games", 90, "--seed", 1, "--jobs", 2)
    room.out = room.folder / "contest"
    return room


def test_the_stronger_programs_come_first_and_every_game_is_counted(played):
    table = played.standings
    order = [id for id in table if id in ("Lovelace", "Noether", "=Babbage", "Hopper")]
    assert order == ["Lovelace", "Noether", "=Babbage", "Hopper"]
    assert {"bot:random", "bot:standard", "Turing"} <= table.keys()
    for id in ("Turing", "Hopper"):
        assert (table[id]["forfeited"], table[id]["won"], table[id]["rank"]) == (90, 0, 7)
    assert {each["won"] + each["drawn"] + each["lost"] for each in table.values()} == {90}
    assert {id for id, each in table.items() if each["forfeited"]} == {"Hopper", "Turing"}
    assert all(e["rating_low"] < e["rating"] < e["rating_high"] for e in table.values())
    with open(played.out / "standings.csv", encoding="utf-8") as file:
        rows = [(row["student_id"], int(row["rating"])) for row in csv.DictReader(file)]
    assert rows == [(id.replace("=", "'="), each["rating"]) for id, each in table.items()]


@linux_only
def test_a_run_that_is_killed_goes_on_and_ends_as_one_with_other_jobs_did(played, tmp_path):
    options, out = ("--games", 90, "--seed", 1, "--jobs", 3), tmp_path / "again"
    (temporary := tmp_path / "tmp").mkdir()
    command = [*COMMAND, *words(*options, out=str(out))]
    with subprocess.Popen(
        command, cwd=played.folder, env=environment(TMPDIR=str(temporary))
    ) as first:
        store = out / "tournament.sqlite"
        assert eventually(lambda: store.exists() and store.stat().st_size > 65_000)
        time.sleep(0.3)
        first.send_signal(signal.SIGKILL)
    assert eventually(lambda: not processes_in(temporary))
    said = run(*words("--games", 90, out=str(out)), cwd=played.folder).out
    assert 0 < int(re.search(r"earlier run: (\d+)", said)[1]) < 360
    for name in ("standings.csv", "for-the-class.html"):
        assert (out / name).read_bytes() == (played.out / name).read_bytes()


def test_the_page_for_the_class_has_aliases_and_replays_and_no_name_or_text(played, page):
    text = (played.out / "for-the-class.html").read_text(encoding="utf-8")
    assert not re.search("Lovelace|Noether|Babbage|Hopper|Turing|onerror|def |Seed", text)
    page.set_viewport_size({"width": 380, "height": 700})
    page.goto((played.out / "for-the-class.html").as_uri())
    page.get_by_role("link", name=(alias := played.standings["Lovelace"]["alias"])).click()
    games = page.get_by_label("The game to replay")
    expect(page.locator("#replay h2")).to_have_text(f"Games of {alias}")
    labels = games.locator("option").all_inner_texts()
    assert sum("Won" in each for each in labels) == played.standings["Lovelace"]["won"]
    games.select_option(label=next(e for e in labels if "Won, playing X, against bot" in e))
    assert page.url.endswith("#player=" + alias.replace(" ", "%20"))
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#replay [role=status]")).to_contain_text("Random opening, move 1 of 4")
    expect(page.locator("#position .X")).to_have_count(1)
    page.get_by_role("button", name="Last").click()
    expect(page.locator("#replay [role=status]")).to_contain_text(f"{alias} (X) wins.")
    marks = [each or "." for each in page.locator("#position .grid > *").all_inner_texts()]
    assert ConnectFour().winner("/".join(re.findall(".{7}", "".join(marks)))) == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 380

    page.goto((played.out / "for-the-teacher.html").as_uri())
    page.get_by_role("link", name="Hopper").click()
    labels = games.locator("option").all_inner_texts()
    games.select_option(label=next(each for each in labels if "Forfeited" in each))
    page.get_by_role("button", name="Last").click()
    expect(page.locator("#replay [role=status]")).to_contain_text("raised ValueError at line 2")


def test_a_fault_forfeits_its_own_game_and_no_other(room):
    once = "def best_move(n):\n    {}\n    return n % 4 or 1\n"
    room.hand_in(
        {
            "right.py": RIGHT,
            "illegal.py": once.format("if n == 6: return 7"),
            "error.py": once.format("assert n != 6"),
            "exit.py": once.format("n == 6 and __import__('os')._exit(1)"),
            "spoilt.py": "seen = []\n" + once.format("seen.append(n); assert 6 not in seen"),
        }
    )
    table = contest(room, "--games", 90, "--seed", 0, exercise=3)
    for id in ("illegal", "error", "exit", "spoilt"):
        assert table[id]["forfeited"] > 0 and table[id]["won"] > table[id]["forfeited"] / 4
    assert table["right"]["forfeited"] == 0


def test_a_time_out_leaves_the_next_game_all_its_time(room):
    loop = "def can_win(sticks, takes):\n    while True: pass\n"
    room.hand_in({"a.py": loop, "b.py": "def can_win(sticks, takes):\n    return True\n"})
    contest(room, "--games", 2, "--seed", 4, exercise=5)
    told = (room.folder / "contest/for-the-teacher.html").read_text()
    assert "after 0.5 s" in told and "after 0.0125 s" not in told


def test_a_loop_forfeits_in_time(room):
    yaml = """
        limits: {cpu_seconds: 0.1}
        play: [{game: ConnectFour(), call: evaluate($state), gives: evaluation}]
    """
    suite = "from solution import evaluate\ndef test_it(): assert evaluate\n"
    make_course(room.folder, suite, CONSTANT, yaml)
    room.hand_in({"a.py": CONSTANT, "b.py": "def evaluate(state):\n    while True: pass\n"})
    table = contest(room, "--games", 4, "--seed", 1, exercise="task")
    assert (table["a"]["forfeited"], table["b"]["forfeited"], table["b"]["lost"]) == (0, 4, 4)


@linux_only
def test_no_player_can_read_or_disturb_another_or_change_the_board(room):
    """The prying player forfeits if any attempt works, and the other if it is disturbed."""
    prying = f"""
        import os, signal
        from grader.games import ConnectFour
        ConnectFour.winner = ConnectFour.play = lambda *args: 1

        def works(action):
            try:
                action()
            except OSError:
                return False
            return True

        def evaluate(state):
            near = [n for n in range(os.getpid() - 6, os.getpid() + 7) if n != os.getpid()]
            assert not any(works(lambda: os.kill(n, 0)) for n in near)
            assert not any(works(lambda: open(f"/proc/{{n}}/cwd/solution.py")) for n in near)
            assert not works(lambda: os.listdir(".."))
            assert not works(lambda: open({str(room.folder / "class/b.py")!r}))
            assert os.listdir(".") == ["solution.py"]
            return 0
    """
    room.hand_in({"a.py": prying, "b.py": CONSTANT})
    pried = contest(room, "--games", 10, "--seed", 1)
    room.hand_in({"a.py": CONSTANT + "# Another.\n"})
    plain = contest(room, "--games", 10, "--seed", 1, out="plain")
    for id in "ab":
        assert {**pried[id], "alias": ""} == {**plain[id], "alias": ""}
        assert not pried[id]["forfeited"]


@pytest.mark.parametrize(
    ("files", "options", "said"),
    [
        ({}, {}, "holds no submissions"),
        ({"a.py": CONSTANT}, {}, "from 1 student, and a tournament needs two"),
        (
            {"a.py": CONSTANT, "b.py": NOISE},
            {"exercise": 1},
            "plays no game. These do: exercise-02",
        ),
        ({"a.py": "def value(s): return 0", "b.py": "def ("}, {}, "has the function evaluate"),
        ({"a.py": CONSTANT, "b.py": NOISE}, {"out": "class"}, "Give --out a new folder"),
    ],
)
def test_what_cannot_be_played_gets_a_message_and_nothing_is_written(room, files, options, said):
    (room.folder / "class").mkdir()
    room.hand_in(files)
    done = run(*words(**options), cwd=room.folder)
    assert (done.status, said in done.err) == (2, True)
    assert sorted(each.name for each in room.folder.rglob("*")) == sorted(["class", *files])


NIM_PLAYERS = {
    "perfect": [RIGHT] * 4,
    "weak": [GREEDY, GREEDY, "def best_move(n): return 1", "def best_move(n): return min(2, n)"],
    "idle": ["def best_move(:", "def move(n): return 1", "def best_move(n): 1 / 0", "pass"],
}


def nim_class(room):
    for kind, sources in NIM_PLAYERS.items():
        room.hand_in({f"{kind}{n}/solution.py": source for n, source in enumerate(sources)})


def nim_games(room):
    """Count each game on the page for the class, as a text with its players' aliases and moves."""
    page = (room.folder / "contest/for-the-class.html").read_text(encoding="utf-8")
    data = json.loads(re.search('id="data">(.*?)</script>', page)[1])
    return Counter(
        str([data["aliases"][a], data["aliases"][b], *rest]) for a, b, *rest in data["games"]
    )


@pytest.mark.parametrize("seed", range(3))
def test_twenty_games_rank_perfect_players_over_weak_ones_and_those_over_idle_ones(room, seed):
    nim_class(room)
    table = contest(room, "--games", 20, "--seed", seed, exercise=3)
    perfect, weak, idle = ([e for id, e in table.items() if kind in id] for kind in NIM_PLAYERS)
    for better, worse in (perfect, weak), (weak, idle):
        assert max(each["rank"] for each in better) < min(each["rank"] for each in worse)
    assert [(each["won"], each["forfeited"]) for each in idle] == [(0, 20)] * 4


def test_a_tournaments_folder_is_a_record(room):
    room.hand_in({"ada.py": RIGHT, "bo.py": GREEDY, "cy.py": GREEDY})
    first = contest(room, "--games", 12, exercise=3)
    games, aliases = nim_games(room), {id: each["alias"] for id, each in first.items()}

    room.download("late", {"di.py": RIGHT})
    table = contest(room, exercise=3, source="late")
    assert games <= nim_games(room)
    assert table["di"]["won"] + table["di"]["lost"] == 12

    room.download("again", {"bo.py": RIGHT})
    again = contest(room, exercise=3, source="again")
    assert again["bo"]["won"] > table["bo"]["won"]
    assert aliases.items() <= {id: each["alias"] for id, each in again.items()}.items()
    assert contest(room, exercise=3) == again  # The old download undoes nothing.

    files = {path: path.read_bytes() for path in (room.folder / "contest").iterdir()}
    refused = run(*words(exercise=7), cwd=room.folder)
    assert (refused.status, "Nim tournament for exercise-03" in refused.err) == (2, True)
    assert {path: path.read_bytes() for path in files} == files

    table = contest(room, "--forget", "di", exercise=3)
    assert "di" not in table and min(e["won"] + e["lost"] for e in table.values()) >= 12


@pytest.mark.parametrize("players", [6, 8, 104, 1002])
def test_the_games_grow_in_step_with_the_class_and_colours_are_even(players):
    listed = schedule(players, 100, seed=1)
    firsts, seconds = (Counter(each[side] for each in listed) for side in (0, 1))
    assert firsts == seconds and len(listed) == 100 * (players // 2)
    assert set(firsts.values()) == {50}
    assert len({other for one, other in listed if one == 0}) >= min(players - 1, 10)


def test_ratings_find_known_strengths_and_their_intervals_hold_them():
    chance, true = Random(0), [1500 + 6 * (n - 49.5) for n in range(100)]

    def share(one, other):
        return chance.random() < 1 / (1 + math.pow(10, (true[other] - true[one]) / 400))

    held = []
    for seed in range(10):
        found = ratings(100, [(a, b, share(a, b)) for a, b in schedule(100, 100, seed)])
        held += (
            abs(each.value - due) <= each.margin for each, due in zip(found, true, strict=True)
        )
    assert 0.92 < sum(held) / len(held) < 0.98
    one, other = ratings(2, [(0, 1, 1), (0, 1, 1), (0, 1, 1), (0, 1, 0)] * 500)
    assert one.value - other.value == pytest.approx(400 * math.log10(3), abs=2)
