"""Pro: the license key, its validation, and the trial."""
