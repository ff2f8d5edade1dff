"""What `warm.py` does once, so that the commands that it forks need not each do it again.

Importing this module imports most of Plygrade, reads the built-in course, and lists the installed
packages. No test changes those, so every fork can use the same objects.
"""

import gc
import pkgutil
from importlib import import_module, metadata

import warm_templates

import grader
from grader.cache import warm_caches
from grader.course.catalogue import builtin
from grader.course.exercise import Exercise

LIBRARIES = """
    unittest pdb doctest platformdirs chardet xlsxwriter markdown_it pygments.lexers.python
"""
# Each fork copies the page tables of this process, so it leaves out what few commands need.
LEFT_OUT = ("grader.web", "grader.cli.serving", "grader.__main__", "grader.host")
LEFT_OUT += ("grader.sandbox.windows",)


def import_all():
    for name in LIBRARIES.split():
        import_module(name)
    for module in pkgutil.walk_packages(grader.__path__, "grader."):
        if not module.name.startswith(LEFT_OUT):
            import_module(module.name)


def read_builtin_course():
    course, load = builtin(), Exercise.load
    exercises = {(course.root, id): load(course.root, id) for id in course.ids}
    for exercise in exercises.values():
        for form in exercise.forms.values():
            warm_caches(form, form.facts)
    Exercise.load = staticmethod(lambda root, id: exercises.get((root, id)) or load(root, id))


def list_installed_packages():
    installed = metadata.packages_distributions()
    metadata.packages_distributions = lambda: installed


import_all()
list_installed_packages()
read_builtin_course()
warm_templates.install()
gc.freeze()
