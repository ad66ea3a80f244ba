"""What the user and the board have configured."""
