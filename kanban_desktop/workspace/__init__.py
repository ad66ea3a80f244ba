"""The project folder that agents work in."""
