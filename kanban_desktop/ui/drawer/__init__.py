"""The drawer that shows one card beside the board."""
