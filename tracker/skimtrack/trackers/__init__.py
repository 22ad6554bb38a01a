"""The trackers, one to a file. `registry` names them."""
