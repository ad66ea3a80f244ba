import random
import re
import subprocess
import sys
from html import escape
from itertools import count

import pytest

from kanban_desktop.links.plane.rich_text.criteria import join, split
from kanban_desktop.links.plane.rich_text.editing import as_html, edited
from kanban_desktop.links.plane.rich_text.reading import Context, as_markdown, mentions_in, pictures_in
from kanban_desktop.model import criteria
from kanban_desktop.model.text import block, printable
from kanban_desktop.store import body

SHOT = "![shot.png](attachment:0a1b2c3d)"
CONTEXT = Context({"u1": "ada", "u2": "Bo Chen"}, {"asset-1": SHOT})
ADA = '<mention-component id="m1" entity_identifier="u1" entity_name="user_mention"></mention-component>'
BO = '<mention-component entity_identifier="u2" entity_name="user_mention"></mention-component>'
PICTURE = '<image-component src="asset-1" id="i1" width="300px" status="uploaded"></image-component>'
EMBED = '<issue-embed-component entity_identifier="t9"></issue-embed-component>'
EMOJI = '<span data-name="technologist" data-type="emoji">🧑\u200d💻</span>'
RULE = '<div class="py-4" data-type="horizontalRule"><div></div></div>'


def p(text):
    return f'<p class="editor-paragraph-block">{text}</p>'


def task(content, done=False):
    state, checked = ("true", ' checked=""') if done else ("false", "")
    box = f'<label><input type="checkbox"{checked}><span></span></label>'
    return f'<li class="flex" data-checked="{state}" data-type="taskItem">{box}<div>{content}</div></li>'


def tasks(*items):
    return f'<ul class="not-prose pl-2 space-y-2" data-type="taskList">{"".join(items)}</ul>'


def table(*rows):
    return f"<table><tbody>{''.join(f'<tr>{row}</tr>' for row in rows)}</tbody></table>"


def td(text, attributes=""):
    return f"<td{attributes}><p>{text}</p></td>"


def red(text):
    return f'<span data-text-color="peach">{text}</span>'


def read(html):
    return as_markdown(html, CONTEXT)


def after(html, old, new):
    markdown = read(html)
    assert old in markdown
    return edited(html, markdown.replace(old, new, 1), CONTEXT)


def stored(markdown):
    lines = body.edited([], "description", block(printable(markdown)), "\n")
    return body.sections("".join(lines))["description"]


RICH = "".join(
    [
        "<div><h2 class='editor-heading-block' data-id=\"h\">Description</h2>",
        f'<p style="text-align: center" data-id="p1">Ask {ADA} before <strong>wiping </strong>',
        "<u>stale rows</u>",
        f" {red('from &quot;prod&quot;')}&nbsp; in __init__.py {EMOJI}<br>via <code>a_b*c</code></p>",
        "<p></p>",
        tasks(task(p("Dump schema"), True), task(p("Restore") + "<ol start=3><li><p>nested</p></li></ol>")),
        '<pre data-id="c"><code class="language-python">if size &lt; 2:\n\treturn None\n</code></pre>',
        EMBED,
        PICTURE,
        table(
            td("wide", ' colspan="2" colwidth="150,150"'),
            td("x|y") + f'<td background="red"><p>upper</p><p>{red("lower")}</p></td>',
        ),
        '<div data-block-type="callout-component" data-emoji-unicode="128161"><p>Careful here</p></div>',
        RULE,
        '<blockquote><p><a href="https://example.com/?a=1&amp;b=2" class="k">quoted</a></p>',
        "</blockquote></div>",
    ]
)


def test_a_rich_description_reads_as_plain_markdown():
    assert read(RICH).split("\n\n") == [
        "## Description",
        'Ask @ada before **wiping** stale rows from "prod" in __init__.py 🧑\u200d💻\nvia `a_b*c`',
        "- [x] Dump schema\n- [ ] Restore",
        "  3. nested",
        "```python\nif size < 2:\n\treturn None\n```",
        SHOT,
        "| wide |  |\n| --- | --- |\n| x\\|y | upper<br><br>lower |",
        "> Careful here",
        "---",
        "> [quoted](https://example.com/?a=1&b=2)",
    ]


def test_a_card_stores_it_unchanged():
    assert stored(read(RICH)) == read(RICH)


@pytest.mark.parametrize("ending", ["", "\n\n"])
def test_no_edit_gives_the_same_html(ending):
    assert edited(RICH, read(RICH) + ending, CONTEXT) == RICH


def test_another_spelling_of_the_same_markdown_is_no_edit():
    assert edited(RICH, read(RICH).replace("- [", "* [").replace("\n", "\r\n"), CONTEXT) == RICH


@pytest.mark.parametrize(
    "word",
    [
        *("Description", "Ask", "before", "wiping", "stale", "prod", "via", "Dump", "Restore", "nested"),
        *("size", "None", "wide", "upper", "lower", "Careful", "quoted"),
    ],
)
def test_changing_a_word_changes_only_that_word(word):
    assert after(RICH, word, "other") == RICH.replace(word, "other", 1)


@pytest.mark.parametrize(
    "text",
    [
        "__init__.py",
        "a_b_c",
        "2 * 3",
        "2*3*4",
        "*",
        "<T>",
        "List<String>",
        "src/**/*.py",
        r"C:\tmp\.git",
        "a[0]",
    ],
)
def test_code_like_text_needs_no_backslash(text):
    html = p(f"see {escape(text)} now")
    assert read(html) == f"see {text} now"
    assert as_html(f"see {text} now", CONTEXT) == html


LITERALS = [
    *(
        "1. one",
        "2) two",
        "- dash",
        "+ plus",
        "# hash",
        "> angle",
        "---",
        "===",
        "***",
        "```",
        "~~~",
        "a | b",
    ),
    *(
        "*stars*",
        "**twice**",
        "_under_",
        "`ticks`",
        "~~tildes~~",
        "[a](https://example.com)",
        "[x] box",
        "[1]: x",
    ),
    *("&amp;", "<br>", "<https://example.com>", "<std::string>", "\\*", "end\\", "|-|", "C #", "!", SHOT),
]


@pytest.mark.parametrize("text", LITERALS)
def test_text_that_looks_like_markdown_stays_text(text):
    text = escape(text, quote=False)
    assert as_html(read(p(text)), CONTEXT) == p(text)
    assert as_html(read(p(f"a | b<br>{text}")), CONTEXT) == p(f"a | b<br>{text}")


@pytest.mark.parametrize(
    ("html", "old", "new", "expected"),
    [
        (p(red("one two")), "one", "one more", p(red("one more two"))),
        (p(red("one two")), "two", "**two**", p(red("one <strong>two</strong>"))),
        (p("<b>one two</b>"), "**one two**", "one **two**", p("one <b>two</b>")),
        (p("<b>one </b>two"), "two", "and two", p("<b>one </b>and two")),
        (p("un<b>believ</b>able day"), "day", "week", p("un<b>believ</b>able week")),
        (p("<b>注意：</b>请看" + red("这里")), "请看", "请读", p("<b>注意：</b>请读" + red("这里"))),
        (p(f"ask {ADA} now"), "@ada", "@Bo Chen", p(f"ask {BO} now")),
        (p(f"ask {ADA} now"), "@ada", "@adam", p("ask @adam now")),
        (p(f"ask {ADA} now"), "@ada", "ada", p("ask ada now")),
        (p(f"ask {BO} now"), "Chen", "Li", p("ask @Bo Li now")),
        (p(f"{ADA} please look"), "@ada please look", "please look @ada", p(f"please look {ADA}")),
        (p("plain @ada here"), "here", "there", p("plain @ada there")),
        (p(f"{ADA}s turn"), "turn", "go", p(f"{ADA}s go")),
        (p('<a href="tel:1">call</a> us'), "us", "me", p('<a href="tel:1">call</a> me')),
        (p("a<br><br>b c"), "c", "d", p("a<br><br>b d")),
        (p("a<br><br>b"), "\n", " ", p("a b")),
        (p(f"a {EMBED} b"), "b", "c", p(f"a {EMBED} c")),
        (p(red("Title")), "Title", "## Title", f'<h2 class="editor-heading-block">{red("Title")}</h2>'),
        ("<span>bare text</span>", "text", "words", "<span>bare words</span>"),
        ("<ul><li>one<li>two</ul>", "two", "three", "<ul><li>one<li>three</ul>"),
        (
            '<pre><code class="x language-js">a</code></pre>',
            "js",
            "ts",
            '<pre><code class="x language-ts">a</code></pre>',
        ),
    ],
)
def test_an_edit_keeps_what_the_card_does_not_show(html, old, new, expected):
    assert after(html, old, new) == expected


ONE, TWO, THREE = (f'<p data-id="{word}">{red(f"{word} is a word")}</p>' for word in ("one", "two", "three"))


def test_blocks_are_added_within_the_wrapper():
    html = f"<div>{ONE}<p></p>{TWO}</div>"
    assert edited(html, f"top\n\n{read(html)}\n\nend", CONTEXT) == (
        f"<div>{p('top')}{ONE}<p></p>{TWO}{p('end')}</div>"
    )


def test_removing_blocks_leaves_what_the_card_did_not_show():
    html = f"<div>{ONE}<blockquote>{TWO}{EMBED}</blockquote><p></p><!-- note -->{THREE}</div>"
    assert edited(html, "three is a word", CONTEXT) == f"<div>{EMBED}<p></p><!-- note -->{THREE}</div>"


def test_a_block_that_is_moved_and_edited_keeps_its_attributes():
    markdown = "two is a word\n\nthree is a word\n\none is a number"
    assert edited(ONE + TWO + THREE, markdown, CONTEXT) == TWO + THREE + ONE.replace("word", "number")


def test_an_item_that_is_indented_keeps_its_source():
    html = edited(
        f"<ul><li>{ONE}</li><li id=2>{TWO}</li></ul>", "- one is a word\n  - two is a word", CONTEXT
    )
    assert re.sub("<ul [^>]*>", "<ul>", html) == f"<ul><li>{ONE}<ul><li id=2>{TWO}</li></ul></li></ul>"


def test_a_paragraph_that_is_split_keeps_its_colours():
    html = after(p(f"First {red('half')}. Second {red('part')}."), ". ", ".\n\n")
    assert html == p(f"First {red('half')}.") + p(f"Second {red('part')}.")


def test_paragraphs_that_are_joined_keep_their_colours():
    html = after(p(f"First {red('half')}.") + p(f"Second {red('part')}."), ".\n\n", ". ")
    assert html == p(f"First {red('half')}. Second {red('part')}.")


def test_a_paragraph_that_is_reworded_into_a_list_keeps_its_colours():
    assert red("one is a thing") in edited(ONE, "- one is a thing", CONTEXT)


def test_items_are_ticked_added_moved_and_removed():
    html = tasks(task(ONE), task(TWO, True), task(THREE))
    markdown = "- [ ] three is a word\n- [ ] new\n- [x] one is a word"
    assert edited(html, markdown, CONTEXT) == tasks(task(THREE), task(p("new")), task(ONE, True))


def test_a_tick_in_a_plain_list_makes_it_a_task_list():
    html = f"<ol><li>{ONE}</li><li>{TWO}</li></ol>"
    assert after(html, "2. ", "2. [x] ") == tasks(task(ONE), task(TWO, True))


def test_neighbouring_lists_stay_apart():
    html = f"<ul><li>{ONE}</li></ul><p></p>{tasks(task(TWO))}"
    assert after(html, "two", "ten") == html.replace(">two", ">ten")


NEW_CELL = ' colspan="1" rowspan="1" colwidth="150"'
TALL = table(td("A") + td("B"), td("tall", ' rowspan="2"') + td("b1"), td("b2"))


def new_cell(text):
    return f"<td{NEW_CELL}>{p(text) if text else '<p></p>'}</td>"


@pytest.mark.parametrize(
    ("old", "new", "rows"),
    [
        ("b2", "b3", [td("tall", ' rowspan="2"') + td("b1"), td("b3")]),
        ("\n|  | b2 |", "", [td("tall", ' rowspan="1"') + td("b1")]),
        ("| tall | b1 |\n", "", [new_cell("") + td("b2")]),
        ("|  | b2", "| a2 | b2", [td("tall", ' rowspan="1"') + td("b1"), new_cell("a2") + td("b2")]),
        (
            "b2 |",
            "b2 |\n| c | |",
            [td("tall", ' rowspan="2"') + td("b1"), td("b2"), new_cell("c") + new_cell("")],
        ),
    ],
)
def test_a_table_with_merged_cells_keeps_its_shape(old, new, rows):
    assert after(TALL, old, new) == table(td("A") + td("B"), *rows)


def test_a_column_is_removed_from_every_row():
    html = table(td("A", " id=a") + td("B", " id=b"), td("", " id=c") + td("", " id=d"))
    assert edited(html, "| B |\n|-|\n| new |", CONTEXT) == table(td("B", " id=b"), td("new", " id=d"))


@pytest.mark.parametrize("first", ["end\\", "~~~", "*a"])
def test_the_paragraphs_of_a_cell_do_not_run_together(first):
    html = table(f"<td><p>{first}</p><p><s>b</s> c* word</p></td>")
    assert after(html, "word", "other") == html.replace("word", "other")


def test_a_checklist_in_a_cell_keeps_its_ticks():
    html = table(f"<td>{tasks(task(p('built'), True), task(p('shipped')))}</td>")
    assert read(html).startswith("| ☑ built<br><br>☐ shipped |")
    assert after(html, "shipped", "sold") == html.replace("shipped", "sold")


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("", "<p></p>"),
        ("- [x] a\n- [ ] b", tasks(task(p("a"), True), task(p("b")))),
        ("```sh\na <b\n```", '<pre><code class="language-sh">a &lt;b</code></pre>'),
        ("|a|\n|-|\n|b|", table(f"<th{NEW_CELL}>{p('a')}</th>", new_cell("b"))),
        ("one\ntwo", p("one<br>two")),
        ("<script>x</script>", p("&lt;script&gt;x&lt;/script&gt;")),
        ("[a](javascript:x) [b](docs/b.md)", p("a b (docs/b.md)")),
        ("[1]: https://example.com", p("[1]: https://example.com")),
        ("![mine](attachment:ffffffff)", p("[picture: mine]")),
        ("@Bo Chen, not me@ada.org or @ada-bot", p(f"{BO}, not me@ada.org or @ada-bot")),
        ("`@ada`", p('<code spellcheck="false">@ada</code>')),
        (
            "![a](https://example.com/a.png)",
            p('<a target="_blank" href="https://example.com/a.png" rel="noopener noreferrer">a</a>'),
        ),
    ],
)
def test_new_markdown_becomes_what_the_editor_writes(markdown, html):
    assert as_html(markdown, CONTEXT) == html


def test_a_name_that_two_people_have_mentions_neither():
    assert as_html("@sam", Context({"u1": "sam", "u2": "sam"}, {})) == p("@sam")


@pytest.mark.parametrize("context", [CONTEXT, Context({}, {})])
def test_pictures_and_mentions_move_whether_or_not_they_are_known(context):
    html = p(ADA) + PICTURE + '<img src="https://example.com/a.png" width="9">' + ONE
    markdown = "\n\n".join(reversed(as_markdown(html, context).split("\n\n")))
    assert edited(html, markdown, context) == (
        ONE + '<img src="https://example.com/a.png" width="9">' + PICTURE + p(ADA)
    )


def test_a_picture_is_kept_when_it_gets_a_caption_or_becomes_an_attachment():
    assert after(PICTURE, SHOT, SHOT.replace("shot.png", "Before") + "\nlook") == PICTURE + p("look")
    assert edited(PICTURE, as_markdown(PICTURE, Context({}, {})), CONTEXT) == PICTURE


def test_a_picture_on_the_web_reads_as_a_link():
    assert read('<img src="https://example.com/a.png">') == "[picture](https://example.com/a.png)"


def test_pictures_and_mentions_are_listed_once():
    assert pictures_in(RICH + PICTURE + "<img><img src='b&amp;c'>") == ["asset-1", "b&c"]
    assert mentions_in(p(BO + ADA + BO)) == ["u2", "u1"]


def test_scripts_and_control_characters_do_not_reach_a_card():
    assert read("<p>a\x1b\x00b&#27;</p><script>x</script><style>y</style><![x]><p>c\u2028d") == "ab\n\nc d"


@pytest.mark.parametrize("tag", ["div", "blockquote", "ul><li", "b", "table><tr><td"])
def test_deep_html_is_read_and_edited(tag):
    html = f"<{tag}>" * 2000 + "deep word"
    assert read(after(html, "word", "end")) == read(html).replace("word", "end")


@pytest.mark.long
@pytest.mark.parametrize(
    ("head", "piece"), [("", "<p>filler</p>"), ("<pre>", "a &amp; b\n"), ("<ul>", "<li>x</li>")]
)
def test_the_tail_of_a_long_description_is_never_lost(head, piece):
    tail = piece * 50_000 + "<p>tail</p></div>"
    html = f"<div><p>first</p>{head}{tail}"
    assert "tail" not in read(html)
    assert after(html, "first", "1st") == html.replace("first", "1st")
    assert edited(html, "only this", CONTEXT).endswith(tail[-100_000:])


@pytest.mark.parametrize(
    "heading",
    [
        "## Acceptance criteria",
        "###### ACCEPTANCE CRITERIA:",
        "**Acceptance Criteria:**",
        "**Acceptance\xa0criteria**:\xa0",
        "### ✅ Acceptance criteria",
        "Acceptance criteria\n---",
        "Acceptance criteria:",
    ],
)
@pytest.mark.parametrize("items", ["- [ ] a\n- [x] b", "1. a\n2. b"])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_criteria_are_found_as_people_type_them(heading, items, gap):
    markdown = f"Intro\n\n{heading}{gap}{items}\n\nNotes"
    assert split(markdown) == ("Intro\n\nNotes", items)
    assert join(*split(markdown), like=markdown) == markdown
    assert join("New\n\nIntro!\n\nNotes!", "- [ ] c", like=markdown) == (
        f"New\n\nIntro!\n\n{heading}{gap}- [ ] c\n\nNotes!"
    )


@pytest.mark.parametrize(
    "markdown",
    [
        "```\n## Acceptance criteria\n- a\n```",
        "The acceptance criteria are vague\n\n- a",
        "> Acceptance criteria\n> - a",
    ],
)
def test_a_mere_mention_of_criteria_is_no_section(markdown):
    assert split(markdown) == (markdown, "")


def test_criteria_in_prose_end_at_the_next_heading():
    assert split("# Acceptance criteria\n\nGiven a\n\nThen b\n\n# Notes") == ("# Notes", "Given a\n\nThen b")


def test_new_criteria_become_a_task_list_at_the_end():
    html = edited(ONE, join(read(ONE), "[] a\n- [x] b", like=read(ONE)), CONTEXT)
    heading = '<h2 class="editor-heading-block">Acceptance criteria</h2>'
    assert html == ONE + heading + tasks(task(p("a")), task(p("b"), True))


def test_the_heading_goes_with_the_last_criterion():
    assert join("a\n\nb", "", like="a\n\n## Acceptance criteria\n\n- c\n\nb") == "a\n\nb"


def test_an_empty_section_is_kept_and_filled():
    like = "a\n\n### Acceptance criteria\n\n### Notes"
    assert join("b\n\n### Notes", "", like=like) == "b" + like[1:]
    assert (
        join(split(like)[0], "- [ ] c", like=like) == "a\n\n### Acceptance criteria\n\n- [ ] c\n\n### Notes"
    )


def test_ticking_a_criterion_changes_only_its_item():
    html = f"<div>{ONE}<p><b>Acceptance&nbsp;criteria:</b></p>{tasks(task(TWO), task(THREE))}{RICH}</div>"
    description, listed = split(read(html))
    markdown = join(description, criteria.ticked(listed, [2]), like=read(html))
    assert edited(html, markdown, CONTEXT) == html.replace(task(THREE), task(THREE, True))


def test_the_markdown_parser_is_not_loaded_until_it_is_needed():
    modules = ", ".join(f"kanban_desktop.links.plane.rich_text.{name}" for name in ("editing", "criteria"))
    code = f"import sys, {modules}; print('markdown_it' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


class Writer:
    """Random descriptions, in which each word such as `w17w` occurs once."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self._numbers = count()

    def _some(self, make, most=3):
        return "".join(make() for _ in range(self.random.randint(1, most)))

    def text(self, marks=("strong", "em", "s", "u", "code", "a", "span")):
        roll = self.random.random()
        if roll < 0.2 and marks:
            tag = self.random.choice(marks)
            address = ' href="https://example.com/(a)?b&amp;c"' if tag == "a" else ""
            inner = self._some(lambda: self.text([mark for mark in marks if mark != tag]))
            return f"<{tag}{address}>{inner}</{tag}>"
        if roll < 0.35:
            return escape(self.random.choice([*LITERALS, "__init__", "_", "*", "中文", "\t"]), quote=False)
        if roll < 0.45:
            return self.random.choice([ADA, EMOJI, "<br>", "&nbsp;", " ", "."])
        return f" w{next(self._numbers)}w "

    def block(self, depth=0):
        def blocks():
            return self._some(lambda: self.block(depth + 1), 2)

        def cell():
            span = self.random.choice(["", "", "", ' colspan="2"', ' rowspan="2"'])
            return f"<td{span}>{self._some(lambda: p(self.text()), 2)}</td>"

        match self.random.randrange(14 if depth < 2 else 8):
            case 0:
                return f"<h3>{self._some(self.text)}</h3>"
            case 1:
                return self.random.choice([PICTURE, EMBED, RULE, "<p></p>"])
            case 2:
                lines = self._some(lambda: self.text(()).replace("<br>", "") + self.random.choice("\n \t"), 6)
                return f'<pre><code class="language-c">{re.sub("<[^>]*>", "", lines)}</code></pre>'
            case 8:
                return f"<blockquote>{blocks()}</blockquote>"
            case 9 | 10:
                tag = self.random.choice(["ul", "ol"])
                return f"<{tag}>{self._some(lambda: f'<li>{blocks()}</li>')}</{tag}>"
            case 11:
                return tasks(self._some(lambda: task(blocks(), self.random.random() < 0.5)))
            case 12:
                return table(*(self._some(cell) for _ in range(self.random.randint(1, 3))))
        return p(self._some(self.text, 5))

    def description(self):
        return f"<div>{self._some(self.block, 6)}</div>"

    def shuffled(self, markdown):
        lines, others = markdown.split("\n"), read(self.description()).split("\n")
        for _ in range(self.random.randint(1, 3)):
            at = self.random.randrange(len(lines) + 1)
            taken = lines[at : at + self.random.randrange(3)]
            del lines[at : at + len(taken)]
            at = self.random.randrange(len(lines) + 1)
            lines[at:at] = self.random.choice([[], taken, self.random.sample(others, 1)])
        return "\n".join(lines)


def gist(html):
    """The words, in their blocks. Emphasis that Markdown cannot spell in one place may show in another."""
    return re.sub(r"[^\w\n|>]|_", "", read(html))


@pytest.mark.parametrize("seed", range(40))
def test_random_descriptions_survive_random_edits(seed):
    writer = Writer(seed)
    html = writer.description()
    markdown = read(html)
    assert stored(markdown) == markdown
    assert edited(html, markdown + "\n", CONTEXT) == html
    for word in writer.random.sample(words := re.findall(r"w\d+w", markdown), min(len(words), 3)):
        assert after(html, word, "changed") == html.replace(word, "changed")
    changed = writer.shuffled(markdown)
    assert gist(edited(html, changed, CONTEXT)) == gist(as_html(changed, CONTEXT))
