"""The script that a new interpreter runs in order to become the template or a spawned host.

The interpreter is started with `-S`, so only the standard library is on `sys.path`. The folders
that it needs for starting up are passed as an argument, and are later removed from the path again.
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
        from grader.sandbox.template import main as run_role
    else:
        from grader.sandbox.spawned_host import main as run_role
    run_role(settings, library)


if __name__ == "__main__":
    main()
