"""The course as it stands now: a digest that changes with it, and its files, to send away."""
import msgspec
from msgspec.structs import replace

from grader.course import Course
from grader.course.settings import Late, Submissions
from grader.files import read_tree
from grader.gradebook.digests import digest_of
from grader.read.part_files import course_data
from grader.suite.plan import packed_name
from grader.suite.planning import plans_of


def files_for_grading(course: Course, part_ids: list[str]) -> dict[str, bytes]:
    """Return what grading reads from disk, by its path in a course with official/ on top."""
    folders = {f"official/{part_id}": read_tree(course.official / part_id) for part_id in part_ids}
    folders["starter"] = read_tree(course.starter)
    files = [(f"{folder}/{name}", content) for folder, tree in folders.items()
             for name, content in tree.items()]
    files += [(packed_name(part_id), msgspec.json.encode(plan))
              for part_id, plan in plans_of(course, part_ids).items()]
    return dict(sorted([*files, *course_data(course).items()]))


def cache_key_of(course: Course, part_ids: list[str], files: dict[str, bytes], engine: str) -> str:
    """Identify all that a result depends on. Penalties are not in it: they need no regrade."""
    policy = replace(course.policy, parts=part_ids, default_submission="", late=Late(),
                     submissions=Submissions(free=0, penalty=0))
    rubrics = {name: rubric if name in part_ids else (rubric.files, rubric.uses, rubric.aliases)
               for name, rubric in course.rubrics.items()}
    return digest_of(engine, policy, rubrics, files)
