"""Insights: the charts, and the board in the past."""
