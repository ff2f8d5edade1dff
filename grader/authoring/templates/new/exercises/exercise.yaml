format: 1
title: $title
points: 10
task: |
  Write `count_vowels(text)`. It returns how many of the letters a, e, i, o and u the text
  holds, in upper or lower case.

# Visible checks. The hidden tests share the rest of the points.
examples:
  - call: count_vowels("banana")
    returns: 3
    weight: 1

hints:
  - Look at one letter at a time, and keep a count.
