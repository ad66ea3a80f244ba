"""The double against the replies that were captured from a real server."""

import json

import httpx2

from tests.doubles.mock_plane import CAPTURED, TOKEN, MockPlane, body_of


def shape(value):
    if isinstance(value, dict):
        return {key: shape(one) if key == "results" else None for key, one in value.items()}
    return [shape(one) for one in value[:1]] if isinstance(value, list) else None


def test_each_captured_request_gets_the_captured_status_and_shape():
    with MockPlane() as plane, httpx2.Client(base_url=plane.url, trust_env=False) as client:
        plane.projects, plane.states = body_of(2)["results"], list(body_of(4)["results"])
        plane.projects, plane.labels = [dict(one) for one in plane.projects], body_of(6)["results"]
        plane.states = [one for one in plane.states if one["name"] != "Blocked"]
        listed = [*body_of(9)["results"], *body_of(10)["results"]]
        plane.items = [dict(one) for one in reversed(listed) if one["id"] != body_of(7)["id"]]
        ids = {}
        for number, pair in enumerate(CAPTURED, 1):
            text = json.dumps(pair["request"])
            for old, new in ids.items():
                text = text.replace(old, new)
            request, expected = json.loads(text), pair["response"]
            headers = {25: {}, 26: {"X-API-Key": "wrong"}}.get(number, {"X-API-Key": TOKEN})
            for project in plane.projects if number == 27 else ():
                # It was captured with the key of someone who had not joined that project.
                project["is_member"] = project["id"] not in request["path"]
            plane.limit = 1 if number == 34 else plane.limit
            reply = client.request(
                request["method"], request["path"], json=request.get("body"), headers=headers
            )
            found = reply.json() if reply.content else None
            assert (reply.status_code, shape(found)) == (expected["status"], shape(expected["body"])), number
            if reply.status_code >= 400:
                assert found | {"id": 0} == expected["body"] | {"id": 0}
            if number in (5, 7, 17):
                ids[expected["body"]["id"]] = found["id"]
                html = [key for key in ("description_html", "comment_html") if key in found]
                assert [found[key] for key in html] == [expected["body"][key] for key in html]
            if number == 7:
                plane.items[-1]["sequence_id"] = 1
        assert "Retry-After" in reply.headers
        assert "X-RateLimit-Remaining" not in reply.headers
