"""The Agent tab: the conversation that is going on about the card, or else its last."""

from kanban_desktop.loop.handoffs import readable_log
from kanban_desktop.model.event_types import Trait, types_with
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.ui.card_fields import with_files_and_mentions
from kanban_desktop.ui.drawer.context import DrawerContext
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.loop.conversation_panel import ConversationPanel


class AgentTab(ConversationPanel):
    def __init__(self, context: DrawerContext) -> None:
        super().__init__(context.loop, context.session, opens_plan=True)
        self._folder = context.session.board.folder
        with_files_and_mentions(self.note, context.session, self.unsent.card_id)
        self.transcript.setPlaceholderText(tr("No agent has worked on this card on this machine."))

    def show_detail(self, detail: CardDetail) -> None:
        self.write_to(detail.card.id, detail.card.title)
        if (job := self._loop.job_of(detail.card.id)) and job.agent:
            self.show_job(job)
            return
        starts = [event for event in detail.events if event.type in types_with(Trait.STARTS_ATTEMPT)]
        log = readable_log(self._folder, str(starts[-1].data.get("log", ""))) if starts else None
        self.show_log(log)
