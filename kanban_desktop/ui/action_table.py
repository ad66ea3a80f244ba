"""Everything that a person can ask for. Menus, shortcuts, the command palette and the tray all read this."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from kanban_desktop.loop.status import RunPhase
from kanban_desktop.model import pull_request, stacks
from kanban_desktop.model.address import Address
from kanban_desktop.model.card import PRIORITIES, Summary
from kanban_desktop.model.columns import Column
from kanban_desktop.model.snapshot import Snapshot, is_closed
from kanban_desktop.model.status_line import status_line_of
from kanban_desktop.model.vocabulary import CardState, Role, Stage
from kanban_desktop.ops import cards as card_ops
from kanban_desktop.ui import dialog_openers
from kanban_desktop.ui.app_context import AppContext
from kanban_desktop.ui.board import column_commands
from kanban_desktop.ui.drawer.tab_names import DrawerTab
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.links import tickets
from kanban_desktop.ui.open_boards import OpenBoards
from kanban_desktop.ui.page import BoardPage
from kanban_desktop.ui.page_views import PageView
from kanban_desktop.ui.ports import BoardSwitcher
from kanban_desktop.ui.remote.servers import Servers
from kanban_desktop.ui.settings.pages import SettingsPage


class WindowCommands(BoardSwitcher, Protocol):
    """What the actions need of the window."""

    context: AppContext
    boards: OpenBoards
    servers: Servers
    page: BoardPage | None

    def set_appearance(self, name: str) -> None: ...

    def show_menu(self) -> None: ...

    def show_portfolio(self) -> None: ...

    async def open_settings(self, page: SettingsPage = ...) -> None: ...

    async def check_for_updates(self) -> None: ...

    async def choose_board(self, *, create: bool = False) -> None: ...

    async def start_demo(self) -> None: ...

    async def quit(self) -> None: ...


@dataclass(frozen=True)
class Target:
    """What an action applies to."""

    window: WindowCommands
    cards: list[Summary]
    chosen_column: Column | None = None

    @property
    def app(self) -> AppContext:
        return self.window.context

    @property
    def address(self) -> Address | None:
        """Of the server whose board is on show."""
        return self.window.page.session.board.address if self.window.page else None

    @property
    def page(self) -> BoardPage:
        assert self.window.page, "actions on a board are disabled while none is open"
        return self.window.page

    @property
    def board(self) -> Snapshot:
        return self.page.session.snapshot

    @property
    def column(self) -> Column:
        return self.chosen_column or self.page.board.current_column().column

    def roles(self) -> set[str]:
        return {self.board.column_of(card).acts_as for card in self.cards}

    def are_idle(self) -> bool:
        return all(self.board.is_editable(card) and card.id not in self.board.leases for card in self.cards)


@dataclass(frozen=True)
class Action:
    """`app.` actions always apply, `card.` ones need cards, and the rest an open board."""

    name: str
    title: str
    # May return a coroutine, which is then run.
    run: Callable[[Target], object]
    keys: str = ""
    enabled: Callable[[Target], object] = lambda _target: True
    # For one of several alternatives: whether it is the present one.
    chosen: Callable[[Target], bool] | None = None
    # A shorter title, where its submenu's says the rest.
    in_menu: str = ""


def _can_run(t: Target) -> bool:
    waiting = any(
        card.blocked or stacks.waited_for(t.board, card, may_stack=True) or t.board.hold_on(card)
        for card in t.cards
    )
    return t.are_idle() and not waiting and not t.roles() & {Role.VERIFY, Role.DONE} and not _in_review(t)


def _in_review(t: Target) -> bool:
    states = {status_line_of(t.board, card).state for card in t.cards}
    return t.are_idle() and (t.roles() == {Role.VERIFY} or states <= {CardState.REVIEW, CardState.UNLANDED})


def _is_blocked_with_work(t: Target) -> bool:
    """Its diff can have comments, and nothing else sends them."""
    return t.are_idle() and bool(t.cards[0].blocked and t.cards[0].changed)


def _has_branch(t: Target) -> bool:
    return len(t.cards) == 1 and t.are_idle() and bool(t.cards[0].lands_on)


def _can_deliver(t: Target) -> bool:
    return _has_branch(t) and not pull_request.waits(t.cards[0])


def _stop(t: Target) -> None:
    if t.page.work.is_working_on(t.cards[0]):
        t.page.work.stop(t.cards[0])
    else:
        t.page.loop.stop_card(t.cards[0].id)


async def _try(t: Target, *, change_command: bool = False) -> None:
    # The log and the way to stop it are with the card.
    t.page.bring_into_view(t.cards[0])
    await t.page.trying.start(t.cards[0], change_command=change_command)


def _can_continue(t: Target) -> bool:
    from kanban_desktop.loop import saved_conversations

    return t.are_idle() and saved_conversations.has_one(t.page.session.board.folder, t.cards[0].id)


def _runs_behind(t: Target) -> bool:
    on_show = t.window.page.controls if t.window.page else None
    return any(board.loop.is_running and board is not on_show for board in t.window.boards)


def _priority(priority: int) -> Action:
    title = tr("Priority: P{priority} · {name}", priority=priority, name=PRIORITIES[priority])
    return Action(
        f"card.p{priority}", title, lambda t: t.page.cards.prioritize(t.cards, priority), str(priority)
    )


def _appearance(name: str, title: str, in_menu: str) -> Action:
    return Action(
        f"app.{name}",
        title,
        lambda t: t.window.set_appearance(name),
        chosen=lambda t: t.app.remembered.appearance == name,
        in_menu=in_menu,
    )


def _shift(name: str, title: str, step: int, keys: str) -> Action:
    return Action(
        f"column.{name}",
        title,
        lambda t: column_commands.shift_column(t.page.session, t.column, step),
        keys,
        lambda t: t.column != t.board.columns.all[0 if step < 0 else -1],
    )


def _tab(tab: DrawerTab, title: str) -> Action:
    keys = f"Ctrl+{list(DrawerTab).index(tab) + 1}"
    return Action(tab.action, title, lambda t: t.page.show_tab(t.cards[0], tab), keys)


ACTIONS = (
    Action("board.new_card", tr("New card"), lambda t: t.page.begin_adding(t.chosen_column), "Ctrl+N"),
    Action("board.add_here", tr("Add a card to this column"), lambda t: t.page.begin_adding(t.column), "N"),
    Action("board.needs_you", tr("Needs you"), lambda t: t.page.list_needs_you(), "Ctrl+J"),
    Action("board.filter", tr("Filter cards"), lambda t: t.page.focus_filter(), "Ctrl+F, /"),
    Action(
        "board.cards",
        tr("Show the board"),
        lambda t: t.page.show_board(),
        "",
        lambda t: t.page.view is not PageView.BOARD,
    ),
    Action("board.review", tr("Review what needs you"), lambda t: t.page.show_review(), "Ctrl+Shift+R"),
    Action("board.insights", tr("Insights"), lambda t: t.page.show_insights(), "Ctrl+G"),
    Action("board.graph", tr("Dependency graph"), lambda t: t.page.show_graph(), "Ctrl+Shift+D"),
    Action(
        "board.templates",
        tr("New card from a template…"),
        lambda t: dialog_openers.templates(t.page, t.page.session, t.page),
        "Ctrl+Shift+N",
    ),
    Action("board.undo", tr("Undo"), lambda t: t.page.undo(), "Ctrl+Z"),
    Action("board.redo", tr("Redo"), lambda t: t.page.session.redo(), "Ctrl+Shift+Z, Ctrl+Y"),
    Action("board.restore", tr("Restore a deleted card…"), lambda t: t.page.cards.choose_deleted()),
    Action("board.folder", tr("Open the project's folder"), lambda t: t.page.open_folder()),
    Action("board.import", tr("Import…"), lambda t: dialog_openers.importing(t.page, t.page.session)),
    Action(
        "board.worktrees",
        tr("Worktrees…"),
        lambda t: dialog_openers.worktrees(t.page, t.page.session, t.page.work),
    ),
    Action(
        "board.plan", tr("The project's plan…"), lambda t: dialog_openers.project_plan(t.page, t.page.session)
    ),
    Action("board.commit", tr("Commit the board"), lambda t: t.page.controls.commit()),
    Action(
        "board.doctor",
        tr("Check the board…"),
        lambda t: dialog_openers.doctor(t.page, t.page.session, t.page.open_card),
    ),
    Action("board.checks", tr("Edit the checks…"), lambda t: t.window.open_settings(SettingsPage.CHECKS)),
    Action(
        "board.propose",
        tr("Propose checks…"),
        lambda t: t.page.work.propose(),
        "",
        lambda t: not t.page.session.board.folder.profile.exists(),
    ),
    Action(
        "board.wide",
        tr("Fill the window with the changes"),
        lambda t: t.page.set_wide(not t.page.is_wide),
        "Ctrl+E",
        lambda t: t.page.open_file and t.page.view is PageView.BOARD,
    ),
    Action("board.close", tr("Close the board"), lambda t: t.window.close_board(t.page.project)),
    Action(
        "loop.start",
        tr("Start loop"),
        lambda t: t.page.loop.start(),
        "Ctrl+L",
        lambda t: not t.page.loop.has_whole_board,
    ),
    Action(
        "loop.finish",
        tr("Finish this stage, then stop"),
        lambda t: t.page.loop.finish_stage(),
        "Ctrl+Shift+L",
        lambda t: t.page.loop.phase is RunPhase.RUNNING,
    ),
    Action(
        "loop.stop", tr("Stop now"), lambda t: t.page.loop.stop(), "Ctrl+.", lambda t: t.page.loop.is_running
    ),
    Action(
        "loop.preview",
        tr("Preview the run…"),
        lambda t: t.page.loop.preview(t.cards, t.page.filter.matches()),
        "Ctrl+P",
        lambda t: not t.page.loop.is_running,
    ),
    Action(
        "loop.setup",
        tr("Set up the project…"),
        lambda t: t.page.loop.set_up(),
        "",
        lambda t: not t.page.loop.is_running,
    ),
    Action(
        "loop.questions",
        tr("Questions first…"),
        lambda t: dialog_openers.questions_first(t.page, t.page.session, t.page.drafts),
    ),
    Action("loop.brief", tr("Read the brief"), lambda t: t.page.loop.show_brief(), "Ctrl+B"),
    Action("loop.agent", tr("Choose the agent…"), lambda t: t.page.loop.choose_agent()),
    Action("card.run", tr("Run with AI"), lambda t: t.page.loop.run_cards(t.cards), "Ctrl+R", _can_run),
    Action(
        "card.preview",
        tr("Preview a run of these cards…"),
        lambda t: t.page.loop.preview(t.cards, t.page.filter.matches(), of_selected=True),
        "",
        lambda t: not t.page.loop.is_running and (len(t.cards) > 1 or t.board.has_open_children(t.cards[0])),
    ),
    Action(
        "card.hold",
        tr("Put on hold"),
        lambda t: t.page.cards.hold(t.cards, on_hold=True),
        "P",
        lambda t: not all(card.on_hold for card in t.cards),
    ),
    Action(
        "card.unhold",
        tr("Take off hold"),
        lambda t: t.page.cards.hold(t.cards, on_hold=False),
        "U",
        lambda t: any(card.on_hold for card in t.cards),
    ),
    Action("card.parent", tr("Make it part of another card…"), lambda t: t.page.cards.choose_parent(t.cards)),
    Action(
        "card.add_child",
        tr("Add a child…"),
        lambda t: t.page.cards.add_child(t.cards[0]),
        "",
        lambda t: len(t.cards) == 1 and t.board.is_editable(t.cards[0]),
    ),
    Action(
        "card.fill_in",
        tr("Fill in with AI"),
        lambda t: t.page.loop.fill_in(t.cards),
        "Ctrl+I",
        lambda t: (
            t.are_idle()
            and Role.DONE not in t.roles()
            and not any(card.defined or card.blocked for card in t.cards)
        ),
    ),
    Action(
        "card.split",
        tr("Split into cards…"),
        lambda t: dialog_openers.split_card(t.page, t.page.session, t.page.drafts, t.cards[0].id),
        "",
        lambda t: len(t.cards) == 1 and t.board.is_editable(t.cards[0]),
    ),
    Action(
        "card.stop",
        tr("Stop"),
        _stop,
        "",
        lambda t: t.page.loop.is_working_on(t.cards[0]) or t.page.work.is_working_on(t.cards[0]),
    ),
    Action(
        "card.release",
        tr("Release…"),
        lambda t: t.page.cards.release(t.cards[0]),
        "",
        lambda t: (
            len(t.cards) == 1 and (lease := t.board.leases.get(t.cards[0].id)) and lease.stage == Stage.CLAIM
        ),
    ),
    Action(
        "card.cancel",
        tr("Cancel the card…"),
        lambda t: t.page.cards.cancel(t.cards[0]),
        "",
        lambda t: len(t.cards) == 1 and t.are_idle() and not is_closed(t.cards[0], t.board.columns),
    ),
    Action(
        "card.accept",
        tr("Accept"),
        lambda t: t.page.work.accept(t.cards),
        "",
        lambda t: (
            _in_review(t)
            and t.board.columns.with_role(Role.DONE)
            and not any(map(pull_request.waits, t.cards))
        ),
    ),
    Action(
        "card.force", tr("Land anyway…"), lambda t: t.page.work.accept(t.cards, force=True), "", _can_deliver
    ),
    Action(
        "card.rework",
        tr("Request changes…"),
        lambda t: t.page.work.request_changes(t.cards[0]),
        "",
        lambda t: len(t.cards) == 1 and (_in_review(t) or _is_blocked_with_work(t)),
    ),
    Action(
        "card.checks",
        tr("Run the checks"),
        lambda t: t.page.work.check_again(t.cards),
        "",
        lambda t: t.are_idle(),
    ),
    Action(
        "card.try",
        tr("Try it"),
        _try,
        "Ctrl+T",
        lambda t: _has_branch(t) and not t.page.trying.is_live(t.cards[0].id),
    ),
    Action(
        "card.try_with",
        tr("Try it with another command…"),
        lambda t: _try(t, change_command=True),
        "",
        _has_branch,
    ),
    Action(
        "card.stop_trying",
        tr("Stop trying it"),
        lambda t: t.page.trying.stop(t.cards[0].id),
        "Ctrl+Shift+T",
        lambda t: t.page.trying.is_live(t.cards[0].id),
    ),
    Action(
        "card.editor",
        tr("Open in editor"),
        lambda t: t.page.trying.open_in_editor(t.cards[0]),
        "Ctrl+Shift+E",
        lambda t: t.cards[0].lands_on,
    ),
    Action(
        "card.terminal",
        tr("Open a terminal"),
        lambda t: t.page.trying.open_terminal(t.cards[0]),
        "",
        lambda t: t.cards[0].lands_on,
    ),
    Action(
        "card.copy_path",
        tr("Copy the path"),
        lambda t: t.page.trying.copy_path(t.cards[0]),
        "",
        lambda t: t.cards[0].lands_on,
    ),
    Action(
        "card.folder",
        tr("Open folder"),
        lambda t: t.page.work.open_folder(t.cards[0]),
        "",
        lambda t: t.cards[0].lands_on,
    ),
    Action(
        "card.pull_request",
        tr("Open pull request…"),
        lambda t: t.page.work.pull_requests.open(t.cards[0]),
        "",
        lambda t: t.page.work.pull_requests.has_gh and _can_deliver(t),
    ),
    Action(
        "card.view_pull_request",
        tr("View the pull request"),
        lambda t: t.page.work.pull_requests.view(t.cards[0].pull_request),
        "",
        lambda t: len(t.cards) == 1 and t.cards[0].pull_request,
    ),
    Action(
        "card.discard", tr("Discard its work…"), lambda t: t.page.work.discard(t.cards[0]), "", _has_branch
    ),
    Action(
        "card.right",
        tr("Move to the next column"),
        lambda t: t.page.cards.move_across(t.cards, 1),
        "Alt+Right",
    ),
    Action(
        "card.left",
        tr("Move to the previous column"),
        lambda t: t.page.cards.move_across(t.cards, -1),
        "Alt+Left",
    ),
    Action("card.up", tr("Move up"), lambda t: t.page.cards.move_within(t.cards, -1), "Alt+Up"),
    Action("card.down", tr("Move down"), lambda t: t.page.cards.move_within(t.cards, 1), "Alt+Down"),
    Action(
        "card.dismiss",
        tr("Dismiss"),
        lambda t: t.page.session.edit(tr("dismissing a warning"), card_ops.dismiss, t.cards[0].id),
        "",
        lambda t: (
            t.are_idle()
            and (
                t.cards[0].stopped
                or t.cards[0].forced
                or t.cards[0].ticket_loss
                or t.cards[0].ticket_waits_for
            )
        ),
    ),
    Action("card.to_ai", tr("Assign to AI"), lambda t: t.page.cards.assign(t.cards, "ai"), "A"),
    Action("card.to_person", tr("Assign to a person"), lambda t: t.page.cards.assign(t.cards, "human"), "H"),
    Action("card.label", tr("Add a label…"), lambda t: t.page.cards.new_label(t.cards), "L"),
    *map(_priority, range(len(PRIORITIES))),
    Action(
        "card.depend",
        tr("Wait for another card…"),
        lambda t: t.page.cards.add_dependency(t.cards[0]),
        "W",
        lambda t: len(t.cards) == 1,
    ),
    Action(
        "card.models",
        tr("Models…"),
        lambda t: dialog_openers.card_models(t.page, t.page.session, t.cards[0].id),
        "M",
        lambda t: len(t.cards) == 1 and t.board.is_editable(t.cards[0]),
    ),
    Action(
        "card.continue",
        tr("Continue in terminal"),
        lambda t: t.page.loop.continue_in_terminal(t.cards[0]),
        "",
        _can_continue,
    ),
    Action(
        "card.timer",
        tr("Start the timer"),
        lambda t: t.app.stopwatch.start(str(t.page.project), t.cards[0]),
        "T",
        lambda t: t.app.licensing.is_pro and len(t.cards) == 1 and t.board.is_editable(t.cards[0]),
    ),
    Action(
        "card.create_ticket",
        tr("Create a ticket…"),
        lambda t: tickets.create_ticket(t.page, t.page.controls, t.cards[0]),
        "",
        lambda t: t.page.links.links and len(t.cards) == 1 and t.are_idle() and not t.cards[0].link,
    ),
    Action(
        "card.open_ticket",
        tr("Open the ticket"),
        lambda t: tickets.open_ticket(t.page.controls, t.cards[0]),
        "",
        lambda t: tickets.has_web_page(t.page.controls, t.cards[0]),
    ),
    Action(
        "card.related",
        tr("Related tasks"),
        lambda t: tickets.show_related(t.page, t.page.controls, t.cards[0], t.page.open_card_with_id),
        "",
        lambda t: tickets.has_related(t.page.controls),
    ),
    Action("loop.schedule", tr("Schedule…"), lambda t: t.window.open_settings(SettingsPage.SCHEDULE)),
    Action("loop.notices", tr("Notices…"), lambda t: t.window.open_settings(SettingsPage.NOTICES)),
    Action("board.links", tr("Links…"), lambda t: t.window.open_settings(SettingsPage.LINKS)),
    Action(
        "board.sync", tr("Sync the links"), lambda t: t.page.links.sync(), "", lambda t: t.page.links.links
    ),
    Action(
        "card.graph",
        tr("Show in the graph"),
        lambda t: t.page.show_graph(t.cards[0]),
        "G",
        lambda t: len(t.cards) == 1 and t.board.is_editable(t.cards[0]),
    ),
    Action(
        "card.save_template",
        tr("Save as a template…"),
        lambda t: dialog_openers.save_as_template(t.page, t.page.session, t.page.drafts, t.cards[0]),
        "",
        lambda t: len(t.cards) == 1 and t.board.is_editable(t.cards[0]),
    ),
    Action("card.duplicate", tr("Duplicate"), lambda t: t.page.cards.duplicate(t.cards), "Ctrl+D"),
    Action("card.delete", tr("Delete"), lambda t: t.page.cards.delete(t.cards), "Del, Backspace"),
    Action(
        "card.open_file",
        tr("Open file"),
        lambda t: t.page.cards.open_file(t.cards[0].file),
        "",
        lambda t: not t.page.session.board.address,
    ),
    _tab(DrawerTab.OVERVIEW, tr("Show the card's overview")),
    _tab(DrawerTab.TIMELINE, tr("Show the card's timeline")),
    _tab(DrawerTab.HANDOFFS, tr("Show the card's handoffs")),
    _tab(DrawerTab.PLAN, tr("Show the card's plan")),
    _tab(DrawerTab.CHANGES, tr("Show the card's changes")),
    _tab(DrawerTab.CHECKS, tr("Show the card's checks")),
    _tab(DrawerTab.AGENT, tr("Show the card's conversation")),
    Action("column.add", tr("Add a column…"), lambda t: column_commands.add_column(t.page, t.page.session)),
    Action(
        "column.edit",
        tr("Rename the column, or set its role and limits…"),
        lambda t: column_commands.edit_column(t.page, t.page.session, t.column),
        "F2",
    ),
    Action(
        "column.hold",
        tr("Put the column on hold"),
        lambda t: column_commands.hold_column(t.page.session, t.column),
        "",
        lambda t: not t.column.on_hold and not t.board.columns.is_at_rest(t.column),
    ),
    Action(
        "column.unhold",
        tr("Take the column off hold"),
        lambda t: column_commands.unhold_column(t.page.session, t.column),
        "",
        lambda t: t.column.on_hold,
    ),
    _shift("left", tr("Move the column left"), -1, "Alt+Shift+Left"),
    _shift("right", tr("Move the column right"), 1, "Alt+Shift+Right"),
    Action(
        "column.delete",
        tr("Delete the column…"),
        lambda t: column_commands.delete_column(t.page, t.page.session, t.column),
        "",
        lambda t: len(t.board.columns.all) > 1,
    ),
    Action(
        "app.palette",
        tr("Command palette"),
        lambda t: t.app.actions.show_palette(),
        "Ctrl+K, Ctrl+Shift+P",
    ),
    Action("app.menu", tr("Main menu"), lambda t: t.window.show_menu(), "F10"),
    Action("app.open", tr("Open a board…"), lambda t: t.window.choose_board(), "Ctrl+O"),
    Action("app.create", tr("Create a board…"), lambda t: t.window.choose_board(create=True)),
    Action("app.demo", tr("Try the demo"), lambda t: t.window.start_demo()),
    Action(
        "app.portfolio",
        tr("Portfolio"),
        lambda t: t.window.show_portfolio(),
        "Ctrl+Shift+G",
        lambda t: t.app.licensing.is_pro,
    ),
    Action(
        "app.stop_timer",
        tr("Stop the timer"),
        lambda t: t.app.stopwatch.stop(),
        "",
        lambda t: t.app.stopwatch.running,
    ),
    Action(
        "app.stop_all",
        tr("Stop all loops"),
        lambda t: t.window.boards.stop_loops(),
        "",
        _runs_behind,
    ),
    Action("app.license", tr("License…"), lambda t: t.window.open_settings(SettingsPage.LICENSE)),
    Action("app.update", tr("Check for updates…"), lambda t: t.window.check_for_updates()),
    Action("app.settings", tr("Settings…"), lambda t: t.window.open_settings(), "Ctrl+,"),
    _appearance("system", tr("Appearance: system"), tr("As the system")),
    _appearance("light", tr("Appearance: light"), tr("Light")),
    _appearance("dark", tr("Appearance: dark"), tr("Dark")),
    Action("app.show", tr("Show the window"), lambda t: t.window.come_forward()),
    Action("app.connect", tr("Connect to a server…"), lambda t: t.window.servers.connect(t.address)),
    Action(
        "board.disconnect",
        tr("Disconnect from the server"),
        lambda t: t.window.servers.disconnect(t.page.session.board.folder),
        "",
        lambda t: t.page.session.board.address,
    ),
    Action("app.quit", tr("Quit"), lambda t: t.window.quit(), "Ctrl+Q"),
)
