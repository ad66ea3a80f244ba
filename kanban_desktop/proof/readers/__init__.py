"""A reader for each form in which results arrive. All give a `RunnerRun`."""
