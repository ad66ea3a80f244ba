"""A ticket's HTML after an edit of its Markdown."""

from kanban_desktop.links.plane.rich_text.reading import Context, as_markdown


def as_html(markdown: str, context: Context) -> str:
    from markdown_it import MarkdownIt

    return str(MarkdownIt("commonmark", {"html": False}).render(markdown)) or "<p></p>"


def edited(html: str, markdown: str, context: Context) -> str:
    return html if markdown == as_markdown(html, context) else as_html(markdown, context)
