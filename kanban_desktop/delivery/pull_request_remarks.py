"""Which of a pull request's comments and failures come back to its card, and in what words."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from kanban_desktop.delivery import pull_request_api as api
from kanban_desktop.delivery.gh import Gh, as_text
from kanban_desktop.delivery.pull_request_api import (
    ConversationComment,
    PullCheck,
    PullGlance,
    PullPost,
    PullReview,
    PullThread,
)
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.pull_request import PullAddress
from kanban_desktop.model.text import block, quoted
from kanban_desktop.ops.pull_requests import PullRemark, RemarkUse

# A run that was cancelled, or waits for someone's approval, says nothing of the code.
_FAILED = ("FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE")
_LONGEST_COMMENT, _LONGEST_SUMMARY = 20_000, 3000
_LOG_LINES, _LOG_WIDTH = 60, 300
# A matrix fails in many jobs at once, and for one reason.
_LOGS_READ = 3
_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")
# Such as `/retest`.
_BOT_COMMAND = re.compile(r"/[\w-]+( [\w@=-]+)?")
_STAMP_OR_COLOUR = re.compile(rb"^\d{4}-\d\d-\d\dT\S+Z |\x1b\[[0-9;]*m")


def _cut(text: str, limit: int) -> str:
    text = block(text)
    return text if len(text) <= limit else f"{text[:limit]}…"


def _has_a_say(review: PullReview) -> bool:
    """Not by `authorAssociation`: anyone can be a contributor, and a member may only be able to read."""
    return review.author_can_push_to_repository or review.viewer_did_author


def _withheld(key: str, post: PullPost) -> PullRemark:
    """Without its text, since agents read the card's Activity too."""
    text = Message(
        "A comment from {login}, who is not known to be a maintainer: {url}", login=post.login, url=post.url
    )
    return PullRemark(key, text, RemarkUse.WITHHELD)


def _passed_on(key: str, post: PullPost, heading: str, body: str, use: RemarkUse) -> PullRemark:
    text = joined("\n", [heading, _cut(body, _LONGEST_COMMENT)])
    return PullRemark(key, text, use, from_person=not post.is_from_bot)


def _remark(key: str, review: PullReview, heading: str, body: str) -> PullRemark:
    if _has_a_say(review):
        return _passed_on(key, review, heading, body, RemarkUse.ORDER)
    return _withheld(key, review)


def _of_reviews(reviews: Sequence[PullReview]) -> Iterator[PullRemark]:
    for place, review in enumerate(reviews):
        is_withdrawn = any(one.login == review.login and one.state == "APPROVED" for one in reviews[place:])
        if is_withdrawn or review.is_minimized:
            continue
        if review.state == "CHANGES_REQUESTED":
            heading = Message("{login} requests changes.", login=review.login)
            yield _remark(review.id, review, heading, review.body)
        elif review.state == "COMMENTED" and review.body.strip():
            yield _remark(review.id, review, Message("{login} comments:", login=review.login), review.body)


def _place_of(thread: PullThread) -> str:
    if thread.line and not thread.is_outdated:
        first, last = thread.start_line, thread.line
    else:
        first, last = thread.original_start_line, thread.original_line or 0
    lines = f"{first}-{last}" if first and first != last else str(last)
    place = f"{thread.path}:{lines}" if last else thread.path
    if thread.is_outdated:
        return Message("{place} (in an earlier version)", place=place)
    return (
        Message("{place} (as it was before the change)", place=place) if thread.diff_side == "LEFT" else place
    )


def _of_threads(threads: Sequence[PullThread], reviews: Sequence[PullReview]) -> Iterator[PullRemark]:
    standing = {review.id: review for review in reviews if review.state not in ("PENDING", "DISMISSED")}
    for thread in (thread for thread in threads if not thread.is_resolved):
        for place, comment in enumerate(thread.comments):
            review = standing.get(comment.review_id)
            # The person's own replies are meant for the reviewer.
            if review and not comment.is_minimized and not (place and review.viewer_did_author):
                words = Message("{login} replies on {place}:") if place else Message("{login} on {place}:")
                heading = words.format(login=review.login, place=_place_of(thread))
                yield _remark(comment.id, review, heading, comment.body)


def _is_from_maintainer(comment: ConversationComment, reviews: Sequence[PullReview]) -> bool:
    """Only of a review does GitHub say whether its author can push."""
    if comment.viewer_did_author:
        return True
    if own := [review for review in reviews if review.login == comment.login]:
        return _has_a_say(own[-1])
    return comment.author_association in _INSIDERS


def _asks_for_work(
    comment: ConversationComment, earlier: Sequence[ConversationComment], reviews: Sequence[PullReview]
) -> bool:
    if _BOT_COMMAND.fullmatch(comment.body.strip()):
        return False
    before = [one for one in reviews if one.submitted_at and one.submitted_at < comment.created_at]
    if comment.viewer_did_author:
        # Once someone else has spoken, the person's own comments are meant for them.
        return all(one.viewer_did_author or one.is_from_bot for one in (*earlier, *before))
    return not any(
        one.login == comment.login and one.state == "APPROVED" for one in reviews if one not in before
    )


def _of_conversation(
    comments: Sequence[ConversationComment], reviews: Sequence[PullReview]
) -> Iterator[PullRemark]:
    for place, comment in enumerate(comments):
        if comment.is_minimized:
            continue
        if comment.is_from_bot or not _is_from_maintainer(comment, reviews):
            yield _withheld(comment.id, comment)
        else:
            use = RemarkUse.ORDER if _asks_for_work(comment, comments[:place], reviews) else RemarkUse.NOTE
            yield _passed_on(
                comment.id, comment, Message("{login} comments:", login=comment.login), comment.body, use
            )


def from_reviewers(gh: Gh, pull: PullGlance) -> list[PullRemark]:
    comments = api.conversation(gh, pull) if pull.comment_count else []
    # Every comment on a line belongs to a review. In this order, each one's review is among those read.
    threads, reviews = (api.threads(gh, pull), api.reviews(gh, pull)) if pull.review_count else ([], [])
    return [*_of_reviews(reviews), *_of_threads(threads, reviews), *_of_conversation(comments, reviews)]


def _end_of_log(log: bytes) -> str:
    """Up to the last error, since what follows it is the runner's cleaning up."""
    lines = log.splitlines()
    errors = [place for place, line in enumerate(lines, 1) if b"##[error]" in line]
    last = lines[: errors[-1]] if errors else lines
    return "\n".join(as_text(_STAMP_OR_COLOUR.sub(b"", line))[:_LOG_WIDTH] for line in last[-_LOG_LINES:])


def _failure_text(name: str, check: PullCheck, log: str) -> str:
    words = (
        Message("The check {name} timed out.")
        if check.outcome == "TIMED_OUT"
        else Message("The check {name} failed.")
    )
    notes = [
        f"{note.path}:{note.line}: {_cut(note.message, 1000)}"
        for note in check.notes
        if note.annotation_level == "FAILURE"
    ]
    parts = [words.format(name=quoted(name)), check.details_url, check.title]
    parts += [_cut(check.summary or "", _LONGEST_SUMMARY), *notes]
    parts += [Message("The end of its log:"), log] if log else []
    return joined("\n", filter(None, parts))


def _failures(checks: Sequence[PullCheck]) -> dict[str, PullCheck]:
    """By name. Of a check that was run again, only the last run counts."""
    by_age = sorted(checks, key=lambda check: check.database_id or 0)
    latest = {(check.workflow, check.event, check.name): check for check in by_age}
    failed = (check for check in latest.values() if check.outcome in _FAILED)
    return {" / ".join(filter(None, (check.workflow, check.name))): check for check in failed}


def from_checks(gh: Gh, address: PullAddress, pull: PullGlance, heard: Collection[str]) -> list[PullRemark]:
    counts = (*(pull.check_runs or ()), *(pull.statuses or ()))
    if pull.last_commit != pull.head_ref_oid or not any(one.count and one.state in _FAILED for one in counts):
        return []
    remarks: list[PullRemark] = []
    for name, check in _failures(api.checks(gh, pull)).items():
        if (key := f"check {pull.head_ref_oid} {name}") in heard:
            continue
        log = ""
        if check.workflow and len(remarks) < _LOGS_READ:
            # Logs expire, and a token may not be allowed to read them.
            with suppress(BoardError):
                log = _end_of_log(api.job_log(gh, address, check))
        remarks.append(PullRemark(key, _failure_text(name, check, log)))
    return remarks


def from_conflict(pull: PullGlance) -> list[PullRemark]:
    if pull.mergeable != "CONFLICTING":
        return []
    text = Message("It now conflicts with {base}. Resolve the conflict.", base=pull.base_ref_name)
    return [PullRemark(f"conflict {pull.head_ref_oid}", text)]
