"""Written out in full, with a print at every state. It searches again to find the move."""

from typing import Any

from grader.games import MAX, MIN, WIN, Game


def look(game: Game, state: Any, depth: int, moves_made: int) -> float:
    print("looking at", state, "after", moves_made, "moves")
    if game.winner(state) == MAX:
        return WIN - moves_made
    if game.winner(state) == MIN:
        return moves_made - WIN
    if len(game.moves(state)) == 0:
        return game.evaluate(state)
    if moves_made == depth:
        return game.evaluate(state)
    values = []
    for i in range(len(game.moves(state))):
        next_state = game.play(state, game.moves(state)[i])
        values.append(look(game, next_state, depth, moves_made + 1))
    values.sort()
    if game.to_move(state) == MAX:
        return values[-1]
    return values[0]


def search(game: Game, state: Any, depth: int) -> float:
    return look(game, state, depth, 0)


def choose_move(game: Game, state: Any, depth: int) -> Any:
    answer = None
    for move in game.moves(state):
        if look(game, game.play(state, move), depth, 1) == search(game, state, depth):
            answer = move
    return answer
