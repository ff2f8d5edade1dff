"""Builds the virtual environment that a shared host uses when it starts Python as a subprocess.

The environment is made of symbolic links, and has only the packages that the exercise allows.
"""

import os
import sys
import sysconfig
from collections.abc import Iterable

PROGRAM = os.path.join("bin", "python")


def make(folder: str, packages: Iterable[str]) -> None:
    """Build the virtual environment in `folder`. Raise OSError if it cannot be written.

    `packages` are the paths to link into its site-packages.
    """
    real = os.path.realpath(sys.executable)
    version = f"python{sysconfig.get_python_version()}"
    library = f"{version}t" if "t" in sys.abiflags else version  # "t" is a free-threaded build.
    site = os.path.join(folder, "lib", library, "site-packages")
    links = {os.path.join(site, os.path.basename(path)): path for path in packages}
    links |= {os.path.join(folder, "bin", name): real for name in ("python", "python3", version)}
    for link, target in links.items():
        os.makedirs(os.path.dirname(link), exist_ok=True)
        os.symlink(target, link)
    with open(os.path.join(folder, "pyvenv.cfg"), "w", encoding="utf-8") as file:
        file.write(f"home = {os.path.dirname(real)}\ninclude-system-site-packages = false\n")
    os.chmod(folder, 0o755)
