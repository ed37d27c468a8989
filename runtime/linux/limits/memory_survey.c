/* Each process's share of what it maps. smaps_rollup would be shorter, but it does not say which
 * files are mapped, and before Linux 5.3 not even which pages are anonymous. */
#include "runtime/linux/limits/memory.h"

struct mapping {
    char link[48]; /* in /proc/ID */
    uint64_t device, inode;
    int64_t share, anonymous, swapped, swapped_share;
};

struct mapping_survey {
    struct process_memory *process;
    struct mapping mapping;
    int64_t whole_files;
};

static struct text mapping_path;

static void begin_mapping(struct mapping *mapping, const char *line)
{
    enum { PERMISSIONS = 1, DEVICE = 3, INODE, PATH };
    const char *minor = after_prefix(field_at(line, DEVICE), "00:");
    *mapping = (struct mapping){.link = "map_files/",
                                .device = minor ? unnamed_device(read_hex(minor)) : 0,
                                .inode = (uint64_t)number_at(line, INODE)};
    memcpy(mapping->link + strlen(mapping->link), line,
           (size_t)(field_at(line, PERMISSIONS) - line - 1));
    if (memory_device_of(mapping->device) == KERNELS_TMPFS &&
        after_prefix(field_at(line, PATH), "/SYSV"))
        mapping->device = SEGMENT_DEVICE;
}

/* A file in the host's tmpfs that is only read is an ordinary file. Only root can follow the link,
 * and so see the pages of a shared mapping that no process has touched. */
static void add_mapped_file(struct mapping_survey *survey, int64_t share, bool can_write)
{
    const struct mapping *mapping = &survey->mapping;
    enum memory_device kind = memory_device_of(mapping->device);
    if (kind == KERNELS_TMPFS && mapping->device != SEGMENT_DEVICE)
        survey->whole_files += count_unnamed_file(
            OS_HERE, proc_file(&mapping_path, survey->process->thread, mapping->link));
    if ((kind == KERNELS_TMPFS || (kind == HOSTS_TMPFS && can_write)) &&
        !is_counted(mapping->device, mapping->inode))
        survey->process->mapped += share;
}

/* Where a mapping has pages of both kinds, its share is taken for anonymous as far as it can be. */
static void end_mapping(struct mapping_survey *survey, const char *flags)
{
    const struct mapping *mapping = &survey->mapping;
    int64_t anonymous_share = smaller(mapping->share, mapping->anonymous);
    bool is_shared = false;
    for (; *flags; flags = field_at(flags, 1))
        is_shared |= after_prefix(flags, "sh") != NULL;
    int64_t swapped_away = mapping->swapped - mapping->swapped_share;
    survey->process->discount +=
        mapping->anonymous - anonymous_share + (is_shared ? 0 : swapped_away);
    add_mapped_file(survey, mapping->share - anonymous_share, is_shared);
}

static void read_mapping_line(void *context, const char *line)
{
    struct mapping_survey *survey = context;
    struct mapping *mapping = &survey->mapping;
    if (*line < 'A' || *line > 'Z')
        begin_mapping(mapping, line);
    add_labelled(&mapping->share, line, "Pss:");
    add_labelled(&mapping->anonymous, line, "Anonymous:");
    add_labelled(&mapping->swapped, line, "Swap:");
    add_labelled(&mapping->swapped_share, line, "SwapPss:");
    if (after_prefix(line, "VmFlags:"))
        end_mapping(survey, line);
}

/* A process whose mappings cannot be read is taken to share nothing. */
static int64_t survey_mappings(struct process_memory *process)
{
    struct mapping_survey survey = {.process = process};
    int64_t all_mapped = process->mapped;
    process->discount = process->mapped = 0;
    int64_t result =
        visit_lines(proc_file(&mapping_path, process->thread, "smaps"), read_mapping_line, &survey);
    if (result < 0)
        process->mapped = all_mapped;
    /* Only one thread may have ended, and then the next survey asks another. */
    if (result == -ENOENT || result == -ESRCH || (result == 0 && !*survey.mapping.link))
        process->id = 0;
    return survey.whole_files;
}

int64_t survey_memory(const struct run *run, struct tree_memory *tree, int64_t page_size)
{
    int64_t whole_files = count_memory_files(run, tree, page_size);
    FOR_EACH_PROCESS (process, tree)
        if (!process->is_borrowing)
            whole_files += survey_mappings(process);
    return whole_files;
}
