/* The watcher: when to look, when to survey, and when to kill. */
#include "runtime/linux/broker/broker.h"
#include "runtime/linux/limits/memory.h"

enum {
    MIB = 1 << 20,
    /* One processor clears huge pages about this fast, and a few fill the bus to the memory. */
    BYTES_PER_US = 32 << 10,
    MOST_PROCESSORS = 6,
    IDLE_PROCESSORS = 2, /* that a tree at rest is taken to wake on, so that resting is cheap */
    SHORTEST_WAIT_US = 250,
    SHORTEST_WAIT_IN_RUSH_US = 1000,
    LONGEST_WAIT_US = 1000000,
    LONGEST_TICK_US = 10000,
    AIMED_EXCESS = 8 * MIB,   /* a look comes before the tree can be this far past the limit */
    PAUSING_EXCESS = 16 * MIB /* if it may be this far, it has to wait for the survey */
};

enum { SURVEY_NONE, SURVEY_UNDERWAY, SURVEY_DONE };

struct memory_survey {
    uint32_t state;
    struct tree_memory tree;
    int64_t whole_files, duration_us, ended_us;
    bool has_thread;
};

static struct {
    struct run *run;
    int program;
    int64_t limit, page_size, processors;
    int64_t start; /* what came of starting the thread */
    uint32_t has_tried;
    _Atomic bool is_exceeded;

    struct tree_memory tree;
    struct memory_estimate estimate;
    struct sysinfo host; /* at the last look */
    int64_t cpu_ns;      /* of the processes that were known then */
    int64_t grown_us;    /* when a look last found growth */
    bool has_news; /* the tree has run since the last survey began, which may have missed that */
    bool is_pausing;
    struct text paused;          /* their ids, since a look can miss a process */
    int strikes, survey_strikes; /* of each kind, the last few that were past the limit */

    struct memory_survey survey;
    bool is_real_time; /* and so it need not mind a rush */
    struct memory_rush rush;
} memory_watch;

/* A tree that has not run has not grown. But the clock of a running process can lag by a tick, so
 * one that has just grown is not believed, and for one that has just woken the host's memory tells.
 * Returns whether the tree may have run. */
static bool look_unless_idle(bool must_look)
{
    struct sysinfo host = memory_watch.host;
    int64_t cpu_ns = 0;
    SYS(sysinfo, &host);
    FOR_EACH_PROCESS (process, &memory_watch.tree)
        cpu_ns += cpu_ns_of(process->id);
    int64_t now = os_monotonic_us(), host_growth = host.sharedram - memory_watch.host.sharedram;
    bool is_idle = cpu_ns && cpu_ns == memory_watch.cpu_ns &&
                   now > memory_watch.grown_us + LONGEST_TICK_US &&
                   larger(memory_watch.host.freeram - host.freeram, host_growth) < 4 * MIB;
    if (is_idle && !must_look)
        return false;
    if (!memory_watch.is_real_time)
        mark_host_total(&memory_watch.rush);
    int64_t growth = look_at_tree(&memory_watch.tree, memory_watch.program, memory_watch.page_size);
    note_look(&memory_watch.estimate, &memory_watch.tree, growth, host_growth);
    if (growth > 0 || host_growth > 0)
        memory_watch.grown_us = now;
    memory_watch.host = host;
    memory_watch.cpu_ns = cpu_ns;
    return !is_idle;
}

static void set_survey_state(uint32_t state)
{
    __atomic_store_n(&memory_watch.survey.state, state, __ATOMIC_SEQ_CST);
    wake_waiters(&memory_watch.survey.state);
}

static uint32_t survey_state(void)
{
    return __atomic_load_n(&memory_watch.survey.state, __ATOMIC_SEQ_CST);
}

static void take_survey(void)
{
    struct memory_survey *survey = &memory_watch.survey;
    int64_t start = os_monotonic_us();
    survey->whole_files = survey_memory(memory_watch.run, &survey->tree, memory_watch.page_size);
    survey->ended_us = os_monotonic_us();
    survey->duration_us = survey->ended_us - start;
    set_survey_state(SURVEY_DONE);
}

/* Both threads compete with the tree. Since Linux 6.12 one with a short slice runs sooner. */
static void ask_for_short_slices(void)
{
    struct sched_attr prompt = {.size = sizeof prompt, .sched_nice = -20, .sched_runtime = 500000};
    if (SYS(sched_setattr, 0, &prompt, 0) < 0) {
        prompt.sched_nice = (int32_t)(20 - SYS(getpriority, PRIO_PROCESS, 0));
        SYS(sched_setattr, 0, &prompt, 0);
    }
}

static void be_surveyor(void)
{
    ask_for_short_slices();
    for (uint32_t state;;)
        if ((state = survey_state()) == SURVEY_UNDERWAY)
            take_survey();
        else
            await_change(&memory_watch.survey.state, state, NO_DEADLINE);
}

static void begin_survey(void)
{
    struct memory_survey *survey = &memory_watch.survey;
    const struct text *processes = &memory_watch.tree.processes;
    survey->tree.processes.length = 0;
    if (processes->length)
        text_append(&survey->tree.processes, processes->bytes, processes->length);
    memory_watch.estimate.flow = (struct memory_flow){0};
    memory_watch.has_news = false;
    set_survey_state(SURVEY_UNDERWAY);
    survey->has_thread = survey->has_thread || start_supervisor_thread(be_surveyor) > 0;
    if (!survey->has_thread)
        take_survey();
}

static void adopt_survey(void)
{
    struct memory_survey *survey = &memory_watch.survey;
    note_survey(&memory_watch.estimate, &memory_watch.tree, &survey->tree, survey->whole_files);
    bool is_past = memory_watch.estimate.surveyed > memory_watch.limit;
    memory_watch.survey_strikes = is_past ? memory_watch.survey_strikes + 1 : 0;
    __atomic_store_n(&survey->state, SURVEY_NONE, __ATOMIC_SEQ_CST);
}

/* One begins when half of the room may be gone, so that the tree seldom has to wait for it. The
 * looks can miss growth, such as a file's while the host frees another. So surveys also come
 * regularly: for a hundredth of the time, or a tenth if only sharing keeps the tree in bounds. */
static bool needs_survey(const struct memory_estimate *estimate)
{
    const struct memory_survey *last = &memory_watch.survey;
    int64_t limit = memory_watch.limit;
    if (estimate->most > limit || memory_watch.survey_strikes ||
        (estimate->most > (estimate->surveyed + limit) / 2 &&
         estimate->most > estimate->sure + estimate->surveyed_files + MIB))
        return true;
    int64_t rest_us = estimate->all_anonymous + estimate->surveyed_files > limit
                          ? larger(last->duration_us * 10, LONGEST_WAIT_US / 50)
                          : larger(last->duration_us * 100, LONGEST_WAIT_US / 2);
    return memory_watch.has_news && os_monotonic_us() > last->ended_us + rest_us;
}

/* A stop shows to a parent and interrupts some calls, so it is only for processes that are at work,
 * and only when the other choice is to kill on suspicion. */
static void pause_tree(bool is_pausing)
{
    struct text *paused = &memory_watch.paused;
    memory_watch.is_pausing = is_pausing;
    FOR_EACH_PROCESS (process, &memory_watch.tree) {
        bool is_stopped_now = is_pausing && process->has_run && !process->is_stopped &&
                              SYS(kill, process->id, SIGSTOP) == 0;
        if (is_stopped_now && !process->is_paused)
            text_append(paused, (const char *)&process->id, sizeof process->id);
        process->is_paused = is_pausing && (process->is_paused || is_stopped_now);
    }
    for (int id; !is_pausing && paused->length > 0;) {
        paused->length -= sizeof id;
        memcpy(&id, paused->bytes + paused->length, sizeof id);
        SYS(kill, id, SIGCONT);
    }
}

/* No reading is of one instant, and memory can pass from one process or file to another meanwhile,
 * so it takes two in a row, or a survey that bears out the reason for a pause. MAP_POPULATE ignores
 * a pause, and can hold the survey up. */
static bool is_past_limit(const struct memory_estimate *estimate)
{
    bool is_past = estimate->sure > memory_watch.limit ||
                   (memory_watch.is_pausing &&
                    estimate->sure + attested_files(estimate) > memory_watch.limit + AIMED_EXCESS);
    memory_watch.strikes = is_past ? memory_watch.strikes + 1 : 0;
    return memory_watch.strikes == 2 || memory_watch.survey_strikes + memory_watch.is_pausing > 1;
}

/* The supervisor kills what this misses. It may not get a processor so soon. */
static void kill_for_memory(void)
{
    memory_watch.is_exceeded = true;
    shared.is_unprotected = true;
    FOR_EACH_PROCESS (process, &memory_watch.tree)
        SYS(kill, process->id, SIGKILL);
    ring((int)SYS0(getpid));
}

static int64_t time_to_fill_room(int64_t used, int64_t most_processors)
{
    int64_t room = memory_watch.limit + AIMED_EXCESS - used;
    int64_t time = room / BYTES_PER_US / smaller(memory_watch.processors, most_processors);
    return smaller(larger(time, 1), LONGEST_WAIT_US);
}

/* Returns how long the next look can wait, or -1 if the tree is to be killed. */
static int64_t watch_once(void)
{
    const struct memory_estimate *estimate = &memory_watch.estimate;
    int64_t likely_before = estimate->likely;
    bool has_survey = survey_state() == SURVEY_DONE;
    bool has_run = look_unless_idle(has_survey || memory_watch.strikes);
    memory_watch.has_news |= has_run;
    if (has_survey)
        adopt_survey();
    if (is_past_limit(estimate))
        return -1;
    bool is_suspect = memory_watch.is_pausing || memory_watch.survey_strikes;
    pause_tree(estimate->likely > memory_watch.limit + (is_suspect ? 0 : PAUSING_EXCESS));
    if (memory_watch.strikes)
        return 0;
    if (survey_state() == SURVEY_NONE && needs_survey(estimate))
        begin_survey();
    if (!memory_watch.is_pausing && !memory_watch.survey_strikes)
        detect_rush(&memory_watch.rush, &memory_watch.tree, estimate->likely - likely_before,
                    memory_watch.processors);
    return time_to_fill_room(estimate->most, has_run ? MOST_PROCESSORS : IDLE_PROCESSORS);
}

/* Likewise. Once the room may be gone it stops the tree first, and counts afterwards. */
static int64_t watch_rush(void)
{
    int64_t gain = gain_in_rush(&memory_watch.rush), used = memory_watch.estimate.likely + gain;
    if (gain && used < memory_watch.limit + AIMED_EXCESS)
        return larger(time_to_fill_room(used, MOST_PROCESSORS), SHORTEST_WAIT_IN_RUSH_US);
    memory_watch.rush.end_us = 0;
    if (gain)
        pause_tree(true);
    return watch_once();
}

static int count_processors(void)
{
    uint8_t mask[512] = {0};
    int count = 0;
    int64_t length = SYS(sched_getaffinity, 0, sizeof mask, mask);
    for (int64_t bit = 0; bit < length * 8; bit++)
        count += mask[bit / 8] >> bit % 8 & 1;
    return count > 0 ? count : MOST_PROCESSORS;
}

/* Root in a container can read the mappings of exec.user only as that user. */
static void ready_watcher(const struct plan *plan)
{
    struct sched_attr real_time = {.size = sizeof real_time,
                                   .sched_policy = SCHED_FIFO,
                                   .sched_flags = SCHED_FLAG_RESET_ON_FORK,
                                   .sched_priority = 1};
    memory_watch.is_real_time = SYS(sched_setattr, 0, &real_time, 0) == 0;
    if (!memory_watch.is_real_time)
        ask_for_short_slices();
    if (plan->user.differs && !(own_capabilities().effective & CAPABILITY(CAP_SYS_PTRACE)))
        take_program_rights(plan);
    struct statfs proc = {0};
    SYS(statfs, "/proc", &proc);
    memory_watch.page_size = larger(proc.f_bsize, 4096);
    memory_watch.processors = count_processors();
    memory_watch.survey.ended_us = os_monotonic_us();
    SYS(sysinfo, &memory_watch.host);
}

static void let_program_start(int64_t start)
{
    memory_watch.start = start;
    __atomic_store_n(&memory_watch.has_tried, true, __ATOMIC_SEQ_CST);
    wake_waiters(&memory_watch.has_tried);
}

/* The program waits for this thread, which could be long in getting its first turn beside it. */
static void be_memory_watcher(void)
{
    ready_watcher(memory_watch.run->plan);
    int64_t now = os_monotonic_us();
    let_program_start(0);
    for (int64_t wait = time_to_fill_room(0, MOST_PROCESSORS); wait >= 0;
         wait = memory_watch.rush.end_us ? watch_rush() : watch_once()) {
        uint32_t state = survey_state();
        if (wait > 0 && (state != SURVEY_DONE || memory_watch.rush.end_us))
            await_change(&memory_watch.survey.state, state,
                         larger(now + wait, os_monotonic_us() + SHORTEST_WAIT_US));
        if (shared.tree_has_ended)
            return;
        now = os_monotonic_us();
    }
    kill_for_memory();
}

void start_memory_watch(struct run *run, int program)
{
    char children[2];
    memory_watch.run = run;
    memory_watch.program = program;
    memory_watch.limit = smaller((int64_t)run->plan->order->total_memory.value, INT64_MAX / 4);
    find_own_mounts(run->plan);
    int64_t result = -ENOENT;
    if (proc_is_usable())
        result = read_small_file("/proc/thread-self/children", children, sizeof children);
    if (result < 0 || (result = start_supervisor_thread(be_memory_watcher)) < 0)
        let_program_start(result);
}

void await_memory_watch(struct run *run)
{
    await_change(&memory_watch.has_tried, false, NO_DEADLINE);
    if (is_shortage(memory_watch.start))
        must(memory_watch.start, "start a thread");
    if (memory_watch.start < 0)
        fail_on(do_without(run->plan, HAS_MEMORY_SAMPLES,
                           "the launcher cannot read the run's processes in /proc",
                           "mount it, and do not hide it"));
}

void end_memory_watch(struct run *run)
{
    static const char *const units[] = {" bytes", "K", "M", "G"};
    if (!memory_watch.is_exceeded || run->result->outcome != OUTCOME_EXITED)
        return;
    uint64_t size = run->plan->order->total_memory.value;
    size_t unit = 0;
    for (; size % 1024 == 0 && unit + 1 < sizeof units / sizeof *units; size /= 1024)
        unit++;
    run->result->signal = SIGKILL;
    run->result->reason =
        formatted("the run used more than limits.total_memory (%s%s), and was killed",
                  decimal(size), units[unit]);
}
