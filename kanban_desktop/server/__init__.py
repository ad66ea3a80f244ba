"""The HTTP front end, for boards that several machines share."""
