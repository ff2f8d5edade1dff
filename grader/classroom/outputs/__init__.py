"""The files that a batch writes. `listing.py` names them, and `folder.py` puts them in place."""
