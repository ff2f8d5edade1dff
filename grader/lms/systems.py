"""Lists the LMSs that Plygrade supports. See `__init__.py` for how to add one."""

from grader.lms.blackboard import Blackboard
from grader.lms.brightspace import Brightspace
from grader.lms.canvas import Canvas
from grader.lms.gradescope import Gradescope
from grader.lms.moodle import Moodle
from grader.lms.plain import OwnList
from grader.lms.system import System

FOR_DOWNLOADS = (Gradescope(), Moodle(), Blackboard(), Brightspace(), Canvas())
"""The systems that are tried on a download, in order. The last has the loosest name pattern."""
FOR_GRADEBOOKS = (Blackboard(), Brightspace(), Canvas(), Moodle(), OwnList())
"""The systems that are tried on a gradebook, in order. The last accepts almost any table."""

_BY_NAME = {system.name: system for system in (*FOR_DOWNLOADS, *FOR_GRADEBOOKS)}
_NO_SYSTEM = System()


def system_named(name: str) -> System:
    """Return the LMS with this name. Any other name, such as "plain", gets the default `System`."""
    return _BY_NAME.get(name, _NO_SYSTEM)
