"""Measures `grade tournament` on exercise 15. Exits 1 on a miss.

Usage: python tests/benchmarks/tournament.py speed [STUDENTS [GAMES]]
       python tests/benchmarks/tournament.py order
       python tests/benchmarks/tournament.py nim [SEEDS [OF_EACH_KIND]]
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import combinations
from pathlib import Path
from random import Random

from harness import GRADE, JOBS, ROOT, peak_megabytes

from grader.classroom.tournament.pairing import all_pairings
from grader.course.exercise import Exercise
from grader.games import MAX, MIN, bots
from grader.judge.checks.matches import bot_chooser, play_game

MOST_SECONDS, MOST_MEGABYTES, MOST_OUTSIDE, LEAST_CORRELATION = 600, 500, 1 / 3, 0.9
FOLDER = ROOT / "solutions/exercise-15"
PLAY = Exercise.load(ROOT, "exercise-15").spec.play[0]
CLASS = [FOLDER / "solution.py", *sorted(FOLDER.glob("right/*.py")), FOLDER / "wrong/games-own.py"]
LINES = (FOLDER / "solution.py").read_text()
SAMPLE = 200


def in_process(source):
    """The same player and search, with no host."""
    exec(source, names := {})
    game = PLAY.make_game()

    def choose(moves, state, game_seed):
        guesses = {each: names["evaluate"](each) for each in bots.horizon(game, state, PLAY.depth)}
        order = bots.shuffled_moves(game, state, game_seed)
        return max(order, key=lambda move: bots.worth(game, state, move, PLAY.depth, guesses.get))

    return choose


def command_for(top, sources, *options):
    (top / "class").mkdir(exist_ok=True)
    for number, source in enumerate(sources):
        (top / f"class/s{number:04}.py").write_text(f"{source}\nSTUDENT = {number}\n")
    return [GRADE, "tournament", "class", "-e", "15", "--format", "json", *map(str, options)]


def speed(students=100, games=100):
    kinds = [path.read_text() for path in CLASS]
    sources = [kinds[number % len(kinds)] for number in range(students)]
    players = [*map(in_process, sources), *(bot_chooser(name, PLAY) for name in bots.BOTS)]
    listed = all_pairings([], dict.fromkeys(range(len(players)), 0), games, seed=1)
    listed += [(opening, other, one) for opening, one, other in listed]
    with tempfile.TemporaryDirectory() as temporary:
        command = command_for(
            Path(temporary), sources, "--out", "out", "--seed", 1, "--games", games
        )
        began = time.perf_counter()
        memory = peak_megabytes(command, temporary, pause=0.5)
        took = time.perf_counter() - began
        assert Path(temporary, "out/standings.csv").exists()
    began = time.process_time()
    for opening, first, second in Random(0).sample(listed, SAMPLE):
        play_game(PLAY, str(opening), {MAX: players[first], MIN: players[second]})
    inside = (time.process_time() - began) / SAMPLE * len(listed)
    outside = 1 - inside / (took * JOBS)
    print(f"{students} students, {len(listed)} games: {took:.0f} s, {memory:.0f} MB")
    print(f"outside the players and their search: {outside:.0%} of the cores' time")
    return students <= 100 and (
        took > MOST_SECONDS or memory > MOST_MEGABYTES or outside > MOST_OUTSIDE
    )


def order():
    """The true order comes from 200 games between each two players, on other openings."""
    blurred = (
        "import zlib\nf = evaluate\ndef evaluate(s): return f(s) + zlib.crc32(s.encode()) % {}"
    )
    names = ("games-own", "constant", "sign-reversed")
    sources = [LINES, *(LINES + blurred.format(n) for n in (15, 40, 120))]
    sources += [(FOLDER / f"wrong/{name}.py").read_text() for name in names]
    players, scores = list(map(in_process, sources)), [0] * len(sources)
    for one, other in combinations(range(len(sources)), 2):
        for game_seed, side in ((str(n), side) for n in range(100) for side in (MAX, MIN)):
            won = (
                side
                * play_game(PLAY, game_seed, {side: players[one], -side: players[other]}).winner
            )
            scores[one], scores[other] = scores[one] + won, scores[other] - won
    correlations = []
    with tempfile.TemporaryDirectory() as temporary:
        for seed in range(3):
            command = command_for(Path(temporary), sources, "--out", f"out-{seed}", "--seed", seed)
            table = json.loads(subprocess.check_output(command, cwd=temporary))["standings"]
            found = [int(e["student_id"][1:]) for e in table if e["student_id"][0] == "s"]
            true = sorted(range(len(sources)), key=lambda n: -scores[n])
            correlations.append(
                statistics.correlation(range(len(true)), [found.index(n) for n in true])
            )
    print("rank correlation for three seeds:", *(f"{each:.2f}" for each in correlations))
    return min(correlations) < LEAST_CORRELATION


def nim(seeds=20, of_each_kind=4):
    """Whether 20 games put perfect players above weak ones, and those above idle ones."""
    kinds = {
        "perfect": ["return n % 4 or 1"],
        "weak": ["return min(3, n)", "return 1", "return min(2, n)"],
        "idle": ["return (", "return 1 / 0", "return 9"],
    }
    in_order = 0
    with tempfile.TemporaryDirectory() as temporary:
        (folder := Path(temporary, "class")).mkdir()
        for kind, bodies in kinds.items():
            for n in range(of_each_kind):
                (folder / f"{kind}{n}.py").write_text(
                    f"def best_move(n): {bodies[n % len(bodies)]}"
                )
        for seed in range(seeds):
            words = f"tournament class -e 3 --games 20 --format json --out {seed} --seed {seed}"
            table = json.loads(subprocess.check_output([GRADE, *words.split()], cwd=temporary))
            perfect, weak, idle = (
                [each["rank"] for each in table["standings"] if kind in each["student_id"]]
                for kind in kinds
            )
            in_order += max(perfect) < min(weak) and max(weak) < min(idle)
    print(f"{3 * of_each_kind} students: in the right order under {in_order} of {seeds} seeds")
    return in_order < seeds


if __name__ == "__main__":
    sys.exit({"speed": speed, "order": order, "nim": nim}[sys.argv[1]](*map(int, sys.argv[2:])))
