"""No LMS: a folder, an archive or a git clone per student, and a plain list as the roster."""
import os
import re

from grader.lms.base import Download, Lms
from grader.lms.download import Item
from grader.read.entries import is_archive, without_archive_suffix
from grader.read.lms_names import LmsName


class Folders(Lms):
    id_kind = "folder"

    def parse(self, item: Item) -> LmsName | None:
        if item.name in ("..", "/") or not item.is_folder and not is_archive(item.name):
            return None
        name = item.name if item.is_folder else without_archive_suffix(item.name)
        return LmsName(name, name, name, item.name)

    def read_download(self, items: list[Item]) -> Download:
        """Let `lab1-NAME` and `NAME_homework2` answer to NAME, where everyone is named so."""
        download = super().read_download(items)
        names = [submitter.id for submitter in download.submitters]
        if len(names) > 1:
            prefix, suffix = (len(re.sub(r"[^-_ ]*$", "", os.path.commonprefix(texts)))
                              for texts in (names, [name[::-1] for name in names]))
            for submitter in download.submitters:
                submitter.short_name = submitter.id[prefix:len(submitter.id) - suffix]
        return download
