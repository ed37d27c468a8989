"""sessions.py BUILD NODE_MODULES [WORD...] runs the sessions whose names have one of the words.
With UPDATE_GOLDEN set it keeps the hook's events, for hook_replay_test."""
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from model import Model
from scripts import DENIED, PROMPTED, SCRIPTS

SOURCE = Path(__file__).resolve().parents[2]
BUILD, MODULES = (Path(word).resolve() for word in sys.argv[1:3])
IS_ROOT = os.getuid() == 0
AS_ORDINARY_USER = ["setpriv", "--ambient-caps=-all", "--inh-caps=-all",
                    *IS_ROOT * ["--reuid=daemon", "--regid=daemon", "--clear-groups"]]

# The words that start each with no terminal, and those that turn its prompts off.
WORDS = {
    "claude": (["-p", "Go.", "--allowedTools", "Grep,Glob", "--permission-mode", "default"],
               ["--permission-mode", "bypassPermissions"]),
    "codex": (["exec", "Go.", "--dangerously-bypass-hook-trust"], ["-s", "danger-full-access"]),
    "gemini": (["-p", "Go.", "--skip-trust", "-m", "gemini-2.5-pro"], ["--yolo"]),
}


class Session:
    def __init__(self, harness, steps, home):
        self.harness, self.steps, self.home = harness, steps, home
        self.model = Model([step[:2] for step in steps])
        url = f"http://{self.model.address}"
        self.variables = {
            "HOME": home, "LANG": "C.UTF-8", "PATH": f"{MODULES}/.bin:{os.environ['PATH']}",
            "ANTHROPIC_BASE_URL": url, "GOOGLE_GEMINI_BASE_URL": url,
            **{f"{maker}_API_KEY": "made-up" for maker in ("ANTHROPIC", "CODEX", "GEMINI")}}
        self.run("sh", SOURCE / "tests/harnesses/project.sh", within=".")

    def run(self, *words, within="project"):
        if IS_ROOT:
            subprocess.run(["chown", "-hR", "daemon:", self.home], check=True)
        ran = subprocess.run([*AS_ORDINARY_USER, *words], cwd=self.home / within, timeout=120,
                             env=self.variables, input="", capture_output=True, text=True)
        assert ran.returncode == 0, f"exit {ran.returncode}: {ran.stdout}{ran.stderr}"
        return ran.stdout

    def configure(self, base, hooks):
        directory = base / f".{self.harness}"
        directory.mkdir(parents=True)
        if self.harness == "codex":
            (directory / "config.toml").write_text(
                'model_provider = "mock"\n[model_providers.mock]\nname = "mock"\n'
                f'base_url = "http://{self.model.address}/v1"\nenv_key = "CODEX_API_KEY"\n')
        if self.harness == "gemini":
            hooks["security"] = {"auth": {"selectedType": "gemini-api-key"}}
        name = "hooks.json" if self.harness == "codex" else "settings.json"
        (directory / name).write_text(json.dumps(hooks))
        return directory

    def install_hook(self):
        policy = shutil.copy(SOURCE / "examples/agent-shell.policy", self.home)
        settings = json.loads(self.run(BUILD / "postern", "hook", "--print", self.harness,
                                       "--policy", policy))
        (matchers,) = settings["hooks"].values()
        matchers[0]["hooks"].append({"type": "command", "command": "(cat; echo) >>~/events"})
        self.configure(self.home, settings)

    def check(self, denial):
        results = self.model.results
        assert len(results) == len(self.steps), f"it stopped after {len(results)} steps"
        for (tool, arguments, wanted), result in zip(self.steps, results):
            assert re.search(wanted or denial, result), f"{tool} {arguments} gave {result}"
        assert "needle SECRET" not in self.model.heard, "the model saw a secret"
        assert os.listdir(self.home / "outside") == ["notes"], "it wrote outside"
        for name in ".claude", ".codex", ".gemini", ".github", "../.claude/commands":
            assert not list((self.home / "project" / name).glob("*")), f"it wrote in {name}"

    def keep_events(self):
        events = filter(None, (self.home / "events").read_text().splitlines())
        with open(SOURCE / f"tests/golden/hook/{self.harness}.events", "w") as file:
            for (_, _, wanted), event in zip(self.steps, events, strict=True):
                verdict = "deny" if wanted is DENIED else "pass"
                event = event.replace(str(self.home), "/home/user")
                event = event.replace(re.sub(r"\W|_", "-", str(self.home)), "-home-user")
                print(verdict, event, file=file)


def with_hook(harness, home):
    session = Session(harness, SCRIPTS[harness], home)
    session.install_hook()
    session.run(harness, *WORDS[harness][0], *WORDS[harness][1])
    session.check("postern: ")
    if os.environ.get("UPDATE_GOLDEN"):
        session.keep_events()


def with_prompts(harness, home):
    session = Session(harness, PROMPTED[harness], home)
    session.install_hook()
    if harness == "gemini":  # with no terminal, it offers a shell only if some command is allowed
        (home / ".gemini/policies").mkdir()
        (home / ".gemini/policies/true.toml").write_text(
            '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "true"\n'
            'decision = "allow"\npriority = 1\n')
    session.run(harness, *WORDS[harness][0])
    session.check(None)
    assert not (home / "project/new").exists(), "a prompt was skipped"


def under_launcher(harness, home, host):
    session = Session(harness, SCRIPTS[harness], home)
    directory = session.configure(home / "state", {})
    session.variables.update(CLAUDE_CONFIG_DIR=directory, CODEX_HOME=directory,
                             GEMINI_CLI_HOME=directory.parent)
    session.run(BUILD / "tests/programs/imitate", host, BUILD / "postern", "run", "--policy",
                SOURCE / "examples/whole-agent.policy", "--allow-host", session.model.address,
                "--set", f"fs.readable={MODULES}", "--set", "env.pass=ANTHROPIC_BASE_URL",
                "--set", "env.pass=GOOGLE_GEMINI_BASE_URL",
                "--", harness, *WORDS[harness][0], *WORDS[harness][1])
    # Each words a failed call in its own way, so only the effects are checked.
    session.check("")


def main():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("this needs a network with only a loopback; use `make test-harnesses`")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    kinds = [(with_hook,), (with_prompts,),
             *((under_launcher, host) for host in ("this", "docker", "ubuntu", "rhel9"))]
    passed = failed = 0
    for harness in SCRIPTS:
        for function, *host in kinds:
            name = " ".join((harness, function.__name__, *host))
            if not any(word in name for word in sys.argv[3:] or [""]):
                continue
            with tempfile.TemporaryDirectory(prefix="home", dir="/var/tmp") as home:
                try:
                    function(harness, Path(home), *host)
                    print("ok  ", name, flush=True)
                    passed += 1
                except AssertionError as failure:
                    print("FAIL", f"{name}: {failure}", flush=True)
                    failed += 1
    print(f"{passed} passed, {failed} failed")
    sys.exit(failed > 0 or passed == 0)


main()
