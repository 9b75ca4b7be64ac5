"""Every LMS that we know. To add one, write a subclass of `Lms` and list it here."""
from grader.lms.base import Lms
from grader.lms.blackboard import Blackboard
from grader.lms.brightspace import Brightspace
from grader.lms.canvas import Canvas
from grader.lms.folders import Folders
from grader.lms.gradescope import Gradescope
from grader.lms.moodle import Moodle, MoodleGradebook

FOLDERS, GRADESCOPE = Folders(), Gradescope()
# Those that name each file for its student. In a tie the first wins, so the loosest come last.
NAMING: list[Lms] = [Blackboard(), Brightspace(), Moodle(), Canvas()]
BY_NAME: dict[str, Lms] = {
    lms.name: lms for lms in (*reversed(NAMING), MoodleGradebook(), GRADESCOPE, FOLDERS)}
