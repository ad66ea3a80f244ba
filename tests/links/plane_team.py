"""A colleague who works in Plane, so that one test runs on the double or a real server.

For a real one, `KANBAN_TEST_PLANE` names a command that makes a new workspace and prints it as JSON: `url`,
`workspace`, `users` (`me` and `mate`, each with `id`, `token` and the web app's `cookie`), and `projects`
(the ids of GAR and SHD).
"""

import httpx2

from tests.doubles.mock_plane import COLLEAGUES_TOKEN, TOKEN


def workspace_in(double):
    return {
        "url": double.url,
        "workspace": "acme",
        "users": {
            "me": {"id": double.me["id"], "token": TOKEN},
            "mate": {"id": double.colleague["id"], "token": COLLEAGUES_TOKEN},
        },
        "projects": {"GAR": double.garden["id"], "SHD": double.add_project("SHD")["id"]},
    }


class Team:
    def __init__(self, workspace, double=None):
        self.url, self.slug, self.projects = workspace["url"], workspace["workspace"], workspace["projects"]
        self.me, self.mate, self._double = workspace["users"]["me"], workspace["users"]["mate"], double
        self._client = httpx2.Client(base_url=f"{self.url}/api/v1/workspaces/{self.slug}/", trust_env=False)

    def close(self):
        self._client.close()

    def _ask(self, method, project, path, body=None, by=None):
        headers = {"X-API-Key": (by or self.mate)["token"]}
        reply = self._client.request(method, f"projects/{project}/{path}/", json=body, headers=headers)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def _on(self, method, item, path="", body=None, by=None):
        return self._ask(method, item["project"], f"work-items/{item['id']}/{path}".rstrip("/"), body, by)

    def _named(self, project, kind):
        return {one["name"]: one["id"] for one in self._ask("GET", project, kind)["results"]}

    def add(self, name, state="Todo", project="GAR", **more):
        project = self.projects[project]
        body = {"name": name, "description_html": "<p>Do it.</p>", "assignees": [self.me["id"]]}
        return self._ask(
            "POST", project, "work-items", body | {"state": self._named(project, "states")[state]} | more
        )

    def items(self, project="GAR"):
        return self._ask("GET", self.projects[project], "work-items")["results"]

    def change(self, item, **values):
        self._on("PATCH", item, body=values)

    def move(self, item, state):
        self.change(item, state=self._named(item["project"], "states")[state])

    def delete(self, item):
        self._on("DELETE", item)

    def archive(self, item):
        self.change(item, archived_at="2026-01-01")

    def comment(self, item, html, by=None):
        self._on("POST", item, "comments", {"comment_html": html}, by)

    def relate(self, item, kind, other):
        self._on("POST", item, "relations", {"relation_type": kind, "issues": [other["id"]]})

    def label(self, name):
        return self._ask("POST", self.projects["GAR"], "labels", {"name": name})["id"]

    def _in_web_app(self, method, path, body=None):
        url = f"{self.url}/api/workspaces/{self.slug}/projects/{self.projects['GAR']}/{path}"
        self._client.request(
            method, url, json=body, headers={"Cookie": self.mate["cookie"]}
        ).raise_for_status()

    def rename(self, kind, old, new):
        """`kind` is labels or states. With no new name, it is deleted."""
        key = self._named(self.projects["GAR"], kind)[old]
        if not self._double:
            path = f"{'issue-labels' if kind == 'labels' else kind}/{key}/"
            self._in_web_app("PATCH" if new else "DELETE", path, {"name": new})
            return
        rows = getattr(self._double, kind)
        row = next(one for one in rows if one["id"] == key)
        row["name"] = new
        if not new:
            rows.remove(row)
            for item in self._double.items:
                item["labels"] = [one for one in item["labels"] if one != key]

    def rename_project(self, identifier):
        if self._double:
            self._double.garden["identifier"] = identifier
        else:
            self._in_web_app("PATCH", "", {"identifier": identifier})

    def add_state(self, name):
        self._ask(
            "POST", self.projects["GAR"], "states", {"name": name, "color": "#888888", "group": "started"}
        )

    def label_names(self):
        return sorted(self._named(self.projects["GAR"], "labels"))

    def picture(self, item, content):
        """As HTML."""
        if self._double:
            asset = self._double.assets.add(item["project"], content)
        else:
            about = {"name": "shot.png", "type": "image/png", "size": len(content)}
            made = self._on("POST", item, "attachments", about)
            form, asset = made["upload_data"], made["asset_id"]
            httpx2.post(
                form["url"], data=form["fields"], files={"file": content}, trust_env=False
            ).raise_for_status()
            self._on("PATCH", item, f"attachments/{asset}", {"is_uploaded": True})
        return f'<image-component src="{asset}" width="300px"></image-component>'

    def html_of(self, item):
        return self._on("GET", item)["description_html"]

    def state_of(self, item):
        state = self._on("GET", item)["state"]
        return next(name for name, key in self._named(item["project"], "states").items() if key == state)

    def labels_of(self, item):
        own = self._on("GET", item)["labels"]
        return sorted(name for name, key in self._named(item["project"], "labels").items() if key in own)

    def blockers_of(self, item):
        return [one["issue_id"] for one in self._on("GET", item, "relations")["blocked_by"]]

    def said_on(self, item):
        return [one["comment_html"] for one in reversed(self._on("GET", item, "comments")["results"])]
