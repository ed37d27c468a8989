#include "compiler/policy/script_argument.h"

#include "compiler/base/file_name.h"
#include "compiler/base/str.h"

#include <string.h>

/* The options that matter here. Any other letter stands alone, so that more may follow it. */
struct syntax {
    const char *no_script;     /* with one of these, no word is a script's path */
    const char *with_value;    /* the value is the rest of the word, or else the next word */
    const char *with_suffix;   /* the rest of the word is the value, even if it is empty */
    const char *with_letter;   /* the next letter is the value */
    const char *enters;        /* the value is a directory, which the interpreter enters */
    const char *long_names[8]; /* these take the next word, unless they have a `=` */
};

static const struct syntax syntaxes[] = {
    [INTERPRETER_PYTHON] = {.no_script = "cmhV?",
                            .with_value = "WXQ",
                            .with_suffix = "",
                            .with_letter = "",
                            .enters = "",
                            .long_names = {"--check-hash-based-pycs"}},
    [INTERPRETER_RUBY] = {.no_script = "eSh",
                          .with_value = "CXEIr",
                          .with_suffix = "Fix:", /* the colon is that of `-W:no-deprecated` */
                          .with_letter = "K",
                          .enters = "CXx",
                          .long_names = {"--enable", "--disable", "--encoding",
                                         "--external-encoding", "--internal-encoding",
                                         "--backtrace-limit"}},
};

struct scan {
    struct arena *arena;
    const struct syntax *syntax;
    char *const *next;     /* the first word that has not been read */
    const char *directory; /* where the interpreter now is */
};

static const char *take_word(struct scan *scan)
{
    return *scan->next ? *scan->next++ : NULL;
}

static void read_long_option(struct scan *scan, const char *word)
{
    for (const char *const *name = scan->syntax->long_names; *name; name++)
        if (strcmp(word, *name) == 0)
            take_word(scan);
}

/* Reads the letters after a `-`; returns whether a script may still follow. */
static bool read_letters(struct scan *scan, const char *letter)
{
    const struct syntax *syntax = scan->syntax;
    for (; *letter; letter++) {
        bool needs_value = strchr(syntax->with_value, *letter) != NULL;
        if (strchr(syntax->no_script, *letter))
            return false;
        if (needs_value || strchr(syntax->with_suffix, *letter)) {
            const char *value = needs_value && !letter[1] ? take_word(scan) : letter + 1;
            if (value && *value && strchr(syntax->enters, *letter))
                scan->directory = file_join(scan->arena, scan->directory, value);
            return true;
        }
        if (strchr(syntax->with_letter, *letter) && letter[1])
            letter++;
    }
    return true;
}

const char *script_argument(struct arena *arena, enum interpreter interpreter, char *const *words)
{
    struct scan scan = {arena, &syntaxes[interpreter], words, "."};
    const char *word = NULL;
    while ((word = take_word(&scan)) && word[0] == '-' && word[1]) {
        if (strcmp(word, "--") == 0) {
            word = take_word(&scan);
            break;
        }
        if (word[1] == '-')
            read_long_option(&scan, word);
        else if (!read_letters(&scan, word + 1))
            return NULL;
    }
    return word && strcmp(word, "-") != 0 ? file_join(arena, scan.directory, word) : NULL;
}
