"""The old name of `lesson.task_section`. Only `grade serve` still uses it."""

from grader.student.lessons.lesson import task_section

task = task_section
