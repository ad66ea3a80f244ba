"""What each ecosystem needs: finding its projects, a worktree's environment, and its checks."""
