"""Preloaded where a student's tests use hypothesis, so that its slow start is not their cost."""
from pathlib import Path

from hypothesis import strategies
from hypothesis.configuration import set_hypothesis_home_dir

# Its Unicode tables take seconds to build, so they are kept on disk like bytecode.
set_hypothesis_home_dir(Path(__file__).parent / "__pycache__")
strategies.text().validate()
strategies.characters().validate()
set_hypothesis_home_dir(".hypothesis")
