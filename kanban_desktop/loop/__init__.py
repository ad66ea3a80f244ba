"""The AI loop: a pure planner and router, and a runner that does the effects."""
