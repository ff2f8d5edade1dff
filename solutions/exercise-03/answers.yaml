format: 1
answers:
  - id: from-six
    accept: ["2", two, take 2, take two, 2 sticks, two sticks, take 2 sticks, take two sticks]
    why: Taking 2 leaves 4, a multiple of four. Whatever the opponent takes then, you take the rest.
  - id: good-move
    accept: ["-1", "(-1)"]
    why: The value of what is left belongs to the opponent, and you want them to lose.
  - id: lost-pile
    accept: Any legal move
    why: All moves lose against perfect play, but a player must move, and the opponent may slip.
