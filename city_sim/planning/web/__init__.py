"""The planning game in a browser, for one player or a class. It needs the `web` extra."""
