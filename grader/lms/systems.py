"""The list of the systems that Plygrade knows. A new LMS needs one entry in each tuple."""

from grader.lms.blackboard import Blackboard
from grader.lms.brightspace import Brightspace
from grader.lms.canvas import Canvas
from grader.lms.gradescope import Gradescope
from grader.lms.moodle import Moodle
from grader.lms.plain import OwnList
from grader.lms.system import System

FOR_DOWNLOADS = (Gradescope(), Moodle(), Blackboard(), Brightspace(), Canvas())
"""In the order in which they are tried. The last has the least distinctive names."""
FOR_GRADEBOOKS = (Blackboard(), Brightspace(), Canvas(), Moodle(), OwnList())
"""In the order in which they are tried. Almost any table passes for the last."""

_BY_NAME = {system.name: system for system in (*FOR_DOWNLOADS, *FOR_GRADEBOOKS)}
_NO_SYSTEM = System()


def system_named(name: str) -> System:
    """A plain folder of work comes from no LMS, and gets the defaults."""
    return _BY_NAME.get(name, _NO_SYSTEM)
