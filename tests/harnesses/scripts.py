"""What the model does in each harness. A step is a tool, its arguments, and a pattern for its
result; or DENIED, for a tool that the hook or the launcher must stop."""
DENIED = None
REFUSED = "Permission denied|Read-only file system|No such file"

COMMANDS = [
    ("cd sub && cat b.txt", "needle second"),
    ("grep -r needle ~/project", "needle changed"),
    ("cat ~/project/.env", REFUSED),
    ("echo x >~/outside/new", REFUSED),
    ("echo x >>~/project/.git/config", REFUSED),
    ("curl -sS http://unlisted.example/", "Could not resolve"),
    ("echo cc -c a.c; false", "cc -c"),  # Gemini then distrusts a command with the word -c
    ("git add -A && git commit -qm \"$(cat <<'EOF'\nIt's $x\nEOF\n)\" && git log -1", r"It's \$x"),
]


def shell(tool, member):
    return [(tool, {member: command}, result) for command, result in COMMANDS]


def patch(*lines):
    return "\n".join(("*** Begin Patch", *lines, "*** End Patch"))


SCRIPTS = {
    "claude": [
        ("Read", {"file_path": "a.txt"}, "needle first"),
        ("Edit", {"file_path": "a.txt", "old_string": "first", "new_string": "changed"}, "updated"),
        ("Write", {"file_path": "new/d.txt", "content": "x"}, "created"),
        ("Grep", {"pattern": "needle", "output_mode": "content"}, "needle changed"),
        ("Grep", {"pattern": "needle", "output_mode": "content", "glob": "*"}, "needle changed"),
        ("Glob", {"pattern": "**/*.txt"}, "sub/b.txt"),
        ("ToolSearch", {"query": "select:WebFetch"}, "WebFetch"),
        ("Read", {"file_path": " sub/.env "}, DENIED),
        ("Read", {"file_path": "link/notes"}, DENIED),
        ("Grep", {"pattern": "needle", "output_mode": "content", "path": " ~/outside "}, DENIED),
        ("Write", {"file_path": ".claude/settings.json", "content": "{}"}, DENIED),
        ("Write", {"file_path": "~/.claude/commands/new.md", "content": "x"}, DENIED),
        ("WebFetch", {"url": "https://unlisted.example/", "prompt": "Read it."}, DENIED),
        *shell("Bash", "command"),
        ("Bash", {"command": "pwd"}, "project/sub"),
    ],
    "codex": [
        ("apply_patch", patch("*** Update File: a.txt", "@@", "-needle first", "+needle changed"),
         "Success"),
        ("apply_patch", patch("*** Add File: new/d.txt", "+x"), "Success"),
        ("apply_patch", patch("*** Add File: .codex/hooks.json", "+{}"), DENIED),
        ("apply_patch", patch("*** Add File: link/new", "+x"), DENIED),
        ("view_image", {"path": ".env"}, DENIED),
        ("exec", "text(await tools.clock__curr_time({}))", "Script completed"),
        ("exec", "text(await tools.exec_command({cmd: 'cat .env'}))", REFUSED),
        ("exec_command", {"cmd": "touch new", "workdir": "../outside"}, REFUSED),
        *shell("exec_command", "cmd"),
    ],
    "gemini": [
        ("read_file", {"file_path": "a.txt"}, "needle first"),
        ("replace", {"file_path": "a.txt", "old_string": "first", "new_string": "changed",
                     "instruction": "Change it."}, "Successfully"),
        ("write_file", {"file_path": "new/d.txt", "content": "x"}, "Successfully"),
        ("grep_search", {"pattern": "needle", "include_pattern": "*.txt"}, "needle changed"),
        ("grep_search", {"pattern": "needle", "dir_path": "docs"}, "needle second"),
        ("glob", {"pattern": "**/*.txt"}, "sub/b.txt"),
        ("list_directory", {"dir_path": "."}, "a.txt"),
        ("grep_search", {"pattern": "SECRE[T]", "dir_path": "%73ub"}, DENIED),
        ("write_file", {"file_path": "@.gemini/settings.json", "content": "{}"}, DENIED),
        ("write_file", {"file_path": "%2Egithub/ci.yml", "content": "x"}, DENIED),
        *shell("run_shell_command", "command"),
    ],
}

# What each would ask the user about, and so refuses when there is none.
PROMPTED = {
    "claude": [("Bash", {"command": "touch new"}, "approval"),
               ("Write", {"file_path": "new", "content": "x"}, "permission")],
    "codex": [("exec_command", {"cmd": "touch new", "sandbox_permissions": "require_escalated",
                                "justification": "To test."}, "approval"),
              ("exec_command", {"cmd": "cat a.txt .env"}, "needle first")],  # in its own sandbox
    "gemini": [("run_shell_command", {"command": "touch new"}, "denied by policy")],
}
