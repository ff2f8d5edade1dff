"""`grade review`: the class page, live. It saves each change in the marks folder at once."""
