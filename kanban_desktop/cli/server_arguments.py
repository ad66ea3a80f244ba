"""The grammar of `kanban serve`, `kanban admin` and `kanban remote`."""

import argparse

from kanban_desktop.cli import commands

GROUPS = {
    "remote": "Work on a server's board from this folder.",
    "admin": "Manage a server's projects and tokens.",
    "admin project": "List, add and delete its projects.",
    "admin token": "List, create, change and revoke its tokens.",
}
VERBS = {
    "serve": "Serve boards to other machines.",
    "remote connect": "Connect this folder to the project of --server and --project.",
    "remote show": "Show which server's project this folder works on.",
    "remote disconnect": "Forget this folder's server.",
    "admin project list": "List the projects.",
    "admin project add": "Add a project, with an empty board.",
    "admin project delete": "Take a project off the server. Its folder is kept.",
    "admin token list": "List the tokens.",
    "admin token create": "Make a token for --project, and show it once.",
    "admin token grant": "Make --project all that a token reaches.",
    "admin token rename": "Rename a token.",
    "admin token revoke": "End a token, and its open streams.",
}


def _fill_serve(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", help="else KANBAN_HOST, else 127.0.0.1")
    parser.add_argument("--port", type=int, help="else KANBAN_PORT, else 7788")
    parser.add_argument("--data", metavar="DIR", help="its projects and tokens; else in your data folder")
    parser.add_argument("--cert", metavar="FILE", help="a certificate, for TLS without a proxy")
    parser.add_argument("--cert-key", metavar="FILE", help="the certificate's private key")
    parser.add_argument("--lease", default="15m", help="how long a silent machine keeps its cards")
    parser.add_argument("--reap-interval", type=float, default=30, metavar="SECONDS", help="30 by default")


def fill(verb: str, parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=commands.use_server, verb=verb)
    last = verb.rpartition(" ")[2]
    if verb == "serve":
        _fill_serve(parser)
    elif last in ("add", "delete"):
        parser.add_argument("key", metavar="KEY", help="the project's key, such as my-app")
    elif last in ("grant", "rename", "revoke"):
        parser.add_argument("id", metavar="ID", help="as `kanban admin token list` shows it")
    if last == "connect":
        parser.add_argument("--token-stdin", action="store_true", help="read the token from standard input")
    elif last == "delete":
        parser.add_argument("--force", action="store_true", help="even if it has cards")
    elif last in ("create", "rename"):
        parser.add_argument("--name", required=True, help="whose it is")
    if last == "create":
        parser.add_argument("--role", choices=("project", "admin"), default="project")
        parser.add_argument("--expires-in", metavar="TIME", help="such as 30d; else never")
