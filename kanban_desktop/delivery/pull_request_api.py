"""The questions that GitHub is asked about pull requests, and its answers as types."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any, TypeVar

from pydantic import AliasChoices, AliasPath, BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from kanban_desktop.delivery.gh import PAGE_INFO, UNEXPECTED, Gh, Json
from kanban_desktop.delivery.github_remotes import PullRoute
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.pull_request import PullAddress

_AT_ONCE = 50
# GitHub refuses more.
_LONGEST_TITLE, _LONGEST_BODY = 256, 65_536

_GLANCE = """
fragment glance on PullRequest {
  id state baseRefName headRefOid mergeable updatedAt
  mergeCommit { oid }
  comments { totalCount }
  reviews(states: [APPROVED, CHANGES_REQUESTED, COMMENTED]) { totalCount }
  commits(last: 1) { nodes { commit { id oid statusCheckRollup { contexts {
    checkRunCountsByState { state count }
    statusContextCountsByState { state count }
  } } } } }
}"""
_POST = "id url body isMinimized author { login __typename } viewerDidAuthor"
_REVIEWS = f"""
query($id: ID!, $after: String) {{ node(id: $id) {{ ... on PullRequest {{
  reviews(first: 100, after: $after) {{
    {PAGE_INFO}
    nodes {{ {_POST} state authorCanPushToRepository submittedAt }}
  }}
}} }} }}"""
_CONVERSATION = f"""
query($id: ID!, $after: String) {{ node(id: $id) {{ ... on PullRequest {{
  comments(first: 100, after: $after) {{ {PAGE_INFO} nodes {{ {_POST} authorAssociation createdAt }} }}
}} }} }}"""
_THREADS = f"""
query($id: ID!, $after: String) {{ node(id: $id) {{ ... on PullRequest {{
  reviewThreads(first: 100, after: $after) {{
    {PAGE_INFO}
    nodes {{
      isResolved isOutdated path diffSide line startLine originalLine originalStartLine
      comments(first: 100) {{ nodes {{ id body isMinimized pullRequestReview {{ id }} }} }}
    }}
  }}
}} }} }}"""
_CHECKS = f"""
query($id: ID!, $after: String) {{ node(id: $id) {{ ... on Commit {{ statusCheckRollup {{
  contexts(first: 100, after: $after) {{
    {PAGE_INFO}
    nodes {{
      ... on StatusContext {{ name: context outcome: state summary: description detailsUrl: targetUrl }}
      ... on CheckRun {{
        databaseId checkName: name conclusion title checkSummary: summary detailsUrl
        checkSuite {{ workflowRun {{ event workflow {{ name }} }} }}
        annotations(first: 20) {{ nodes {{ annotationLevel path message location {{ start {{ line }} }} }} }}
      }}
    }}
  }}
}} }} }} }}"""
_TARGET = f"""
query($owner: String!, $name: String!, $head: String!, $after: String) {{
  repository(owner: $owner, name: $name) {{
    pullRequests(headRefName: $head, states: OPEN, first: 100, after: $after) {{
      {PAGE_INFO}
      nodes {{ url headRepository {{ id }} }}
    }}
  }}
}}"""
_IDS = """
query($owner: String!, $name: String!, $sourceOwner: String!, $sourceName: String!) {
  target: repository(owner: $owner, name: $name) { id owner { login } parent { url sshUrl } }
  source: repository(owner: $sourceOwner, name: $sourceName) { id owner { login } }
}"""
_CREATE = """
mutation($input: CreatePullRequestInput!) { createPullRequest(input: $input) { pullRequest { url } } }"""


class _Answer(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)


A = TypeVar("A", bound=_Answer)


def _at(*path: str | int, default: Any) -> Any:
    return Field(default, validation_alias=AliasPath(str(path[0]), *path[1:]))


def _read(kind: type[A], answers: Iterable[object]) -> list[A]:
    try:
        return [kind.model_validate(answer) for answer in answers]
    except ValidationError as error:
        raise BoardError(UNEXPECTED) from error


class RemoteState(StrEnum):
    OPEN = "OPEN"
    CLOSED = "CLOSED"
    MERGED = "MERGED"


class StateCount(_Answer):
    state: str
    count: int


_HEAD = ("commits", "nodes", 0, "commit")
_CONTEXTS = (*_HEAD, "statusCheckRollup", "contexts")


class PullGlance(_Answer):
    """What is cheap to ask for. While it stays the same, so do the reviews and the checks."""

    id: str
    state: RemoteState
    base_ref_name: str
    head_ref_oid: str
    mergeable: str
    updated_at: str
    merge_commit: str = _at("mergeCommit", "oid", default="")
    review_count: int = _at("reviews", "totalCount", default=0)
    comment_count: int = _at("comments", "totalCount", default=0)
    last_commit_id: str = _at(*_HEAD, "id", default="")
    last_commit: str = _at(*_HEAD, "oid", default="")
    check_runs: tuple[StateCount, ...] | None = _at(*_CONTEXTS, "checkRunCountsByState", default=None)
    statuses: tuple[StateCount, ...] | None = _at(*_CONTEXTS, "statusContextCountsByState", default=None)


class PullPost(_Answer):
    id: str
    url: str
    body: str
    is_minimized: bool
    # A deleted account has none.
    login: str = _at("author", "login", default="ghost")
    author_kind: str = _at("author", "__typename", default="User")
    viewer_did_author: bool

    @property
    def is_from_bot(self) -> bool:
        return self.author_kind == "Bot"


class PullReview(PullPost):
    state: str
    author_can_push_to_repository: bool
    # A draft has none.
    submitted_at: datetime | None


class ConversationComment(PullPost):
    author_association: str
    created_at: datetime


class ThreadComment(_Answer):
    id: str
    body: str
    is_minimized: bool
    review_id: str = _at("pullRequestReview", "id", default="")


class PullThread(_Answer):
    is_resolved: bool
    is_outdated: bool
    path: str
    diff_side: str
    line: int | None
    start_line: int | None
    original_line: int | None
    original_start_line: int | None
    comments: tuple[ThreadComment, ...] = _at("comments", "nodes", default=())


class CheckNote(_Answer):
    annotation_level: str | None
    path: str
    message: str
    line: int = _at("location", "start", "line", default=0)


class PullCheck(_Answer):
    """A check run, or a commit status, which has only the first four."""

    name: str = Field(validation_alias=AliasChoices("name", "checkName"))
    outcome: str | None = Field(validation_alias=AliasChoices("outcome", "conclusion"))
    summary: str | None = Field(validation_alias=AliasChoices("summary", "checkSummary"))
    details_url: str | None
    database_id: int | None = None
    title: str | None = None
    # Of GitHub Actions.
    workflow: str = _at("checkSuite", "workflowRun", "workflow", "name", default="")
    event: str = _at("checkSuite", "workflowRun", "event", default="")
    notes: tuple[CheckNote, ...] = _at("annotations", "nodes", default=())


class _Identity(_Answer):
    id: str
    owner: str = _at("owner", "login", default="")
    # Of the repository that it is a fork of.
    parent_url: str = _at("parent", "url", default="")
    parent_ssh_url: str = _at("parent", "sshUrl", default="")


class PullEnds(_Answer):
    """The two repositories as GitHub knows them, which follows a rename."""

    target: _Identity
    source: _Identity


class _Listed(_Answer):
    url: str
    source_id: str = _at("headRepository", "id", default="")


class _Created(_Answer):
    url: str = _at("createPullRequest", "pullRequest", "url", default=...)


def glances(gh: Gh, addresses: Sequence[PullAddress]) -> dict[PullAddress, PullGlance]:
    """One request serves fifty. Those that GitHub does not show are left out."""
    found = {}
    for first in range(0, len(addresses), _AT_ONCE):
        asked = {f"p{place}": one for place, one in enumerate(addresses[first : first + _AT_ONCE])}
        declared = ", ".join(f"${key}o: String!, ${key}n: String!" for key in asked)
        fields = "\n".join(
            f"{key}: repository(owner: ${key}o, name: ${key}n) "
            f"{{ pullRequest(number: {one.number}) {{ ...glance }} }}"
            for key, one in asked.items()
        )
        variables: Json = {f"{key}o": one.owner for key, one in asked.items()}
        variables |= {f"{key}n": one.name for key, one in asked.items()}
        data = gh.graphql(f"query({declared}) {{ {fields} }} {_GLANCE}", variables, may_be_partial=True)
        for key, address in asked.items():
            if answer := (data.get(key) or {}).get("pullRequest"):
                [found[address]] = _read(PullGlance, [answer])
    return found


def reviews(gh: Gh, pull: PullGlance) -> list[PullReview]:
    """The oldest first."""
    return _read(PullReview, gh.nodes(_REVIEWS, {"id": pull.id}, "node", "reviews"))


def conversation(gh: Gh, pull: PullGlance) -> list[ConversationComment]:
    return _read(ConversationComment, gh.nodes(_CONVERSATION, {"id": pull.id}, "node", "comments"))


def threads(gh: Gh, pull: PullGlance) -> list[PullThread]:
    return _read(PullThread, gh.nodes(_THREADS, {"id": pull.id}, "node", "reviewThreads"))


def checks(gh: Gh, pull: PullGlance) -> list[PullCheck]:
    path = ("node", "statusCheckRollup", "contexts")
    return _read(PullCheck, gh.nodes(_CHECKS, {"id": pull.last_commit_id}, *path))


def job_log(gh: Gh, address: PullAddress, check: PullCheck) -> bytes:
    """Of GitHub Actions, where a job has its check run's id."""
    return gh.download(f"repos/{address.owner}/{address.name}/actions/jobs/{check.database_id}/logs")


def ends_of(gh: Gh, route: PullRoute) -> PullEnds:
    variables = {"owner": route.target.owner, "name": route.target.name}
    variables |= {"sourceOwner": route.source.owner, "sourceName": route.source.name}
    return _read(PullEnds, [gh.graphql(_IDS, variables)])[0]


def open_for(gh: Gh, route: PullRoute, ends: PullEnds, branch: str) -> str:
    """The address of the branch's open pull request, if it has one."""
    variables = {"owner": route.target.owner, "name": route.target.name, "head": branch}
    listed = _read(_Listed, gh.nodes(_TARGET, variables, "repository", "pullRequests"))
    # Another fork may have a branch of that name.
    return next((one.url for one in listed if one.source_id == ends.source.id), "")


def create(gh: Gh, ends: PullEnds, branch: str, base: str, title: str, body: str) -> str:
    """Returns its address."""
    given = {
        "repositoryId": ends.target.id,
        "baseRefName": base,
        "headRefName": branch,
        "title": title[:_LONGEST_TITLE],
        "body": body[:_LONGEST_BODY],
    }
    if ends.source.id != ends.target.id:
        given["headRefName"] = f"{ends.source.owner}:{branch}"
        # An organisation can fork its own repository, and then the owner does not tell them apart.
        if ends.source.owner == ends.target.owner:
            given["headRepositoryId"] = ends.source.id
    return _read(_Created, [gh.graphql(_CREATE, {"input": given})])[0].url
