"""Every LMS that we know. To add one, write a subclass of `Lms` and list it here."""
from grader.lms.base import Lms
from grader.lms.blackboard import Blackboard
from grader.lms.brightspace import Brightspace
from grader.lms.canvas import Canvas
from grader.lms.folders import Folders
from grader.lms.gradescope import Gradescope
from grader.lms.moodle import Moodle, MoodleGradebook
from grader.read.lms_names import PARSERS

FOLDERS, GRADESCOPE = Folders(), Gradescope()
# A roster is the first one's that could have exported it.
BY_NAME: dict[str, Lms] = {lms.name: lms for lms in (
    Canvas(), Moodle(), Brightspace(), Blackboard(), MoodleGradebook(), GRADESCOPE, FOLDERS)}
NAMING = [BY_NAME[name] for name in PARSERS]
