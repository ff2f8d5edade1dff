"""The script that a new interpreter runs, to become the template or a spawned host.

It is started with `-S`, so only the standard library is on its path. The folders that it
needs for starting up are given as arguments, and taken off the path again.
"""

import json
import os
import sys


def main() -> None:
    role, settings = sys.argv[1], json.loads(sys.argv[2])
    library = [entry for entry in sys.path[1:] if os.path.exists(entry)]
    sys.path[:] = [*library, *settings["paths"]]
    settings["kept"] = {name: os.environ[name] for name in settings["kept"]}
    os.environ.clear()
    if role == "template":
        from grader.sandbox.template import main as become
    else:
        from grader.sandbox.spawned_host import main as become
    become(settings, library)


if __name__ == "__main__":
    main()
