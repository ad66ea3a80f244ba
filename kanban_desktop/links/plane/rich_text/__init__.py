"""A ticket's HTML as a card's Markdown, and back without harm to what was not edited."""
