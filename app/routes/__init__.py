"""One file of routes for each resource. The factory includes the `router` of every module here."""
