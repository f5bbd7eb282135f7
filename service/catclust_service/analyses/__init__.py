"""One module for each kind of analysis. `interface.py` says what such a module declares."""
