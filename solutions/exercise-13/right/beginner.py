"""Written out in full, with a print at every step, and a larger c."""

import math
from collections.abc import Callable
from typing import Any

from grader.games import Game


def ucb(total: float, visits: int, parent_visits: int, c: float) -> float:
    if visits == 0:
        return float("inf")
    mean = total / visits
    bonus = c * math.sqrt(math.log(parent_visits) / visits)
    print("mean", mean, "bonus", bonus)
    return mean + bonus


def back_up(path: list[dict], winner: int) -> list[dict]:
    for i in range(len(path)):
        path[i]["visits"] = path[i]["visits"] + 1
        if winner == 0:
            path[i]["total"] = path[i]["total"] + 0.5
        elif winner == path[i]["mover"]:
            path[i]["total"] = path[i]["total"] + 1
    return path


def mcts(game: Game, state: Any, playouts: int, playout: Callable[[Any], int]) -> Any:
    root: dict = {"state": state, "mover": 0, "total": 0, "visits": 0, "children": []}
    for number in range(playouts):
        print("playout", number)
        node = root
        path = [root]
        while len(game.moves(node["state"])) > 0:
            if len(node["children"]) == 0:
                for move in game.moves(node["state"]):
                    child = {"state": game.play(node["state"], move), "move": move, "total": 0}
                    child.update(mover=game.to_move(node["state"]), visits=0, children=[])
                    node["children"].append(child)
            best, best_score = None, -1.0
            for child in node["children"]:
                score = ucb(child["total"], child["visits"], node["visits"], 2)
                if score >= best_score:
                    best, best_score = child, score
            assert best is not None
            node = best
            path.append(node)
            if node["visits"] == 0:
                break
        back_up(path, playout(node["state"]))
    most = root["children"][0]
    for child in root["children"]:
        if child["visits"] > most["visits"]:
            most = child
    return most["move"]
