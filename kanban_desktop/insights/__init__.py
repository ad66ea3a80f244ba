"""Figures from the journal: flow, forecast, the agents' scorecard, time, and the board in the past."""
