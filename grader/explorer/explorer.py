"""What the page can ask for: the student's models, as their files are now."""
import secrets
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.course import Course
from grader.course.rubric import Rubric
from grader.course.settings import MB
from grader.errors import UsageError
from grader.explorer.adapters import MODELS, SAVED_NETWORK
from grader.explorer.session import CodeError, ModelSession, Shape
from grader.explorer.shapes import Heads, Question, Sentence, Size, Suggestions, Tokens, Typed, View
from grader.explorer.texts import ANY_WORD, LoadedTexts, require_words
from grader.explorer.token_session import SAVED_MARK, TOKENIZER, TRANSFORMER, TokenSession
from grader.files import cannot_read
from grader.judge.notebooks import Notebooks
from grader.read.part_files import course_data, files_for
from grader.read.reader import read_submission
from grader.read.submission import Submission
from grader.sandbox.host.libraries import check_installed
from grader.sandbox.host.sandboxes import Sandboxes
from grader.source.inspector import Inspector

MEMORY_MB = 2000  # Whole books need more than a check does.
MAX_NETWORK_MB = 50


class Explorer:
    def __init__(self, course: Course, part_ids: Sequence[str], path: Path, loaded: LoadedTexts,
                 network: Path | None, trust: bool) -> None:
        self.course, self.path, self.loaded, self._network = course, path, loaded, network
        self._parts = {file: part_id for part_id in part_ids
                       for file in course.rubrics[part_id].files if file in MODELS}
        token_parts = [part_id for part_id in part_ids
                       if {TOKENIZER, TRANSFORMER} & {*course.rubrics[part_id].files}]
        if not (self._parts or token_parts):
            raise UsageError(f"Part {', '.join(part_ids)} has no model to explore. "
                             "Add a later part with --part.")
        self._token_rubrics = [course.rubrics[part_id] for part_id in token_parts]
        self._has_attention = any(TRANSFORMER in rubric.files for rubric in self._token_rubrics)
        self._saved = {SAVED_NETWORK: _read_network(network)} if network else {}
        self._saved_transformer = None
        if network and SAVED_MARK in self._saved[SAVED_NETWORK]:
            self._network, self._saved_transformer = None, network
        if (self._saved_transformer and not self._has_attention
                or self._network and not any(MODELS[file].is_neural for file in self._parts)):
            raise UsageError("--model needs the part that has the network. Add it with --part.")
        self._rubrics = {file: course.rubrics[part_id] for file, part_id in self._parts.items()}
        check_installed(course, [*self._parts.values(), *token_parts])
        self._sandboxes = Sandboxes(_with_room_for_books(course), trust)
        self._inspector = Inspector(self._sandboxes)
        self._sessions = {file: ModelSession(self._sandboxes, MODELS[file], rubric.preload,
                                             course.libraries(self._parts[file]))
                          for file, rubric in self._rubrics.items()}
        self._token_session = TokenSession(
            self._sandboxes, [name for rubric in self._token_rubrics for name in rubric.preload],
            [name for part_id in token_parts for name in course.libraries(part_id)])
        self.has_tokens = bool(token_parts)
        self.has_map = bool(self._parts)
        self._submission = Submission()  # As last read. Below, with notebooks made into modules.
        self._notebooks = Notebooks(self._submission, [], self._inspector)
        self._following = threading.Lock()

    def start(self) -> None:
        """Start the first model's fork server. Refuse now what cannot be read, or be confined."""
        self._sandboxes.warm(self._sessions.get(self._first_model(), self._token_session).preload)
        self._sandboxes.is_confined()
        self._follow(read_submission(self.path, self.course))

    def close(self) -> None:
        self._inspector.close()
        self._sandboxes.close()

    def state(self) -> dict[str, Any]:
        """Read the student's files again. The page asks every second, and so follows edits."""
        try:
            submission = read_submission(self.path, self.course)
        except UsageError as error:  # The folder has been moved.
            submission = Submission(problem=str(error))
        self._follow(submission)
        return {
            "folder": self.path.resolve().name,
            "code": str(hash((*submission.files.items(), *submission.faults, submission.problem))),
            "texts": [{"id": text.id, "name": text.name} for text in self.loaded.texts],
            "removed": [{"id": text.id, "name": text.name} for text in self.loaded.removed],
            "network": self._network and self._network.name,
            "first": self._first_model(),
            "tokens": self.has_tokens and {
                "attention": self._has_attention,
                "saved": self._saved_transformer and self._saved_transformer.name},
            "models": [{"file": file, "part": part_id, "title": MODELS[file].title,
                        "sizes": MODELS[file].sizes, "neural": MODELS[file].is_neural,
                        "takesStart": MODELS[file].takes_a_start}
                       for file, part_id in self._parts.items()]}

    def growth(self, question: Question) -> list[Size]:
        with self._session_for(question) as session:
            return list(session.growth[question.size])

    def suggest(self, question: Question) -> Suggestions:
        if not question.typed.strip():
            return self._ask(question, Suggestions, "openings")
        return self._ask(question, Suggestions, "suggest", question.typed.lower())

    def view(self, question: Question) -> View:
        return self._ask(question, View, "view", question.path, question.at, question.temperature,
                         question.is_raw)

    def write(self, question: Question) -> Sentence:
        if not question.path:  # A hang in choosing a start must not bar the user's own starts.
            self._ask(question, Suggestions, "openings")
        return self._ask(question, Sentence, "write", question.path or None, question.temperature,
                         secrets.randbits(32))

    def tokens(self, typed: Typed) -> Tokens:
        return self._ask_about_tokens(Tokens, "tokens", typed.text, typed.merges)

    def attention(self, typed: Typed) -> Heads:
        if not self._has_attention:
            raise UsageError("There is no such model here. Reload the page.")
        return self._ask_about_tokens(Heads, "attention", typed.text)

    def _ask_about_tokens(self, shape: type[Shape], observer: str, *args: Any) -> Shape:
        if not self.has_tokens:
            raise UsageError("There is no such model here. Reload the page.")
        if not (texts := self.loaded.texts):
            raise UsageError("Add a text or a book, and your model will learn from it.")
        submission = self._submission
        self._require([TOKENIZER], submission)  # The transformer's part does not hand it in.
        files = {TOKENIZER: submission.files[TOKENIZER]}
        for rubric in self._token_rubrics:
            files |= self._files(rubric, submission)
        if self._saved_transformer:
            files |= self._saved
        return self._token_session.ask(files, texts, shape, observer, *args)

    def _follow(self, submission: Submission) -> None:
        with self._following:
            if submission != self._submission:
                self._notebooks = Notebooks(submission, self._rubrics.values(), self._inspector)
                self._submission = submission

    def _first_model(self) -> str:
        return next((file for file in self._parts if MODELS[file].is_neural or not self._network),
                    "")

    def _ask(self, question: Question, shape: type[Shape], observer: str, *args: Any) -> Shape:
        with self._session_for(question) as session:
            return session.ask(question.size, shape, observer, *args)

    @contextmanager
    def _session_for(self, question: Question) -> Iterator[ModelSession]:
        """Hold the model's session, brought up to date, or say why the question has no answer."""
        if question.model not in self._parts or question.size not in MODELS[question.model].sizes:
            raise UsageError("There is no such model here. Reload the page.")
        if not (texts := self.loaded.texts):
            raise UsageError("Add a text or a book, and your model will learn from it.")
        require_words(texts, question.size + 1, ANY_WORD)
        session = self._sessions[question.model]
        with session.lock:
            notebooks = self._notebooks
            files = self._files(self._rubrics[question.model], notebooks.submission)
            if MODELS[question.model].is_neural and self._network:
                files |= self._saved
            try:
                session.catch_up(files, texts, question.size)
                yield session
            except CodeError as error:
                raise CodeError(notebooks.in_cells(str(error)), error.is_stub) from None

    def _files(self, rubric: Rubric, submission: Submission) -> dict[str, bytes]:
        self._require([name for name in rubric.needed if name.endswith(".py")], submission)
        return files_for(rubric, self.course, submission, course_data(self.course))

    def _require(self, names: Sequence[str], submission: Submission) -> None:
        for name in names:
            missing = "" if name in submission.files else f"There is no {name} in {self.path}."
            if fault := submission.problem or submission.faults.get(name) or missing:
                raise CodeError(fault)


def _with_room_for_books(course: Course) -> Course:
    limits = course.policy.limits
    limits = replace(limits, memory_mb=max(limits.memory_mb, MEMORY_MB),
                     disk_mb=limits.disk_mb + 2 * MAX_NETWORK_MB)
    return replace(course, policy=replace(course.policy, limits=limits))


def _read_network(path: Path) -> bytes:
    """Only the student's own ModelManager opens it, in the sandbox."""
    try:
        if path.stat().st_size > MAX_NETWORK_MB * MB:
            raise UsageError(f"{path} is larger than {MAX_NETWORK_MB} MB.")
        return path.read_bytes()
    except OSError as error:
        raise cannot_read(path, error) from None
