def count_vowels(text):
    """How many of the letters a, e, i, o and u the text holds, in either case."""
    raise NotImplementedError
