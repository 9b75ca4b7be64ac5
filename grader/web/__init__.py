"""What the pages share: a local server, and the scripts that build elements and make requests."""
from pathlib import Path

SCRIPTS = Path(__file__).with_name("scripts")
