"""The scripted agent: it writes the files of one git tree, and as a verifier it agrees with everything."""

import json
import os
import subprocess
import sys
from pathlib import Path


def main() -> None:
    sys.stdin.buffer.read()
    if os.environ["KANBAN_STAGE"] == "verification":
        print(json.dumps({"verdict": "pass", "reason": "It looks right."}))
        return
    script = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    restore = ["restore", f"--source={script['tree']}", "--worktree", "--", ":/"]
    subprocess.run(["git", "-c", f"core.hooksPath={os.devnull}", *restore], check=True)
    print(json.dumps(script["report"]))


if __name__ == "__main__":
    main()
