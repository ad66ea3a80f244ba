"""What a license or a trial turns on."""
