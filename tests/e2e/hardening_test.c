/* What a launcher's ELF file must and must not hold, from each toolchain. */
#include "tests/support/support.h"

#include <elf.h>
#include <string.h>

enum { KIB = 1024 };

struct image {
    const char *bytes;
    size_t length;
    const Elf64_Ehdr *header;
    const Elf64_Phdr *segments;
};

static struct image build_image(const char *policy, const char *flags)
{
    sh_ok("postern build %s -o L %s", shell_word(policy), flags);
    struct image image = {0};
    image.bytes = get_bytes("L", &image.length);
    image.header = (const void *)image.bytes;
    assert_memory_equal(image.header->e_ident, ELFMAG, SELFMAG);
    image.segments = (const void *)(image.bytes + image.header->e_phoff);
    return image;
}

static struct image build_gate(const char *flags)
{
    return build_image(in_source("examples/git-status.policy"), flags);
}

static struct image build_confined(const char *flags)
{
    put_file("p.policy", "[exec]\nprogram = sh\n[fs]\nread_only = /opt\nread_write = .\n");
    return build_image("p.policy", flags);
}

static const Elf64_Phdr *find_segment(struct image image, uint32_t type)
{
    for (int index = 0; index < image.header->e_phnum; index++)
        if (image.segments[index].p_type == type)
            return &image.segments[index];
    return NULL;
}

static const Elf64_Phdr *segment(struct image image, uint32_t type)
{
    const Elf64_Phdr *found = find_segment(image, type);
    if (!found)
        fail_test("there is no segment of type %#x", type);
    return found;
}

static uint64_t dynamic_value(struct image image, int64_t tag)
{
    const Elf64_Dyn *entry = (const void *)(image.bytes + segment(image, PT_DYNAMIC)->p_offset);
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

static void assert_segments_are_apart(struct image image, uint64_t page_size)
{
    uint64_t next_page = 0;
    int count = 0;
    for (int index = 0; index < image.header->e_phnum; index++) {
        const Elf64_Phdr *load = &image.segments[index];
        if (load->p_type != PT_LOAD)
            continue;
        assert_int_not_equal(load->p_flags & (PF_W | PF_X), PF_W | PF_X);
        assert_int_equal(load->p_vaddr % page_size, load->p_offset % page_size);
        assert_true(load->p_vaddr / page_size >= next_page);
        next_page = (load->p_vaddr + load->p_memsz + page_size - 1) / page_size;
        count++;
    }
    assert_int_equal(count, 3);
}

/* The launcher applies its own relocations, of one kind, and then protects what they changed. */
static void assert_relocations_are_protected(struct image image, uint64_t relative)
{
    const Elf64_Phdr *relro = segment(image, PT_GNU_RELRO);
    const Elf64_Rela *entries = (const void *)(image.bytes + dynamic_value(image, DT_RELA));
    size_t count = dynamic_value(image, DT_RELASZ) / sizeof *entries;
    assert_true(count > 0);
    for (size_t index = 0; index < count; index++) {
        assert_int_equal(entries[index].r_info, relative);
        assert_in_range(entries[index].r_offset, relro->p_vaddr,
                        relro->p_vaddr + relro->p_filesz - 8);
    }
    assert_int_equal(dynamic_value(image, DT_JMPREL), 0);
}

static void assert_protects_branches(struct image image)
{
    const Elf64_Phdr *note = segment(image, PT_GNU_PROPERTY);
    const uint32_t *words = (const void *)(image.bytes + note->p_offset);
    assert_int_equal(note->p_filesz, 8 * sizeof *words);
    assert_int_equal(words[4], GNU_PROPERTY_AARCH64_FEATURE_1_AND);
    assert_int_equal(words[6] & 3,
                     GNU_PROPERTY_AARCH64_FEATURE_1_BTI | GNU_PROPERTY_AARCH64_FEATURE_1_PAC);
}

static void assert_hardened(struct image image)
{
    bool is_arm = image.header->e_machine == EM_AARCH64;
    assert_int_equal(image.header->e_type, ET_DYN);
    assert_null(find_segment(image, PT_INTERP));
    assert_null(find_segment(image, PT_TLS));
    assert_int_equal(dynamic_value(image, DT_NEEDED), 0);
    assert_int_equal(segment(image, PT_GNU_STACK)->p_flags, PF_R | PF_W);
    assert_segments_are_apart(image, is_arm ? 64 * KIB : 4 * KIB);
    assert_relocations_are_protected(image, is_arm ? R_AARCH64_RELATIVE : R_X86_64_RELATIVE);
    if (is_arm)
        assert_protects_branches(image);
    const char *const unwanted[] = {".symtab", ".eh_frame", ".policy", fixture_root()};
    for (size_t index = 0; index < sizeof unwanted / sizeof *unwanted; index++)
        assert_null(memmem(image.bytes, image.length, unwanted[index], strlen(unwanted[index])));
}

static void check_toolchain(const char *flags)
{
    assert_hardened(build_gate(flags));
    assert_hardened(build_confined(flags));
}

static void is_hardened_by_gcc(void)
{
    need_command("gcc");
    check_toolchain("--cc 'cached gcc'");
}

static void is_hardened_by_clang(void)
{
    skip_in(LATER_PASSES);
    need_command("clang");
    check_toolchain("--cc clang");
}

static void is_hardened_by_gcc_for_arm(void)
{
    skip_in(LATER_PASSES);
    need_command("aarch64-linux-gnu-gcc");
    check_toolchain("--target aarch64-linux --cc aarch64-linux-gnu-gcc");
    assert_int_equal(build_gate("--target aarch64-linux").header->e_machine, EM_AARCH64);
}

static void is_hardened_by_clang_for_arm(void)
{
    skip_in(LATER_PASSES);
    need_command("clang");
    need_command("ld.lld");
    check_toolchain("--target aarch64-linux --cc clang");
}

static void is_hardened_by_zig(void)
{
    skip_in(LATER_PASSES);
    need_command("zig");
    set_deadline(300);
    check_toolchain("--target x86_64-linux --cc 'zig cc'");
    check_toolchain("--target aarch64-linux --cc 'zig cc'");
}

static void has_made_its_pointers_read_only_when_the_program_runs(void)
{
    need_root(); /* to read the maps of a process that is not dumpable */
    make_launcher("L", SHELL_POLICY);
    assert_prints(RUN("./L", "grep /L$ /proc/$PPID/maps | head -2 | cut -d' ' -f2"),
                  "r-xp\nr--p\n");
}

TESTS(TEST(is_hardened_by_gcc), TEST(is_hardened_by_clang), TEST(is_hardened_by_gcc_for_arm),
      TEST(is_hardened_by_clang_for_arm), TEST(is_hardened_by_zig),
      TEST(has_made_its_pointers_read_only_when_the_program_runs))
