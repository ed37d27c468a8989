/* The normaliser, the path set, the path map and the memory that they live in. Each is also
 * compared with a naive model, on random input from POSTERN_TEST_SEED. */
#include "compiler/base/array.h"
#include "runtime/base/path.h"
#include "runtime/base/path_map.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

static unsigned seed;

static void start_seed(void)
{
    const char *text = getenv("POSTERN_TEST_SEED");
    seed = text ? (unsigned)strtoul(text, NULL, 10) : 1;
}

static size_t random_below(size_t limit)
{
    return (size_t)rand_r(&seed) / 7 % limit;
}

/* Some of the names start with others, which a comparison of bytes alone would get wrong. */
static const char *random_path(void)
{
    static const char *const names[] = {"a", "ab", "a.b"};
    const char *path = "";
    for (size_t depth = random_below(5); depth; depth--)
        path = formatted("%s/%s", path, names[random_below(COUNT_OF(names))]);
    return *path ? path : "/";
}

static bool model_within(const char *path, const char *directory)
{
    const char *start = strcmp(directory, "/") == 0 ? "/" : formatted("%s/", directory);
    return strncmp(formatted("%s/", path), start, strlen(start)) == 0;
}

static void a_normal_path_has_no_needless_part(void)
{
    static const char *const cases[][3] = {/* the path, with its steps kept, and with them taken */
                                           {"", ".", "."},
                                           {"./", ".", "."},
                                           {"//", "/", "/"},
                                           {"/a//b/./c/", "/a/b/c", "/a/b/c"},
                                           {"/a/../b", "/a/../b", "/b"},
                                           {"/../..", "/../..", "/"},
                                           {"a/..", "a/..", "."},
                                           {"a/../../b", "a/../../b", "../b"},
                                           {"../../a/..", "../../a/..", "../.."},
                                           {".../..a/.b", ".../..a/.b", ".../..a/.b"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(path_normal(cases[i][0], STEPS_KEPT), cases[i][1]);
        assert_string_equal(path_normal(cases[i][0], STEPS_TAKEN), cases[i][2]);
    }
}

static const char *model_normal(const char *path, enum parent_steps steps)
{
    const char *kept[16], *joined = "";
    size_t count = 0;
    char *rest = formatted("%s", path);
    for (const char *name; (name = strsep(&rest, "/"));) {
        bool steps_up = steps == STEPS_TAKEN && strcmp(name, "..") == 0;
        if (steps_up && count && strcmp(kept[count - 1], "..") != 0)
            count--;
        else if (*name && strcmp(name, ".") != 0 && !(steps_up && *path == '/'))
            kept[count++] = name;
    }
    for (size_t i = 0; i < count; i++)
        joined = formatted("%s/%s", joined, kept[i]);
    if (!count)
        return *path == '/' ? "/" : ".";
    return *path == '/' ? joined : joined + 1;
}

static void the_normaliser_agrees_with_a_stack_of_names(void)
{
    start_seed();
    for (int round = 0; round < 20000; round++) {
        struct memory_mark mark = mark_memory();
        char path[16] = "";
        for (size_t length = random_below(sizeof path); length--;)
            path[length] = "//..a"[random_below(5)];
        for (enum parent_steps steps = STEPS_KEPT; steps <= STEPS_TAKEN; steps++)
            if (strcmp(path_normal(path, steps), model_normal(path, steps)) != 0)
                fail_test("%s became %s", path, path_normal(path, steps));
        release_memory(mark);
    }
}

static void a_set_keeps_each_path_once_with_its_value(void)
{
    enum { COUNT = 5000 };
    static int values[COUNT];
    struct path_set set = {0};
    assert_null(outermost_over(&set, "/a"));
    for (int i = 0; i < COUNT; i++)
        path_set_add(&set, textf("/d/%d", i))->value = &values[i];
    for (int i = 0; i < COUNT; i++) {
        assert_ptr_equal(path_set_add(&set, textf("/d/%d", i))->value, &values[i]);
        assert_ptr_equal(innermost_over(&set, textf("/d/%d/x", i))->value, &values[i]);
        assert_string_equal(set.members.items[i], textf("/d/%d", i));
    }
    assert_int_equal(set.members.count, COUNT);
    assert_null(outermost_over(&set, "/d"));
}

static void check_walk(const struct path_set *set, const char *path)
{
    size_t expected = 0, found = 0;
    for (size_t i = 0; i < set->members.count; i++) {
        bool is_within = model_within(path, set->members.items[i]);
        assert_int_equal(path_within(path, set->members.items[i]), is_within);
        expected += is_within;
    }
    struct path_walk walk = {.set = set, .path = path};
    const struct path_member *first = NULL, *last = NULL;
    for (const struct path_member *member; (member = next_over(&walk)); found++) {
        assert_true(model_within(path, member->path));
        assert_true(!last || strlen(member->path) > strlen(last->path));
        first = first ? first : member;
        last = member;
    }
    assert_int_equal(found, expected);
    assert_ptr_equal(outermost_over(set, path), first);
    assert_ptr_equal(innermost_over(set, path), last);
}

static void a_walk_finds_what_a_search_of_all_members_does(void)
{
    start_seed();
    for (int round = 0; round < 500; round++) {
        struct memory_mark mark = mark_memory();
        struct path_set set = {0};
        for (size_t count = random_below(60); count; count--) {
            path_set_add(&set, random_path());
            check_walk(&set, random_path());
        }
        release_memory(mark);
    }
}

struct line {
    enum path_rule_kind kind;
    const char *path;
};

static struct path_map map_of(const struct line *lines, size_t count)
{
    struct path_map map = {0};
    for (size_t i = 0; i < count; i++)
        path_map_add(&map, lines[i].kind, lines[i].path, &lines[i]);
    return map;
}

static void grants_nest_as_the_manual_says(void)
{
    static const struct line lines[] = {
        {PATH_WRITABLE, "/w"},    {PATH_READ_ONLY, "/w/hooks"},  {PATH_WRITABLE, "/w/hooks/tmp"},
        {PATH_HIDDEN, "/w/env"},  {PATH_WRITABLE, "/w/env/a"},   {PATH_READABLE, "/w/lib"},
        {PATH_TMPFS, "/w/cache"}, {PATH_READABLE, "/w/cache/a"}, {PATH_SOCKET, "/run/s"},
        {PATH_SOCKET, "/w/env/s"}};
    static const struct {
        const char *path;
        enum path_access access;
        size_t line;
    } cases[] = {{"/w", MAY_WRITE, 0},           {"/w/hooksx", MAY_WRITE, 0},
                 {"/w/hooks/a", MAY_READ, 1},    {"/w/hooks/tmp/a", MAY_WRITE, 2},
                 {"/w/env/a/b", MAY_NOTHING, 3}, {"/w/lib/a", MAY_WRITE, 0},
                 {"/w/cache/b", MAY_NOTHING, 6}, {"/w/cache/a", MAY_READ, 7}};
    struct path_map map = map_of(lines, COUNT_OF(lines));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct path_answer answer = path_map_ask(&map, cases[i].path);
        assert_int_equal(answer.access, cases[i].access);
        assert_ptr_equal(answer.rule->line, &lines[cases[i].line]);
        assert_ptr_equal(answer.write_grant->line, &lines[0]);
        assert_int_equal(is_carved_out(answer), cases[i].line == 1);
    }
    assert_true(path_map_ask(&map, "/run/s").may_connect);
    assert_int_equal(path_map_ask(&map, "/run/s").access, MAY_NOTHING);
    assert_false(path_map_ask(&map, "/w/env/s").may_connect ||
                 path_map_ask(&map, "/w").may_connect);
    assert_null(path_map_ask(&map, "/").rule);
    assert_int_equal(path_map_ask(&(struct path_map){0}, "/w").access, MAY_NOTHING);
}

static void the_first_of_two_equal_rules_is_kept_and_rules_keep_their_order(void)
{
    static const struct line lines[] = {
        {PATH_WRITABLE, "/b"}, {PATH_READABLE, "/a"}, {PATH_HIDDEN, "/b"}, {PATH_WRITABLE, "/b"}};
    struct path_map map = map_of(lines, COUNT_OF(lines));
    const struct path_rule *rule = map.first;
    for (size_t i = 0; i < 3; i++, rule = rule->next)
        assert_ptr_equal(rule->line, &lines[i]);
    assert_null(rule);
    assert_true(is_decided_by(path_map_ask(&map, "/b"), PATH_HIDDEN));
}

/* Of each kind, the lengths of the longest and the shortest rule over a path, or 0. */
struct depths {
    size_t deepest[PATH_SOCKET + 1], shallowest[PATH_SOCKET + 1];
};

static struct depths depths_over(const struct line *lines, size_t count, const char *path)
{
    struct depths depths = {0};
    for (const struct line *line = lines; line < lines + count; line++) {
        size_t length = strlen(line->path), *shallowest = &depths.shallowest[line->kind];
        if (!model_within(path, line->path))
            continue;
        if (length > depths.deepest[line->kind])
            depths.deepest[line->kind] = length;
        if (!*shallowest || length < *shallowest)
            *shallowest = length;
    }
    return depths;
}

/* The manual's sentences, as comparisons of depth. A tie goes to the rule that takes away. */
static void check_answer(struct path_answer answer, struct depths depths)
{
    const size_t *deepest = depths.deepest, tmpfs = deepest[PATH_TMPFS];
    bool is_hidden = deepest[PATH_HIDDEN] > 0;
    bool writes =
        deepest[PATH_WRITABLE] > tmpfs && deepest[PATH_WRITABLE] > deepest[PATH_READ_ONLY];
    bool reads = deepest[PATH_WRITABLE] > tmpfs || deepest[PATH_READ_ONLY] > tmpfs ||
                 deepest[PATH_READABLE] > tmpfs || (tmpfs && deepest[PATH_SOCKET] > tmpfs);
    assert_int_equal(answer.access, is_hidden || !reads ? MAY_NOTHING
                                    : writes            ? MAY_WRITE
                                                        : MAY_READ);
    assert_int_equal(is_decided_by(answer, PATH_HIDDEN), is_hidden);
    assert_int_equal(is_decided_by(answer, PATH_TMPFS), tmpfs && !is_hidden && !reads);
    assert_int_equal(is_carved_out(answer), !is_hidden && !writes && deepest[PATH_WRITABLE] &&
                                                deepest[PATH_READ_ONLY] > tmpfs);
    assert_int_equal(answer.may_connect, !is_hidden && deepest[PATH_SOCKET] && (reads || !tmpfs));
    assert_int_equal(answer.is_granted, deepest[PATH_WRITABLE] || deepest[PATH_READ_ONLY] ||
                                            deepest[PATH_READABLE] || deepest[PATH_SOCKET]);
    assert_int_equal(answer.write_grant ? strlen(answer.write_grant->path) : 0,
                     depths.shallowest[PATH_WRITABLE]);
}

static void the_map_agrees_with_a_search_of_all_rules(void)
{
    int seen[MAY_WRITE + 1] = {0};
    start_seed();
    for (int round = 0; round < 3000; round++) {
        struct memory_mark mark = mark_memory();
        struct line lines[12];
        size_t count = random_below(COUNT_OF(lines) + 1);
        for (size_t i = 0; i < count; i++)
            lines[i] =
                (struct line){(enum path_rule_kind)random_below(PATH_SOCKET + 1), random_path()};
        struct path_map map = map_of(lines, count);
        for (int question = 0; question < 10; question++) {
            const char *path = random_path();
            struct path_answer answer = path_map_ask(&map, path);
            check_answer(answer, depths_over(lines, count, path));
            seen[answer.access]++;
        }
        release_memory(mark);
    }
    assert_true(seen[MAY_NOTHING] > 1000 && seen[MAY_READ] > 1000 && seen[MAY_WRITE] > 1000);
}

static bool is_filled_with(const char *bytes, size_t length, char byte)
{
    return !length || (bytes[0] == byte && memcmp(bytes, bytes + 1, length - 1) == 0);
}

/* Fills each piece with its depth. The largest are larger than a block. */
static void allocate_nested(char depth)
{
    struct memory_mark mark = mark_memory();
    size_t sizes[3];
    char *pieces[COUNT_OF(sizes)];
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        sizes[i] = random_below((size_t)1 << random_below(22));
        pieces[i] = allocate(sizes[i]);
        assert_int_equal((uintptr_t)pieces[i] % sizeof(uint64_t), 0);
        assert_true(is_filled_with(pieces[i], sizes[i], 0));
        memset(pieces[i], depth, sizes[i]);
        if (depth > 1)
            allocate_nested((char)(depth - 1));
    }
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_true(is_filled_with(pieces[i], sizes[i], depth));
    release_memory(mark);
}

static void released_memory_is_used_again_and_the_rest_is_untouched(void)
{
    start_seed();
    struct memory_mark mark = mark_memory();
    const char *first = allocate(1);
    release_memory(mark);
    allocate_nested(5);
    assert_ptr_equal(allocate(1), first);
}

/* This is null unless the test is built with ASan. */
__attribute__((weak)) int __asan_address_is_poisoned(const volatile void *address);

static void asan_sees_past_the_end_of_a_piece_and_into_a_released_one(void)
{
    if (!__asan_address_is_poisoned)
        skip_because("it needs SANITIZE=1");
    static const size_t sizes[] = {1, 8, 13, 64 << 10, 3 << 20};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct memory_mark mark = mark_memory();
        const char *piece = allocate(sizes[i]);
        allocate(1);
        assert_false(__asan_address_is_poisoned(piece + sizes[i] - 1));
        assert_true(__asan_address_is_poisoned(piece + sizes[i]));
        release_memory(mark);
        assert_true(__asan_address_is_poisoned(piece));
    }
}

TESTS(TEST(a_normal_path_has_no_needless_part), TEST(the_normaliser_agrees_with_a_stack_of_names),
      TEST(a_set_keeps_each_path_once_with_its_value),
      TEST(a_walk_finds_what_a_search_of_all_members_does), TEST(grants_nest_as_the_manual_says),
      TEST(the_first_of_two_equal_rules_is_kept_and_rules_keep_their_order),
      TEST(the_map_agrees_with_a_search_of_all_rules),
      TEST(released_memory_is_used_again_and_the_rest_is_untouched),
      TEST(asan_sees_past_the_end_of_a_piece_and_into_a_released_one))
