"""The one folder in which a student's code may write."""
import os
import shutil

WORK = "starter"  # The subfolder for the student's files, named as in the kit.
UMASK = 0o022  # The usual one. The scratch folder's own mode keeps other users out.


def remove(path: str) -> None:
    """Remove a file or a folder, whatever was done to it."""
    try:
        if os.path.isdir(path) and not os.path.islink(path):
            _remove_folder(path)
        else:
            os.remove(path)
    except FileNotFoundError:
        pass
    except (OSError, RecursionError):  # Nested deeper than Python can follow.
        import subprocess

        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]) if os.name == "posix" else ():
            subprocess.run([*command, "--", path], stderr=subprocess.DEVNULL)


def _remove_folder(path: str) -> None:
    try:
        shutil.rmtree(path)
    except PermissionError:  # Unlocked here, as a sandbox cannot start chmod.
        os.chmod(path, 0o700)
        for parent, folders, files in os.walk(path):
            locked = folders + files if os.name == "nt" else folders  # It keeps read-only files.
            for entry in (os.path.join(parent, name) for name in locked):
                if not os.path.islink(entry):
                    os.chmod(entry, 0o700)
        shutil.rmtree(path)


def give_to(user: int, folder: str) -> None:
    for parent, _, files in os.walk(folder):
        for name in (".", *files):
            os.chown(os.path.join(parent, name), user, user, follow_symlinks=False)


def write_file(name: str, content: bytes) -> None:
    if folder := os.path.dirname(name):
        os.makedirs(folder, exist_ok=True)
    with open(name, "wb") as stream:
        stream.write(content)
