"""The judge's side of the boundary: what lets a suite use code that runs in another process."""

from grader.errors import LastingError


class Unfit(BaseException):
    """A test does what cannot cross. Its text completes the sentence "This test ...".

    It is no Exception, so that the test does not take it for the student's.
    """


class UnfitSuite(LastingError):
    """So there is no score: any would be a guess."""
