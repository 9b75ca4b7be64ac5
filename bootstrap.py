"""Build .venv from the pinned versions, then run slm with any arguments given.

    python bootstrap.py grade

make calls this, and it stands in for make where there is none. It avoids syntax that an old
Python cannot parse, so that such a Python gets as far as the message below.
"""
import glob
import os
import signal
import subprocess
import sys

ROOT = os.path.dirname(os.path.abspath(__file__))
VENV = os.path.join(ROOT, ".venv")
PYTHON = os.path.join(VENV, "Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = os.path.join(VENV, "ready")
SOURCES = [os.path.join(ROOT, name) for name in ("pyproject.toml", "constraints.txt")]
SETTINGS = glob.glob(os.path.join(glob.escape(ROOT), "assignment", "**", "*.toml"), recursive=True)


def stop(message):
    # type: (str) -> None
    sys.stderr.write(message + "\n")
    sys.exit(2)


def is_ready(sources):
    # type: (list[str]) -> bool
    return os.path.exists(STAMP) and all(
        os.path.getmtime(STAMP) >= os.path.getmtime(source) for source in sources)


def install(arguments):
    # type: (list[str]) -> None
    pip = [PYTHON, "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call(pip + ["--constraint", "constraints.txt"] + arguments, cwd=ROOT):
        stop("Could not install the course's tools. Check your connection, and try again.")


def make_path_relative():
    # type: () -> None
    """On Windows, Python before 3.13 misreads a .pth file whose path has an accent in it."""
    packages = os.path.join(VENV, "Lib", "site-packages")
    for name in glob.glob(os.path.join(glob.escape(packages), "*slm_course*.pth")):
        with open(name, "w") as file:
            file.write(os.path.relpath(ROOT, packages) + "\n")


def build():
    # type: () -> None
    if sys.version_info < (3, 10):
        stop("This course needs Python 3.10 or newer, and this is Python %s.\n"
             "Install a newer one, and name it: %s"
             % (sys.version.split()[0], "py -3.12 bootstrap.py grade" if os.name == "nt"
                else "make grade PYTHON=python3.12"))
    sys.stderr.write("Setting up .venv (once, about half a minute)...\n")
    if subprocess.call([sys.executable, "-m", "venv", VENV]):
        stop("Could not create .venv. On Debian or Ubuntu: sudo apt install python3-venv")
    install(["--editable", "."])
    make_path_relative()
    subprocess.call([PYTHON, "-m", "compileall", "-q", "grader"], cwd=ROOT)


def add_libraries():
    # type: () -> None
    """Install those that the course lists and .venv lacks. With none, this needs no network."""
    listed = subprocess.run([PYTHON, "-I", "-m", "grader.sandbox.host.libraries"],
                            stdout=subprocess.PIPE)
    if listed.stdout:
        install(listed.stdout.decode().splitlines())
    open(STAMP, "w").close()


if __name__ == "__main__":
    if not is_ready(SOURCES):
        build()
    if not is_ready(SOURCES + SETTINGS):
        add_libraries()
    if sys.argv[1:]:
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches slm too, which acts on it.
        utf8 = ["-X", "utf8"] if os.name == "nt" else []  # This saves slm from starting again.
        sys.exit(subprocess.call([PYTHON] + utf8 + ["-m", "grader"] + sys.argv[1:]))
