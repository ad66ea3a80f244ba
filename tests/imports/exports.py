"""Small exports in the shapes that Jira, Linear and Trello write."""

import csv
import io
import json

ADA, BO = "712020:0a1b2c3d-1111-2222-3333-444455556666", "5f0123456789abcdef012345"
PICTURE = "https://shop.example/rest/api/3/attachment/content/7"


def table(headings, *rows, delimiter=","):
    """A row gives a list for a heading that is repeated."""
    names, text = headings.split(","), io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(names)
    for row in rows:
        left = {name: iter(one if isinstance(one, list) else [one]) for name, one in row.items()}
        writer.writerow([next(left.get(name, iter(())), "") for name in names])
    return text.getvalue()


JIRA_HEADINGS = (
    "Summary,Issue key,Issue id,Issue Type,Status,Priority,Resolution,Assignee,Assignee Id,Created,Updated,"
    "Labels,Labels,Description,Watchers,Watchers,Watchers Id,Watchers Id,Inward issue link (Blocks),"
    "Outward issue link (Blocks),Outward issue link (Blocks),Outward issue link (Relates),Attachment,"
    "Custom field (Rank),Custom field (Story Points),Sprint,Sprint,Comment,Comment,Parent,Parent key,"
    "Status Category"
)


def issue(number, title, status="To Do", category="To Do", **cells):
    usual = {"Summary": title, "Issue key": f"SHOP-{number}", "Issue id": 10000 + number, "Status": status}
    named = {name.replace("_", " "): value for name, value in cells.items()}
    return usual | {"Status Category": category, "Created": f"0{number}/Mar/25 9:05 AM"} | named


JIRA_ROWS = (
    issue(
        2,
        "Pay by card",
        "Waiting for QA",
        "In Progress",
        Parent=10001,
        Priority="P2 - High",
        Assignee="Ada Quill",
        Assignee_Id=ADA,
        Watchers=["Ada Quill", "Bo Lind"],
        Watchers_Id=[ADA, BO],
        Updated="14/Mar/25 12:30 PM",
        Labels=["money", "web"],
        Sprint=["Sprint 1", "Sprint 2"],
        Description="h2. Why\r\nIt is *slow*: !wait.png|width=200!\r\n\r\n*Acceptance Criteria*\r\n"
        "# Takes {{visa}}\r\n# Sends a receipt",
        Attachment=f"03/Mar/25 10:00 AM;{ADA};wait.png;{PICTURE}",
        Comment=[
            f"04/Mar/25 1:15 PM;{BO};[~accountid:{ADA}] first; then _more_",
            f"05/Mar/25 12:01 AM;{ADA};Ok",
        ],
    )
    | {
        "Outward issue link (Blocks)": ["SHOP-3", "SHOP-4"],
        "Outward issue link (Relates)": "SHOP-5",
        "Custom field (Rank)": "0|i0003b:",
        "Custom field (Story Points)": "3.0",
    },
    issue(1, "Checkout", "Wishlist"),
    issue(3, "Refunds", Parent=10001, Parent_key="SHOP-1") | {"Inward issue link (Blocks)": "SHOP-2"},
    issue(4, "Invoices", "Live", "Done", Resolution="Fixed") | {"Outward issue link (Blocks)": "OPS-9"},
    issue(5, "Fax orders", "Done", "Done", Resolution="Won't Do"),
)
JIRA = table(JIRA_HEADINGS, *JIRA_ROWS)

_MADE = "Mon Mar 03 2025 09:05:00 GMT+0100 (Central European Standard Time)"
LINEAR = table(
    "ID,Team,Title,Description,Status,Priority,Project,Assignee,Labels,Cycle Number,Created,Started,"
    "Completed,Canceled,Archived,Due Date,Parent issue,UUID,Related to,Blocked by",
    {
        "ID": "WEB-2",
        "Title": "'+1 button",
        "Description": "'- why\n\n## Acceptance criteria\n\n- [X] Counts\n- [ ] Undoes\n\n## Notes\n\nLater",
        "Status": "On staging",
        "Priority": "Urgent",
        "Labels": "Feature, area:ui",
        "Created": _MADE,
        "Started": _MADE,
        "Due Date": "2025-04-01",
        "Parent issue": "WEB-1",
        "Related to": "WEB-5",
        "Blocked by": "WEB-3, WEB-4",
    },
    {"ID": "WEB-1", "Title": "Votes", "Status": "Shaping", "Priority": "No priority", "Created": _MADE},
    {"ID": "WEB-3", "Title": "Schema", "Status": "In prod", "Completed": _MADE, "Archived": _MADE},
    {"ID": "WEB-4", "Title": "Cache", "Status": "Parked", "Started": _MADE, "Canceled": _MADE},
    {"ID": "WEB-5", "Title": "Old idea", "Status": "Todo", "Archived": _MADE},
)


def trello_id(number):
    """Made on 3 March 2025 at 09:05 UTC."""
    return f"67c570bc{number:016x}"


def trello_card(number, name, in_list, **more):
    return {"id": trello_id(number), "name": name, "idList": in_list, "pos": number, "due": None} | more


def _comment(text, date):
    data = {"text": text, "card": {"id": trello_id(2)}}
    return {"type": "commentCard", "date": date, "data": data, "memberCreator": {"fullName": "Bo Lind"}}


def trello(*more_cards):
    lists = [
        ("todo", "To Do", 1),
        ("done", "Done 🎉", 5),
        ("wait", "Waiting on client", 2),
        ("no", "Empty", 3),
    ]
    first = trello_card(
        2,
        "Menu",
        "todo",
        desc="Print it.",
        due="2025-04-01T10:00:00.000Z",
        dateLastActivity="2025-03-14T12:30:00.000Z",
        idMembers=["m1"],
        labels=[{"name": "Print", "color": "red"}, {"name": "", "color": "green"}],
        attachments=[{"name": "menu [v2].pdf", "url": "https://files.example/menu (2).pdf"}],
        customFieldItems=[{"idCustomField": "f1", "idValue": "o1"}],
        badges={"comments": 3},
    )
    steps = [
        {"name": "Proofread", "pos": 2, "state": "incomplete"},
        {"name": "Draft", "pos": 1, "state": "complete"},
    ]
    board = {
        "id": "b1",
        "name": "Café",
        "lists": [
            *({"id": key, "name": name, "pos": pos, "closed": False} for key, name, pos in lists),
            {"id": "old", "name": "Last year", "pos": 4, "closed": True},
        ],
        "cards": [
            trello_card(3, "Sign", "todo"),
            first,
            trello_card(4, "Logo", "wait"),
            trello_card(5, "Lease", "done"),
            trello_card(6, "Dropped", "todo", closed=True),
            trello_card(7, "In a closed list", "old"),
            trello_card(8, "Ticked off", "todo", dueComplete=True),
            trello_card(9, "---", "todo", cardRole="separator"),
            *more_cards,
        ],
        "members": [{"id": "m1", "fullName": "Ada Quill", "username": "ada"}],
        "checklists": [{"idCard": trello_id(2), "name": "Steps", "checkItems": steps}],
        "customFields": [
            {"id": "f1", "name": "Priority", "options": [{"id": "o1", "value": {"text": "High"}}]}
        ],
        "actions": [
            _comment("Second", "2025-03-05T00:00:00.000Z"),
            {"type": "updateCard", "data": {"card": {"pos": "bottom"}}},
            _comment("First", "2025-03-04T00:00:00.000Z"),
        ],
    }
    return json.dumps(board)
