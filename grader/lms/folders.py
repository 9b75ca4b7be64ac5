"""No LMS: a folder, an archive or a git clone per student, and a plain list as the roster."""
import os
import re
from collections import Counter
from collections.abc import Callable, Collection

from grader.lms.base import Download, Lms
from grader.lms.download import Item
from grader.lms.text import label_of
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

    def group_key(self, name: str) -> str:
        """A clone's name has hyphens where its team's has spaces or punctuation."""
        return label_of(name)


def listed_names(names: Collection[str], is_listed: Callable[[str], bool],
                 is_account: Callable[[str], bool]) -> dict[str, str]:
    """Strip from folders' names the prefix and suffix that leave the most of them on the roster.

    Either must be in several names, so that a stranger called x-y is not taken for y. A clone
    needs no other to bear out its prefix, as it always ends in a GitHub account or team.
    """
    splits = {name: _splits(name) for name in names}
    prefixes, suffixes = (Counter(text for each in splits.values()
                                  for text in {affixes[side] for affixes in each})
                          for side in (0, 1))
    votes = Counter((prefix, suffix) for each in splits.values()
                    for (prefix, suffix), middle in each.items() if is_listed(middle)
                    and (not prefix or prefixes[prefix] > 1 or is_account(middle))
                    and (not suffix or suffixes[suffix] > 1))
    best = max(votes, key=lambda affixes: (votes[affixes], -len("".join(affixes))), default=None)
    return {name: each[best] for name, each in splits.items() if best and best in each}


def _splits(name: str) -> dict[tuple[str, str], str]:
    """Return each run of whole words in a name, by what comes before and after it."""
    gaps = [gap.span() for gap in re.finditer(r"[-_ ]+", name)]
    return {(name[:start].casefold(), name[end:].casefold()): name[start:end]
            for start in (0, *(end for _, end in gaps))
            for end in (*(start for start, _ in gaps), len(name)) if start < end}
