#include "compiler/cli/flags.h"

#include "compiler/lower/target.h"
#include "compiler/tools/hook/harness.h"

const struct flag_row flag_rows[FLAG_COUNT] = {
    [FLAG_POLICY] = {"policy", 'p', "FILE", "The policy: a .policy file or Cordon JSON.", NULL},
    [FLAG_OUTPUT] = {"output", 'o', "FILE", "Write this file.", NULL},
    [FLAG_OUT_DIR] = {"out-dir", 0, "DIR", "Write into this directory, making it if need be.",
                      NULL},
    [FLAG_RECEIPT] = {"receipt", 0, "FILE", "Write the receipt to this file.", NULL},
    [FLAG_READ] = {"read", 0, "PATH", "Ask whether a run could read this; repeatable.", NULL},
    [FLAG_WRITE] = {"write", 0, "PATH", "Ask whether a run could write this; repeatable.", NULL},
    [FLAG_CONNECT] = {"connect", 0, "HOST:PORT", "Ask whether a run could reach this; repeatable.",
                      NULL},
    [FLAG_ROOT] = {"root", 0, "DIR", "Start relative paths at DIR, wherever the program starts.",
                   NULL},
    [FLAG_PROTECT] = {"protect", 0, "PATH",
                      "Keep this read-only, even if it is missing; repeatable.", NULL},
    [FLAG_SHELL] = {"shell", 0, NULL, "The one argument is a command for the policy's shell.",
                    NULL},
    [FLAG_PRINT] = {"print", 0, "HARNESS", "Print the settings for this harness.", HARNESS_NAMES},
    [FLAG_HARNESS] = {"harness", 0, "HARNESS", "Who sends the event (default: as it seems).",
                      HARNESS_NAMES},
    [FLAG_PASS_TOOL] = {"pass-tool", 0, "NAME",
                        "Let this unknown tool, or NAME*, through; repeatable.", NULL},
    [FLAG_STRICT] = {"strict", 0, NULL, "Treat warnings as errors.", NULL},
    [FLAG_FRAGMENT] = {"fragment", 0, NULL,
                       "The file is only included: it needs no program or timeout.", NULL},
    [FLAG_JSON] = {"json", 0, NULL, "Print JSON.", NULL},
    [FLAG_FORMAT] = {"format", 0, "FORMAT", "Print in this format.", "text json sarif github"},
    [FLAG_PLATFORM] = {"platform", 0, "PLATFORM", "Print the native rules for this platform.",
                       "linux macos windows"},
    [FLAG_TARGET] = {"target", 0, "TARGET", "The system to build for (default: this one).", NULL},
    [FLAG_CC] = {"cc", 0, "COMMAND", "The C compiler (default: $CC, then cc).", NULL},
    [FLAG_JOBS] = {"jobs", 'j', "N", "Build this many at once (default: all cores).", NULL},
    [FLAG_DEPFILE] = {"depfile", 0, "FILE", "List the files that were read, for Make or Ninja.",
                      NULL},
    [FLAG_PIN] = {"pin", 0, NULL, "Also lock the SHA-256 of the program on this machine.", NULL},
    [FLAG_GIT] = {"git", 0, "REV", "Compare with this git revision.", NULL},
    [FLAG_HEAD] = {"head", 0, "HASH", "Demand that this hash be in the chain.", NULL},
    [FLAG_OUTCOME] = {"outcome", 0, "OUTCOME", "Show only runs with this outcome.",
                      "exited timed_out refused failed unfinished allowed rewritten denied"},
    [FLAG_NAME] = {"name", 0, "NAME", "Show only runs of the policy with this name.", NULL},
    [FLAG_SINCE] = {"since", 0, "TIME", "Show only runs started at or after this time.", NULL},
    [FLAG_UNTIL] = {"until", 0, "TIME", "Show only runs started before this time.", NULL},
    [FLAG_LOCKED] = {"locked", 0, NULL, "Demand a lock, and no flag that changes the policy.",
                     NULL},
    [FLAG_SET] = {"set", 0, "SECTION.KEY=VALUE", "Add one policy line; repeatable.", NULL},
    [FLAG_ADD] = {"add", 0, "PRESET", "Add a preset; repeatable.", NULL},
    [FLAG_PYTHON] = {"python", 0, "EXE", "Grant reading this Python's installation.", NULL},
    [FLAG_PYTHON_VENV] = {"python-venv", 0, "DIR", "Grant reading this virtualenv and its Python.",
                          NULL},
    [FLAG_RUBY] = {"ruby", 0, "EXE", "Grant reading this Ruby's installation.", NULL},
    [FLAG_ALLOW_HOST] = {"allow-host", 0, "HOST", "Add to net.host; repeatable.", NULL},
    [FLAG_ALLOW_NETWORK] = {"allow-network", 0, NULL, "Set net.mode = allow.", NULL},
    [FLAG_NO_NETWORK] = {"no-network", 0, NULL, "Set net.mode = none.", NULL},
    [FLAG_WITHOUT] = {"without", 0, "GUARANTEE",
                      "Go on where this guarantee is missing; repeatable.", NULL},
    [FLAG_HELP] = {"help", 'h', NULL, "Print this help.", NULL},
};

const char *flag_choices(int flag)
{
    static struct arena arena;
    if (flag != FLAG_TARGET)
        return flag_rows[flag].choices;
    struct buffer names = {.arena = &arena};
    for (const struct target *const *target = targets; *target; target++)
        buffer_printf(&names, "%s%s", names.length ? " " : "", (*target)->name);
    return buffer_text(&names).ptr;
}
