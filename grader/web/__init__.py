"""The two web apps that run on the user's own computer.

- `serve/` is `grade serve`. It shows a student the lessons, and grades their work at each save.
- `review/` is `grade review`. It lets a teacher read a class's work and mark it by hand.

Both apps have the same parts. `pages.py` has the Flask routes, one class holds the state, and
`templates/` has the HTML, CSS and JavaScript. There is no build step. A page polls the server for
JSON to find out what has changed.

The modules at this level are shared by both apps. Start reading at `server.py`.

- `server.py` is the HTTP server, which refuses everyone except the user's own browser.
- `background.py` repeats tasks in threads, such as checking for changed files.
- `children.py` runs a function in a subprocess. The server itself never runs a student's code.
- `templates/requests.js` sends a page's requests to the server, and polls it.
"""
