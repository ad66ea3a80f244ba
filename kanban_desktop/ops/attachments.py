"""Operations on a card's attachments. They take and give contents, never a path, so a server offers them."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from kanban_desktop.model import attachments
from kanban_desktop.model.attachments import MAX_PER_CARD, Attachment
from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted, some
from kanban_desktop.model.vocabulary import ActorKind
from kanban_desktop.ops import lease_rules
from kanban_desktop.ops.declarations import Help, Id, Reading, reads, writes
from kanban_desktop.store import attached_files

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction

Name = Annotated[str, Help("the attachment's name, as `task show` lists it")]


def _named(card: Card, name: str) -> Attachment:
    if found := attachments.find(card.attachments, name):
        return found
    message = Message("{title} has no attachment {name}.", title=quoted(card.title), name=quoted(name))
    if names := [one.name for one in attachments.distinct(card.attachments)]:
        message += Message(" It has {names}.", names=some(names))
    raise BoardError(message, reason="attachment_not_found")


@writes("task.attach", "task attach")
def attach(tx: "Transaction", card: Id, name: str, content: bytes) -> Card:
    """Attach a file of up to 10 MB to a card, such as a screenshot that shows the work."""
    found = tx.card(card)
    attachments.refuse_size(attachments.safe_name(name), len(content))
    # Even if the card lists it already, since that mends one whose content is missing.
    tx.add_content(content)
    new = attachments.placed(found.attachments, name, content)
    if new in attachments.distinct(found.attachments):
        return found
    if len(found.attachments) >= MAX_PER_CARD:
        raise BoardError(
            Message(
                "{name} was not attached: a card has at most {most} attachments.",
                name=quoted(new.name),
                most=MAX_PER_CARD,
            ),
            reason="too_many_attachments",
        )
    return tx.record(EventType.ATTACHED, replace(found, attachments=(*found.attachments, new)))


@writes("task.detach", "task detach")
def detach(tx: "Transaction", card: Id, name: Name) -> Card:
    """Take an attachment off a card. The board keeps its content until `kanban compact`."""
    found = tx.card(card)
    if tx.actor.kind == ActorKind.AGENT:
        lease_rules.override(tx, found)
    at = attachments.distinct(found.attachments).index(_named(found, name))
    kept = (*found.attachments[:at], *found.attachments[at + 1 :])
    return tx.record(EventType.DETACHED, replace(found, attachments=kept))


@reads("attachment.get", "task download")
def download(reading: Reading, card: Id, name: Name) -> bytes:
    """Save a copy of an attachment."""
    attachment = _named(reading.store.named(card).card, name)
    if (content := attached_files.content_of(reading.store.folder.attachments, attachment)) is None:
        raise attached_files.missing(attachment, reading.store.folder.name)
    return content
