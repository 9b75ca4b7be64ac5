#!/usr/bin/env bash
# Gradescope runs this once, when it builds the image.
set -euo pipefail
cd "${AUTOGRADER_DIR:-/autograder}"
python=${PYTHON:-python3}

if ! "$python" -I -c 'import ensurepip' 2>/dev/null; then  # Ubuntu packs it apart from Python.
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq python3-venv libseccomp2
fi

# Without Landlock, students' code runs as an unprivileged user id. That user must be able to read
# the libraries and nothing in source/, so the two lie side by side.
umask 022
chmod go-rwx source
"$python" -I -m venv venv
venv/bin/python -I -m pip install --quiet --disable-pip-version-check --no-cache-dir \
    --constraint source/constraints.txt --editable ./source
venv/bin/python -I -m compileall -q source/grader
venv/bin/python -I -m grader.pack.gradescope.prepare
