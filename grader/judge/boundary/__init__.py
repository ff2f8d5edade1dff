"""The judge's side of the boundary: what lets a suite use code that runs in another process."""

from grader.errors import GraderError


class Unfit(BaseException):
    """A test does what cannot cross. Its text completes the sentence "This test ...".

    It is no Exception, so that the test does not take it for the student's.
    """


class UnfitSuite(GraderError):
    """So there is no score: any would be a guess. Trying again does not help."""
