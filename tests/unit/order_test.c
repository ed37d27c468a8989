/* Every key reaches the order, and every field of the order reaches a launcher. The policies come
 * from the table of keys, so a new key is tested without a change here. */
#include "compiler/emit/packed_order.h"
#include "compiler/emit/sources.h"
#include "compiler/lower/lower.h"
#include "compiler/policy/keys.h"
#include "runtime/order/match.h"
#include "tests/unit/loading.h"

#include <dlfcn.h>

/* The following functions spell out all that a value holds, and nothing if it is zero. They share
 * no code with the emitter. */

static const char *spell_bytes(const void *bytes, size_t length)
{
    struct buffer out = {.arena = &arena};
    if (length)
        buffer_hex(&out, (struct str){bytes, length});
    return buffer_text(&out).ptr;
}

static const char *spell_number(uint64_t value)
{
    return value ? textf("%llu", (unsigned long long)value) : "";
}

static const char *spell_string(const char *value)
{
    return value ? textf("<%s>", value) : "";
}

static const char *spell_setting(struct setting value)
{
    return textf("%s%s", value.set ? "set " : "", spell_number(value.value));
}

static const char *spell_list(struct list value)
{
    const char *text = "";
    FOR_EACH (item, value)
        text = textf("%s<%s>", text, item);
    return text;
}

static const char *spell_table(struct table value)
{
    return textf("%s%s", spell_list((struct list){value.text, value.count}),
                 spell_bytes(value.slots, 2 * sizeof *value.slots * value.count));
}

static const char *spell_numbers(struct numbers value)
{
    return spell_bytes(value.items, sizeof *value.items * value.count);
}

static const char *spell_filter(struct filter value)
{
    return spell_bytes(value.instructions, sizeof *value.instructions * value.count);
}

static const char *spell_automaton(struct automaton value)
{
    if (!value.next)
        return "";
    return textf(
        "%s %s %s", spell_bytes(value.classes, UINT8_MAX + 1),
        spell_bytes(value.next, sizeof *value.next * value.state_count * value.class_count),
        spell_bytes(value.accepting, value.state_count));
}

static const char *spell_names(struct names value)
{
    return textf("%s%s", spell_table(value.exact), spell_automaton(value.wildcards));
}

static const char *spell_forms(struct forms value)
{
    const char *text = "";
    for (uint32_t i = 0; i < value.count; i++) {
        text = textf("%s;", text);
        for (uint32_t j = 0; j < value.items[i].count; j++) {
            const struct word *word = &value.items[i].words[j];
            text = textf("%s(%d,%d,%s,%s,%s,%s)", text, (int)word->kind, word->repeats,
                         spell_automaton(word->pattern), spell_string(word->prefix),
                         spell_string(word->directory), spell_string(word->glob));
        }
    }
    return text;
}

static const char *spell_path_patterns(struct path_patterns value)
{
    const char *text = "";
    for (const struct path_pattern *item = value.items; value.count--; item++)
        text = textf("%s(%s,%s,%d,%s,%s,%d)", text, item->written, item->directory, item->hides,
                     spell_automaton(item->rest), spell_list(item->regexes), item->floats);
    return text;
}

#define SPELL(value) \
    _Generic((value), \
        bool: spell_number, \
        uint32_t: spell_number, \
        uint64_t: spell_number, \
        const char *: spell_string, \
        struct setting: spell_setting, \
        struct list: spell_list, \
        struct table: spell_table, \
        struct numbers: spell_numbers, \
        struct automaton: spell_automaton, \
        struct forms: spell_forms, \
        struct path_patterns: spell_path_patterns, \
        struct names: spell_names, \
        struct filter: spell_filter)(value)

#define NAME_OF_FIELD(type, name) #name,
static const char *const order_fields[] = {ORDER_FIELDS(NAME_OF_FIELD) "parts"};

struct spelling {
    const char *fields[COUNT_OF(order_fields)];
};

static const char *spell_parts(const struct parts *parts)
{
    const char *text = "";
#define SPELL_PART(type, name) text = textf("%s%s", text, parts->name ? #name " " : "");
    PARTS(SPELL_PART)
    return text;
}

static struct spelling spell_order(const struct order *order)
{
#define SPELL_FIELD(type, name) SPELL(order->name),
    return (struct spelling){{ORDER_FIELDS(SPELL_FIELD) spell_parts(&order->parts)}};
}

/* A policy and its order. */
struct sample {
    const char *text;
    const struct policy *policy;
    const struct target *target;
    struct order order;
};

struct samples {
    ARRAY_OF(struct sample);
};

/* Leaves out a policy that is not valid. */
static void add_sample(struct samples *samples, const char *text, const struct target *target)
{
    const struct loaded_policy *loaded = load(text);
    struct sample sample = {.text = text, .policy = &loaded->policy, .target = target};
    if (loaded->status == LOAD_OK && !lower_policy(&arena, sample.policy, target, &sample.order))
        ARRAY_PUSH(&arena, samples, sample);
}

static void add_lines(struct samples *samples, const struct key *key, const char *lines)
{
    const char *text =
        *key->section ? textf(WHOLE "[%s]\n%s\n", key->section, lines) : textf("%s\n" WHOLE, lines);
    add_sample(samples, text, &x86_64_linux_target);
}

/* Returns the key's example, less the lines that set the key itself. */
static const char *surroundings_of(const struct key *key)
{
    const char *kept = "";
    char *rest = textf("%s", key->right);
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (!str_starts_with(str_from(line), textf("%s ", key->name)))
            kept = textf("%s%s\n", kept, line);
    return kept;
}

/* Returns policies that differ only in this key: one for each of its words, or else its example
 * with and without it. */
static struct samples samples_of(const struct key *key)
{
    struct samples samples = {0};
    const char *const *words = key->kind == VALUE_BOOLEAN ? WORDS("true", "false") : key->words;
    put_file("common.policy", "[args]\nallow = common\n");
    if (!words) {
        add_lines(&samples, key, key->right);
        add_lines(&samples, key, surroundings_of(key));
        const char *last_line = strrchr(key->right, '\n');
        if (samples.count < 2 && last_line) /* the other lines need an entry of this list */
            add_lines(&samples, key, textf("%.*s", (int)(last_line - key->right), key->right));
    }
    for (; words && *words; words++)
        add_lines(&samples, key, textf("%s = %s", key->name, *words));
    if (key->kind == VALUE_OUTLET)
        add_lines(&samples, key, textf("%s = /a/file", key->name));
    return samples;
}

/* The digest follows the policy's text, whether or not anything is enforced. */
static bool launch_alike(struct order one, struct order other)
{
    one.policy_sha256 = other.policy_sha256 = NULL;
    one.admitted = other.admitted = NULL;
    struct spelling left = spell_order(&one), right = spell_order(&other);
    for (size_t i = 0; i < COUNT_OF(order_fields); i++)
        if (strcmp(left.fields[i], right.fields[i]) != 0)
            return false;
    return true;
}

static void changing_any_key_changes_the_order(void)
{
    FOR_EACH_KEY (key) {
        struct samples samples = samples_of(key);
        if (samples.count < 2)
            fail_test("the example of %s must be valid with and without it", key->name);
        for (size_t i = 0; i < samples.count; i++)
            for (size_t j = 0; j < i; j++)
                if (launch_alike(samples.items[i].order, samples.items[j].order))
                    fail_test("%s is not lowered: the order of\n%s\nis that of\n%s", key->name,
                              samples.items[i].text, samples.items[j].text);
    }
}

static void no_number_is_too_large_for_its_field(void)
{
    FOR_EACH_KEY (key)
        if (key->into.type == FIELD_NUMBER_32 || key->into.type == FIELD_NUMBERS)
            assert_in_range(key->most, 0, UINT32_MAX);
}

/* Returns samples that, between them, leave no field of the order at zero. */
static struct samples all_samples(void)
{
    struct samples all = {0};
    add_sample(&all, WHOLE "[args]\nform =\nform = -o{write:out} {read:in} a+ ...\nallow =\n",
               &x86_64_linux_target);
    add_sample(&all, WHOLE "[fs]\nhide = **/a/!(b)\n", &aarch64_macos_target);
    assert_int_equal(all.count, 2);
    pin_order(&all.items[0].order, repeated("5", 64));
    FOR_EACH_KEY (key) {
        struct samples samples = samples_of(key);
        for (size_t i = 0; i < samples.count; i++)
            ARRAY_PUSH(&arena, &all, samples.items[i]);
    }
    return all;
}

/* Compiles one order.c with all of the orders, as order_0 and so on, and loads it. */
static void *compile_orders(const struct samples *samples)
{
    struct buffer source = {.arena = &arena};
    buffer_append(&source, order_source(&arena, STR("0")));
    buffer_puts(&source,
                "#define STUB(type, name) const struct type { int x; } type;\nPARTS(STUB)\n");
    for (size_t i = 0; i < samples->count; i++) {
        const struct sample *sample = &samples->items[i];
        buffer_printf(&source, "const struct order order_%zu = {\n%s};\n", i,
                      order_members(&arena, sample->policy, sample->target, &sample->order).ptr);
    }
    put_file("order.c", buffer_text(&source).ptr);
    sh_ok("cc -std=c11 -Werror=override-init -shared -fPIC -o order.so order.c");
    void *library = dlopen(in_test("order.so"), RTLD_NOW);
    assert_non_null(library);
    return library;
}

/* A field that is not emitted would be enforced by `run`, and silently not by a launcher. */
static void a_compiled_order_equals_the_lowered_one_in_every_field(void)
{
    need_command("cc");
    struct samples samples = all_samples();
    void *library = compile_orders(&samples);
    bool was_set[COUNT_OF(order_fields)] = {0};
    for (size_t i = 0; i < samples.count; i++) {
        const struct order *compiled = dlsym(library, textf("order_%zu", i));
        struct order lowered = samples.items[i].order;
        /* Only a launcher has these two. */
        assert_contains(lowered.info = compiled->info, lowered.policy_sha256);
        assert_contains(lowered.canonical = compiled->canonical, lowered.policy_sha256);
        struct spelling expected = spell_order(&lowered), found = spell_order(compiled);
        for (size_t field = 0; field < COUNT_OF(order_fields); field++) {
            was_set[field] |= *expected.fields[field] != '\0';
            if (strcmp(expected.fields[field], found.fields[field]) != 0)
                fail_test("%s is %s, not %s, in\n%s", order_fields[field], found.fields[field],
                          expected.fields[field], samples.items[i].text);
        }
    }
    dlclose(library);
    for (size_t field = 0; field < COUNT_OF(order_fields); field++)
        if (!was_set[field])
            fail_test("no policy here sets the order's %s", order_fields[field]);
}

/* Returns how many words of the bytes still point into the memory in which they were made. */
static size_t count_stray_pointers(struct str bytes, const struct order *order)
{
    const uintptr_t near = (uintptr_t)order->policy_sha256, reach = (uintptr_t)1 << 24;
    size_t count = 0;
    for (size_t at = sizeof order->parts; at + sizeof near <= bytes.len; at += sizeof near) {
        uintptr_t word;
        memcpy(&word, bytes.ptr + at, sizeof word);
        count += word > near - reach && word < near + reach;
    }
    return count;
}

/* The same for the library, whose runner is another process. */
static void a_packed_order_equals_the_lowered_one_in_every_field(void)
{
    struct samples samples = all_samples();
    for (size_t i = 0; i < samples.count; i++) {
        const struct order *lowered = &samples.items[i].order;
        struct packed_order packed = pack_order(&arena, lowered);
        assert_int_equal(count_stray_pointers(packed.bytes, lowered), 0);
        char *copy = memcpy(test_memory(packed.bytes.len), packed.bytes.ptr, packed.bytes.len);
        struct spelling expected = spell_order(lowered),
                        found = spell_order(unpack_order(copy, packed.pointers, &lowered->parts));
        for (size_t field = 0; field < COUNT_OF(order_fields); field++)
            assert_string_equal(found.fields[field], expected.fields[field]);
    }
}

TESTS(TEST(changing_any_key_changes_the_order), TEST(no_number_is_too_large_for_its_field),
      TEST(a_compiled_order_equals_the_lowered_one_in_every_field),
      TEST(a_packed_order_equals_the_lowered_one_in_every_field))
