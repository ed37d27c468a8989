/* The end of a refusal: which calls would be admitted. */
#include "compiler/lower/lower.h"
#include "runtime/admit/admit.h"
#include "tests/unit/loading.h"

#include <stdlib.h>

static struct order order_of(const char *lines)
{
    struct order order;
    const struct policy *policy = valid(load(textf(WHOLE "[args]\n%s\n", lines)));
    assert_null(lower_policy(&arena, policy, &x86_64_linux_target, &order));
    return order;
}

/* Returns why a call is refused, or null. */
static const char *refusal_of(const struct order *order, const char *const *words)
{
    struct call call = {.arguments = test_memory(64 * sizeof(char *))};
    struct admission admission;
    for (; *words; words++)
        call.arguments[call.argument_count++] = textf("%s", *words);
    const struct error *error =
        admit(order, &call, &(struct anchors){.cwd = "/"}, &(struct path_map){0}, &admission);
    return error ? error->reason : NULL;
}

static void expect_usages(const struct example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *usage = order_of(examples[i].text).admitted;
        const char *rest = after_prefix(usage, "allowed: ");
        if (strcmp(rest ? rest : usage, examples[i].expected) != 0)
            fail_test("%s\ngave: %s\nnot:  %s", examples[i].text, usage, examples[i].expected);
    }
}

#define EXPECT_USAGES(...)                                      \
    do {                                                        \
        static const struct example examples[] = {__VA_ARGS__}; \
        expect_usages(examples, COUNT_OF(examples));            \
    } while (0)

static void patterns_read_as_in_a_usage_line(void)
{
    EXPECT_USAGES(
        {"form = start|stop|restart (web|mail)\\.service",
         "(start|stop|restart) (web.service|mail.service)"},
        {"form = -n [0-9]{1,5} {read:/var/log/nginx/*.log}",
         "-n <number, 1 to 5 digits> <file: /var/log/nginx/*.log>"},
        {"form = ^(all|[0-9]+)$ -v{1,3} -[ab]", "(all|<number>) (-v|-vv|-vvv) (-a|-b)"},
        {"match = --since=[0-9]{4}-[0-9]{2}", "--since=<number, 4 digits>-<number, 2 digits>"},
        {"match = [A-Za-z0-9_-]{1,32}", "<1 to 32 letters, digits or '-_'>"},
        {"match = [0-9a-f]{40}", "<40 lower-case hex digits>"},
        {"match = [0-7]{3}", "<3 digits from 0 to 7>"},
        {"form = [^-].* [1-9][0-9]{0,4}",
         "<non-empty text, not starting with '-'> <number, 1 to 5 digits, not starting with '0'>"},
        {"match = [a-z][a-z0-9-]*",
         "<1 or more lower-case letters, digits or '-', not starting with any digit or '-'>"},
        {"match = https?://[!-~]+", "http[s]://<1 or more visible ASCII characters>"},
        {"match = -[dprv]", "-<1 of 'dprv'>"}, {"match = [0-9]+(s|m)?", "<number>[s|m]"},
        {"form = .* .+ [^/]{1,9}",
         "<any text> <non-empty text> <text of 1 to 9 bytes without '/'>"},
        {"match = ([0-9]{1,3}\\.){3}[0-9]{1,3}", "<text such as 0.0.0.0>"},
        {"form = a|(xy)+", "(a|<text such as xy>)"}, {"match = (ab)*", "<text such as ab>"},
        {"form = a\\|b a\\x20b \\[x] \\.\\.\\. (|x)", "'a|b' 'a b' '[x]' '...' (''|x)"});
}

static void forms_options_and_paths_are_told_apart(void)
{
    EXPECT_USAGES(
        {"", "no arguments are allowed"}, {"allow_extra = true", "<any argument>"},
        {"allow = -n\noption = -c [0-9]+\nunder = /srv\nunder = /opt\nmax = 2",
         "-n, -c <number>, <path under /srv or /opt>; at most 2 arguments"},
        {"form =\nform = stop [a-z]+", "no arguments; or stop <1 or more lower-case letters>"},
        {"form = ... {read:/in}... --to={write:/out/**}\nallow = -v\nallow = -q",
         "[-v, -q]... <file under /in>... --to=<file to write: /out/**>"},
        {"form = status ...", "status"}, {"form = status\nallow = -v", "status"},
        {"form = go\n[exec]\nprogram = {choice}\nchoice = a", "allowed after the choice: go"});
}

static void nothing_is_offered_that_would_be_refused(void)
{
    EXPECT_USAGES(
        {"form = start|stop|kill\ndeny = k.*", "(start|stop)"},
        {"allow = -a\nallow = -x\noption = -x [0-9]+\ndeny = -x", "-a"},
        {"form = a|-.*\nform = b -.*\ndeny = -.*", "a"}, {"form = a b c\nform = d\nmax = 2", "d"},
        {"form = a b\nmax = 1", "no call is allowed"},
        {"option = -n [0-9]\nallow = -v\nmax = 1", "-v; at most 1 argument"},
        {"allow = -v\nmax = 0", "no arguments are allowed"}, {"form = a^b|c", "c"},
        {"match = [0-9]+\ndeny = -.*", "<number>"},
        {"match = [0-9]+\ndeny = 0|22", "<number>; but not 0, 22"},
        {"allow_extra = true\ndeny = --exec.*", "<any argument>; but not --exec<any text>"},
        {"form = {path:/a}\ndeny = (.*/)*\\.git",
         "<path under /a>; but not what args.deny refuses"},
        {"form = {path:/a}\ndeny = -.*", "<path under /a>"},
        {"match = (ab)+\ndeny = ab", "<text such as abab>"},
        {"form = a|b/c|\\.\n[receipt]\ninputs = /d/{1}", "a"},
        {"form = .+\n[receipt]\ninputs = /d/{1}",
         "<non-empty text>; a recorded name has no '/', and is not all dots"});
}

static void no_redacted_value_is_shown(void)
{
    EXPECT_USAGES(
        {"allow = -v\nallow = hunter2\n[receipt]\nredact = hunter2", "-v, <redacted>"},
        {"form = open|s3(same|cret)\n[receipt]\nredact = s3.*", "(open|<redacted>)"},
        {"match = --token=[0-9]+\n[receipt]\nredact = --token=.*", "--token=<number>"},
        {"match = --token=abc[0-9]+\n[receipt]\nredact = --token=.*", "<redacted>"},
        {"match = (ab)+\n[receipt]\nredact = ab", "<text such as abab>"},
        {"form = go hunter2\ntemplate = {1}\ntemplate = --key={2}\n[receipt]\nredact = --key=.*",
         "go <redacted>"},
        {"match = .+\ndeny = hunter2\n[receipt]\nredact = hunter2",
         "<non-empty text>; but not what args.deny refuses"},
        {"form = {read:/keys/a}\n[receipt]\nredact = /keys/.*",
         "<file under a place that is redacted>"});
}

static const char *many(const char *format, int count)
{
    struct buffer text = {.arena = &arena};
    for (int i = 0; i < count; i++)
        buffer_puts(&text, replaced(format, "{N}", textf("%d", i)));
    return buffer_text(&text).ptr;
}

static void the_line_is_bounded(void)
{
    const char *const policies[] = {
        many(textf("allow = {N}%s\n", repeated("é", 900)), 9),
        many("form = verb-{N} [0-9]+\n", 2000),
        textf("form = %s", many("word-{N} ", 500)),
        textf("form = %sx", many("word-{N}|", 2000)),
        textf("form = a ...\n%s", many("option = --option-{N} [a-z]+\n", 500)),
        many("under = /directory/{N}\n", 500),
        many("match = {N}[a-z]+\n", 500)};
    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        const char *usage = order_of(policies[i]).admitted;
        assert_in_range(strlen(usage), 80, 450);
        assert_contains(usage, " more");
    }
}

static void the_nearest_form_comes_first(void)
{
    struct order order = order_of("form = status\nform = a b\nform = logs [0-9]+\ndeny = b");
    assert_string_equal(refusal_of(&order, WORDS("logs", "x")),
                        "argument 2, 'x', fits no form; allowed: logs <number>; or status");
    assert_string_equal(refusal_of(&order, WORDS("other")),
                        "argument 1, 'other', fits no form; allowed: status; or logs <number>");
    order = order_of(many("form = verb-{N} [0-9]+\n", 100));
    assert_contains(refusal_of(&order, WORDS("verb-99")),
                    "argument 2 is missing; allowed: verb-99 <number>; or verb-0 <number>;");
}

static unsigned pick(unsigned count)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (state >> 16) % count;
}

static const char *random_pattern(int depth)
{
    static const char *const atoms[] = {"a", "b", "-", "ab", "[ab]", "[0-9]", "[a-z]", "^", "$"};
    static const char *const repeats[] = {"?", "*", "+", "{2}", "{1,3}"};
    if (depth == 0)
        return atoms[pick(COUNT_OF(atoms))];
    const char *one = random_pattern(depth - 1),
               *other = random_pattern((int)pick((unsigned)depth));
    unsigned shape = pick(3);
    return shape == 0   ? textf("(%s|%s)", one, other)
           : shape == 1 ? textf("%s%s", one, other)
                        : textf("(%s)%s", one, repeats[pick(COUNT_OF(repeats))]);
}

/* Reads a word of a usage line as an operator would, up to the `|`, `)` or `]` that ends it. */
static const char *follow(const char **cursor);

static const char *follow_blank(const char *blank)
{
    const char *example = after_prefix(blank, "text such as ");
    if (example)
        return example;
    const char *digits = strpbrk(blank, "0123456789"), *most = strstr(blank, " to ");
    size_t count = digits ? strtoul(most && pick(2) ? most + strlen(" to ") : digits, NULL, 10) : 1;
    count += strstr(blank, "or more") ? pick(3) : 0;
    const char *quoted = strchr(blank, '\'');
    return repeated(quoted ? textf("%c", quoted[1]) : strstr(blank, "letter") ? "q" : "7", count);
}

static const char *follow_group(const char **cursor, bool is_optional)
{
    const char *chosen = "";
    unsigned seen = is_optional;
    do {
        const char *alternative = follow(cursor);
        chosen = pick(++seen) == 0 ? alternative : chosen;
    } while (*(*cursor)++ == '|');
    return chosen;
}

static const char *follow(const char **cursor)
{
    const char *word = "";
    while (**cursor && !strchr("|)];", **cursor)) {
        char sign = *(*cursor)++;
        if (sign == '<') {
            size_t length = strcspn(*cursor, ">");
            word = textf("%s%s", word, follow_blank(textf("%.*s", (int)length, *cursor)));
            *cursor += length + 1;
        } else if (sign == '(' || sign == '[') {
            word = textf("%s%s", word, follow_group(cursor, sign == '['));
        } else if (sign != '\'') {
            word = textf("%s%c", word, sign);
        }
    }
    return word;
}

static void a_call_that_follows_the_line_is_admitted(void)
{
    int tried = 0;
    for (int round = 0; round < 1500; round++) {
        const char *lines = textf("form = %s\n%s", random_pattern(1 + round % 4),
                                  round % 3 ? "" : textf("deny = %s", random_pattern(2)));
        if (load(textf(WHOLE "[args]\n%s\n", lines))->status != LOAD_OK)
            continue;
        struct order order = order_of(lines);
        const char *usage = after_prefix(order.admitted, "allowed: ");
        for (int i = 0; usage && !strstr(usage, " more>") && i < 8; i++, tried++) {
            const char *rest = usage, *word = follow(&rest);
            const char *refusal = refusal_of(&order, WORDS(word));
            if (refusal && !(strstr(rest, "; but not") && strstr(refusal, "denied by args.deny")))
                fail_test("%s\n%s", lines, refusal);
        }
    }
    assert_in_range(tried, 8000, 12000);
}

TESTS(TEST(patterns_read_as_in_a_usage_line), TEST(forms_options_and_paths_are_told_apart),
      TEST(nothing_is_offered_that_would_be_refused), TEST(no_redacted_value_is_shown),
      TEST(the_line_is_bounded), TEST(the_nearest_form_comes_first),
      TEST(a_call_that_follows_the_line_is_admitted))
