#include "compiler/automata/compile.h"

#include "compiler/automata/dfa.h"
#include "compiler/automata/glob_automaton.h"

/* The work allowed is a fraction of a second, plus a share for each byte of the patterns. */
enum { WORK_AT_LEAST = 1 << 27, WORK_PER_BYTE = 384, WORK_OF_A_TRY = 1 << 13 };

/* Even the smallest automaton has a table of classes to fill and to keep. */
enum { WORK_OF_A_TABLE = 1 << 11 };

struct compiler {
    struct workspace workspace;
    struct branches branches;
    size_t culprit; /* the pattern that was too large by itself, or SIZE_MAX */
};

static bool build_at_once(struct workspace *workspace, const struct branches *branches,
                          struct dfa *dfa)
{
    struct nfa nfa = build_nfa(workspace->arena, branches);
    return determinise(workspace, &nfa, dfa);
}

/* Like build_at_once, but gives up as soon as the work is out of proportion. */
static bool try_at_once(struct workspace *workspace, const struct branches *branches,
                        struct dfa *dfa)
{
    int64_t share = WORK_OF_A_TRY + (int64_t)branches_size(branches) * WORK_PER_BYTE;
    int64_t kept = workspace->work_left > share ? workspace->work_left - share : 0;
    workspace->work_left -= kept;
    bool built = build_at_once(workspace, branches, dfa);
    workspace->work_left += kept;
    return built;
}

/* Subsets are linear for lists of words, but `.*a.*|.*b.*|...` has 2^n of them though its minimal
 * automaton is small. So when they grow, the halves are minimised apart and then united. */
static bool build_union(struct compiler *compiler, size_t first, size_t count, struct dfa *dfa)
{
    struct workspace *workspace = &compiler->workspace;
    const struct branches branches = {.items = compiler->branches.items + first, .count = count};
    struct dfa whole, left, right;
    if (count == 1) {
        int64_t before = workspace->work_left;
        if (!build_at_once(workspace, &branches, &whole)) {
            if (before >= WORK_AT_LEAST / 2)
                compiler->culprit = branches.items[0].source;
            return false;
        }
    } else if (!try_at_once(workspace, &branches, &whole)) {
        size_t half = count / 2;
        if (!build_union(compiler, first, half, &left) ||
            !build_union(compiler, first + half, count - half, &right) ||
            !unite(workspace, &left, &right, &whole))
            return false;
    }
    *dfa = minimise(workspace->arena, &whole);
    return true;
}

static void add_branches(struct compiler *compiler, const struct pattern *pattern, size_t source)
{
    if (pattern->kind == PATTERN_CHOICE) {
        for (const struct pattern *part = pattern->last_part; part; part = part->previous)
            add_branches(compiler, part, source);
        return;
    }
    ARRAY_PUSH(compiler->workspace.arena, &compiler->branches, (struct branch){pattern, source});
}

static bool too_large(const struct str *texts, size_t count, size_t culprit,
                      struct pattern_error *error)
{
    bool alone = count == 1 || culprit != SIZE_MAX;
    size_t index = culprit != SIZE_MAX ? culprit : count - 1;
    *error = (struct pattern_error){
        .index = index,
        .length = texts[index].len,
        .cause = alone ? "this pattern needs too large an automaton"
                       : "this key's patterns together need too large an automaton",
        .help = "the limit is 65,535 states; use smaller counts, and none after a `.*`",
        .too_large = true};
    return false;
}

static bool read_patterns(struct compiler *compiler, enum pattern_dialect dialect,
                          const struct str *texts, size_t count, struct pattern_error *error)
{
    struct workspace *workspace = &compiler->workspace;
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        const struct pattern *tree = parse_pattern(workspace->arena, dialect, texts[i], error);
        if (!tree) {
            error->index = i;
            return false;
        }
        size += tree->size;
        if (size > PATTERN_MAX_SIZE)
            return too_large(texts, count, tree->size > PATTERN_MAX_SIZE ? i : SIZE_MAX, error);
        workspace->work_left += (int64_t)texts[i].len * WORK_PER_BYTE;
        add_branches(compiler, tree, i);
    }
    return true;
}

static bool build_tables(struct arena *arena, struct compiler *compiler,
                         struct automaton *automaton)
{
    struct workspace *workspace = &compiler->workspace;
    struct dfa dfa;
    find_alphabet(workspace->arena, &compiler->branches, &workspace->alphabet);
    return build_union(compiler, 0, compiler->branches.count, &dfa) &&
           tabulate(arena, workspace, &dfa, automaton);
}

static bool over_budget(const struct str *texts, size_t count, struct pattern_error *error)
{
    *error = (struct pattern_error){
        .index = count - 1,
        .length = texts[count - 1].len,
        .cause = "the policy's patterns together take more than the limit of work to compile",
        .help = "use smaller counts, and none around a part that may be empty, as in `(a?){2000}`",
        .too_large = true};
    return false;
}

bool compile_within(struct arena *arena, struct budget *budget, enum pattern_dialect dialect,
                    const struct str *texts, size_t count, struct automaton *automaton,
                    struct pattern_error *error)
{
    *automaton = (struct automaton){0};
    if (!count)
        return true;
    struct arena scratch = {0};
    struct compiler compiler = {.workspace = {.arena = &scratch, .work_left = WORK_AT_LEAST},
                                .culprit = SIZE_MAX};
    bool compiled = read_patterns(&compiler, dialect, texts, count, error) &&
                    (build_tables(arena, &compiler, automaton) ||
                     too_large(texts, count, compiler.culprit, error));
    arena_free(&scratch);
    spend(budget, WORK_OF_A_TABLE + WORK_AT_LEAST - compiler.workspace.work_left);
    return compiled && (!is_spent(budget) || over_budget(texts, count, error));
}

bool compile_tree(struct arena *arena, struct budget *budget, const struct pattern *tree,
                  struct automaton *automaton)
{
    struct arena scratch = {0};
    struct compiler compiler = {.workspace = {.arena = &scratch, .work_left = WORK_AT_LEAST}};
    *automaton = (struct automaton){0};
    add_branches(&compiler, tree, 0);
    bool compiled = build_tables(arena, &compiler, automaton);
    spend(budget, WORK_OF_A_TABLE + WORK_AT_LEAST - compiler.workspace.work_left);
    arena_free(&scratch);
    return compiled;
}

bool compile_patterns(struct arena *arena, enum pattern_dialect dialect, const struct str *texts,
                      size_t count, struct automaton *automaton, struct pattern_error *error)
{
    return compile_within(arena, NULL, dialect, texts, count, automaton, error);
}

static bool compile_path_word(struct arena *arena, struct budget *budget,
                              const struct written_word *written, struct automaton *automaton,
                              struct pattern_error *error)
{
    struct glob glob;
    if (!parse_glob(arena, str_from(written->glob), &glob, error))
        return false;
    bool is_built = compile_glob(arena, budget, &glob, automaton);
    if (is_spent(budget))
        return over_budget(&written->text, 1, error);
    if (is_built && automaton->next)
        return true;
    *error = (struct pattern_error){
        .length = written->text.len,
        .too_large = !is_built,
        .cause =
            is_built ? "this pattern matches nothing" : "this pattern needs too large an automaton",
        .help = is_built ? "take an alternative out of the `!(...)`"
                         : "use fewer wildcards, above all after a `*` or a `**`"};
    return false;
}

static bool compile_word(struct arena *arena, struct budget *budget,
                         const struct written_word *written, struct word *word,
                         struct pattern_error *error)
{
    *word = (struct word){.kind = written->kind,
                          .repeats = written->repeats,
                          .prefix = written->prefix,
                          .directory = written->directory,
                          .glob = written->glob};
    if (word->kind == WORD_PATTERN)
        return compile_within(arena, budget, DIALECT_REGEX, &written->text, 1, &word->pattern,
                              error);
    return !word->glob || compile_path_word(arena, budget, written, &word->pattern, error);
}

bool compile_form(struct arena *arena, struct budget *budget, enum words_use use, struct str value,
                  struct form *form, struct pattern_error *error)
{
    struct written_words written = {0};
    if (!split_words(arena, use, value, &written, error))
        return false;
    struct word *words = ARENA_NEW(arena, struct word, written.count);
    for (size_t i = 0; i < written.count; i++) {
        const struct written_word *word = &written.items[i];
        if (!compile_word(arena, budget, word, &words[i], error)) {
            error->offset += (size_t)(word->text.ptr - value.ptr);
            return false;
        }
    }
    *form = (struct form){words, (uint32_t)written.count};
    return true;
}
