"""A clean interpreter that does a template's imports once, and then forks real templates.

`warm_templates.py` starts this script in the same way as the sandbox starts `boot.py`. A fork goes
on as `boot.py` would: it builds its own Landlock and seccomp rules, and confines its own hosts.
"""

import json
import os
import select
import signal
import socket
import sys
from importlib import import_module

MAX_REQUEST_BYTES = 2**17


def do_imports(settings, library):
    sys.path[:] = [*library, *settings["paths"]]
    for name in ("template", "confinement.landlock", "confinement.seccomp"):
        import_module(f"grader.sandbox.{name}")
    packages = import_module("grader.host.packages")
    sys.path[:] = library
    packages.provide(settings["packages"])
    packages.provide = lambda packages: None
    if settings["packages"]["origins"]:
        import_module("grader.host.pytest_support.shared_host")


def become_template(request, control, errors, library, inherited):
    settings, cores = json.loads(request)
    settings["kept"] = {name: inherited[name] for name in settings["kept"]}
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.setsid()
    os.sched_setaffinity(0, cores)
    for descriptor, standard in ((control, 0), (errors, 2)):
        os.dup2(descriptor, standard)
        os.close(descriptor)
    sys.path[:] = [*library, *settings["paths"]]
    sys.modules["grader.sandbox.template"].main(settings, library)


def main():
    listener, settings = socket.socket(fileno=int(sys.argv[1])), json.loads(sys.argv[2])
    library = [entry for entry in sys.path[1:] if os.path.exists(entry)]
    inherited = dict(os.environ)
    os.environ.clear()
    do_imports(settings, library)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # So that ended templates leave no zombies.
    # Standard input is closed when the tests end, however they do.
    while 0 not in select.select([listener, 0], [], [])[0]:
        connection, _ = listener.accept()
        request, descriptors, _, _ = socket.recv_fds(connection, MAX_REQUEST_BYTES, 2)
        if request and os.fork() == 0:
            try:
                connection.send(str(os.getpid()).encode())
                connection.close()
                listener.close()
                become_template(request, *descriptors, library, inherited)
            finally:
                os._exit(1)
        connection.close()
        for descriptor in descriptors:
            os.close(descriptor)


if __name__ == "__main__":
    main()
