"""Source notebooks for nbgrader and Otter, and what students make of them."""
import json

from harness import Graded, slm


def cell(source, kind="code", shown=None, **metadata):
    made = {"cell_type": kind, "source": source, "metadata": metadata}
    result = {"output_type": "execute_result", "data": {"text/plain": shown}, "metadata": {},
              "execution_count": 1}
    return made | {"outputs": [result] if shown else [], "execution_count": None} \
        if kind == "code" else made


def graded(name, source, kind="code", shown=None, **roles):
    return cell(source, kind, shown, nbgrader={"grade_id": name, "schema_version": 3, **roles})


def question(name, solution, *tests, settings=""):
    return [cell(f"# BEGIN QUESTION\nname: {name}\n{settings}", "raw"),
            cell("# BEGIN SOLUTION", "raw"), solution, cell("# END SOLUTION", "raw"),
            cell("# BEGIN TESTS", "raw"), *tests, cell("# END TESTS", "raw"),
            cell("# END QUESTION", "raw")]


def save(path, cells, language="python"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"cells": cells, "nbformat": 4, "nbformat_minor": 4, "metadata": {
        "kernelspec": {"name": language, "display_name": language, "language": language}}}))
    return path


def text_of(cell):
    return "".join(cell["source"])


class NotebookLab:
    def __init__(self, folder, cells, **files):
        self.course, source = folder / "course", folder / "source"
        save(source / "lab.ipynb", cells)
        for name, text in files.items():
            (source / name).write_text(text)
        self.made = slm("new", self.course, "--solution", source)

    def released(self):
        return json.loads((self.course / "starter/lab.ipynb").read_text())["cells"]

    def answered(self, **answers):
        """Return the students' cells, with each answer in the cell that has its id or its word."""
        cells = self.released()
        for name, answer in answers.items():
            next(each for each in cells if name in text_of(each) and "..." in text_of(each)
                 or each["metadata"].get("nbgrader", {}).get("grade_id") == name)["source"] = answer
        return cells

    def grade(self, folder, cells, *args):
        return Graded(save(folder / "lab.ipynb", cells).parent, "--course", self.course, *args)
