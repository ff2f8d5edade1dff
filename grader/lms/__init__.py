"""Reads what a learning management system (LMS) exports, and writes what it imports.

An LMS exports two things. A *download* is a zip or folder with the students' work for one
assignment. A *gradebook* is a CSV file with a row for each student. The LMS imports the gradebook
again once the marks are filled in, and some also import a zip of reports.

Each LMS has one module, such as `canvas.py`, and no other code needs to know which LMSs exist.
Start reading at `system.py`, which defines the interface. The other modules are shared:

- `reading.py` opens a download or a gradebook, and finds out which LMS made it.
- `downloads.py` and `gradebooks.py` define the data that it returns.
- `entries.py` lists the files of a download in the same way for a folder and for a zip.
- `tables.py` reads and writes CSV files.
- `row_index.py` and `names.py` find the gradebook row that belongs to a student.
- `plain.py` handles folders of work and class lists that come from no LMS.

To add an LMS:

1. Create a module here with a subclass of `System`. `brightspace.py` is a short one to copy. Set
   `name`, and do not change it after a release, because marks folders store it.
2. Override `read_download`. Return an `Upload` for each entry whose name follows this LMS's
   pattern, and an empty list if the download is from another LMS. If a student can hand in twice,
   set `time` or `order` on each `Upload`. An attempt number works as `order` for a file, but a
   folder needs `time`. With neither, Plygrade cannot tell which of two different answers is the
   later one, and may hold the student's mark for the teacher to decide ("rival-files").
3. Override `read_gradebook`. Return a `Gradebook`, or None if the table is from another LMS. Put
   some of its fixed column headings in `headings`.
4. If the download and the gradebook use the same student ids, override `find_rows` to look up
   the id. The default looks for usernames, student numbers, email addresses and names.
5. If the LMS imports a zip of reports, set `feedback_zip` and override `feedback_path`.
6. In `systems.py`, add an instance to `FOR_DOWNLOADS` and to `FOR_GRADEBOOKS`. Each is tried in
   order, and the first LMS that recognises the input is used. So put yours before the last entry
   of each. That entry has the loosest pattern, and might take your files for its own.
7. Add examples to `DOWNLOADS` in `tests/lms/test_downloads.py` and to `FORMS` in
   `tests/lms/test_gradebooks.py`.

An LMS that has only downloads, or only gradebooks, can skip the steps for the other.
"""
