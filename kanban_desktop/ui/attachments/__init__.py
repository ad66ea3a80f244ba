"""A card's attachments in the window: taking files in, and showing them."""
