/* A process that the host forks may keep any descriptor open, and a leftover may keep the pipes. So
 * the end of a helper is told by its answer, and nothing waits for a pipe to close. */
#include "compiler/library/host/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* SYS_pidfd_open and P_PIDFD, which older headers lack. */
enum { OPEN_PIDFD = 434, BY_PIDFD = 3 };

enum { STANDARD_STREAMS = 3, OWN_WORDS = 3, LEAST_READ = 4096, MOST_DROPPED = 64 << 10 };

/* The helper's ends of what the library has opened: the standard streams, and the socket. */
struct far_ends {
    int streams[STANDARD_STREAMS], channel;
};

void clear_helper(struct helper *helper)
{
    *helper = (struct helper){.handle = -1};
    for (int i = 0; i < INFLOW_COUNT; i++)
        helper->inflows[i] = (struct inflow){.descriptor = -1, .has_ended = true, .most = SIZE_MAX};
}

static int given_descriptor(const struct postern_options *options, size_t number)
{
    return number < options->descriptor_count ? options->descriptors[number] : -1;
}

/* Takes what pipe2 or socketpair gave. */
static int adopt_pair(int result, const int *ends, struct inflow *inflow, int *far_end)
{
    if (result < 0)
        return errno;
    inflow->descriptor = adopt_descriptor(ends[0]);
    inflow->has_ended = inflow->descriptor < 0;
    *far_end = adopt_descriptor(ends[1]);
    return inflow->descriptor < 0 ? -inflow->descriptor : *far_end < 0 ? -*far_end : 0;
}

/* The program can open its pipe for reading too, and take what poll has announced. */
static int open_output(struct inflow *inflow, size_t most, int *far_end)
{
    int ends[2], error = adopt_pair(pipe2(ends, O_CLOEXEC), ends, inflow, far_end);
    inflow->most = most ? most : POSTERN_DEFAULT_MAX_OUTPUT;
    return error ? error : fcntl(inflow->descriptor, F_SETFL, O_NONBLOCK) < 0 ? errno : 0;
}

/* The input is a file and not a pipe, so it needs no writer, raises no SIGPIPE and surely ends. */
static int open_ends(struct helper *helper, const struct postern_options *options,
                     struct far_ends *far)
{
    int error = 0;
    if (given_descriptor(options, 0) < 0 &&
        (far->streams[0] = open_input(options->input, options->input_length)) < 0)
        error = -far->streams[0];
    for (size_t stream = 1; stream < STANDARD_STREAMS && !error; stream++)
        if (given_descriptor(options, stream) < 0)
            error = open_output(&helper->inflows[stream - 1], options->max_output,
                                &far->streams[stream]);
    return error;
}

/* Returns a table for `struct spawning`, in which the socket comes last; or null. */
static int *list_descriptors(const struct postern_options *options, const struct far_ends *far,
                             size_t channel)
{
    int *table = calloc(channel + 1, sizeof *table);
    for (size_t i = 0; table && i < channel; i++)
        table[i] = i < STANDARD_STREAMS && far->streams[i] >= 0 ? far->streams[i]
                                                                : given_descriptor(options, i);
    if (table)
        table[channel] = far->channel;
    return table;
}

static const char **list_words(const char *channel, const char *host, char *const *more)
{
    size_t count = 0;
    while (more && more[count])
        count++;
    const char **words = calloc(OWN_WORDS + count + 1, sizeof *words);
    if (!words)
        return NULL;
    memcpy(words, PIECES("postern", channel, host), OWN_WORDS * sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[OWN_WORDS + i] = more[i];
    return words;
}

static int spawn_with(struct helper *helper, struct image_file image, char *const *more,
                      const struct postern_options *options, const struct far_ends *far)
{
    char channel_text[24], host_text[24];
    size_t channel =
        options->descriptor_count > STANDARD_STREAMS ? options->descriptor_count : STANDARD_STREAMS;
    snprintf(channel_text, sizeof channel_text, "%zu", channel);
    snprintf(host_text, sizeof host_text, "%d", (int)getpid());
    const char **words = list_words(channel_text, host_text, more);
    const struct spawning spawning = {.image = image,
                                      .words = words,
                                      .environment =
                                          options->environment ? options->environment : environ,
                                      .directory = options->directory,
                                      .descriptors = list_descriptors(options, far, channel),
                                      .count = (int)channel + 1};
    int error = words && spawning.descriptors ? spawn_helper(&spawning, &helper->child) : ENOMEM;
    free(spawning.descriptors);
    free(words);
    return error;
}

static int spawn_with_socket(struct helper *helper, struct image_file image, char *const *more,
                             const struct postern_options *options, struct far_ends *far)
{
    struct inflow *answer = &helper->inflows[INFLOW_ANSWER];
    int ends[2], error = adopt_pair(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), ends,
                                    answer, &far->channel);
    if (!error)
        error = spawn_with(helper, image, more, options, far);
    drop_descriptor(&far->channel);
    int successor = error ? -error : receive_successor(answer->descriptor);
    if (!error && successor == -EAGAIN)
        return 0;
    drop_descriptor(&answer->descriptor);
    answer->descriptor = successor < 0 ? successor : adopt_descriptor(successor);
    return answer->descriptor < 0 ? -answer->descriptor : 0;
}

/* The host may reap the helper, or have the kernel do so, and its id may then go to another child.
 * Until it has its request, it does not end by itself. */
static void open_handle(struct helper *helper)
{
    char path[24];
    helper->handle = adopt_descriptor((int)syscall(OPEN_PIDFD, helper->child, 0));
    helper->handle_is_pidfd = helper->handle >= 0;
    if (helper->handle == -ESRCH)
        helper->child = 0;
    if (helper->handle_is_pidfd || !helper->child)
        return;
    snprintf(path, sizeof path, "/proc/%d", helper->child);
    helper->handle = adopt_descriptor(open(path, O_PATH | O_CLOEXEC));
}

/* Returns 0 or an errno value. Before Linux 5.4 it asks whether the process is still there. */
static int wait_for_child(const struct helper *helper, siginfo_t *info)
{
    if (helper->handle_is_pidfd) {
        int error = waitid((idtype_t)BY_PIDFD, (id_t)helper->handle, info, WEXITED) ? errno : 0;
        if (error != EINVAL)
            return error;
    } else if (helper->handle >= 0 && faccessat(helper->handle, "stat", F_OK, 0) < 0 &&
               (errno == ENOENT || errno == ESRCH)) {
        return ECHILD;
    }
    return waitid(P_PID, (id_t)helper->child, info, WEXITED) ? errno : 0;
}

static void reap(struct helper *helper)
{
    siginfo_t info = {0};
    while (helper->child && wait_for_child(helper, &info) == EINTR) {
    }
    if (info.si_pid)
        helper->status = info.si_code == CLD_EXITED ? info.si_status : -info.si_status;
    helper->child = 0;
    drop_descriptor(&helper->handle);
}

/* A helper that has gone is noticed by the want of an answer. */
static int send_bytes(const struct helper *helper, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = send(helper->inflows[INFLOW_ANSWER].descriptor, (const char *)bytes + done,
                             length - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return errno == EPIPE || errno == ECONNRESET ? 0 : errno;
        done += count > 0 ? (size_t)count : 0;
    }
    return 0;
}

/* An image on a file system is busy while a child that another thread has just started still has a
 * copy of the descriptor that wrote it. */
static int spawn_patiently(struct helper *helper, enum image image, char *const *words,
                           const struct postern_options *options, struct far_ends *far)
{
    enum { ATTEMPTS = 100, PAUSE_MS = 10 };
    struct image_file file;
    int error = find_image(image, &file);
    for (int attempt = 1; !error; attempt++) {
        error = spawn_with_socket(helper, file, words, options, far);
        if (!error)
            return 0;
        reap(helper);
        if (error == ETXTBSY && attempt < ATTEMPTS) {
            poll(NULL, 0, PAUSE_MS);
            error = 0;
        }
    }
    return error;
}

int start_helper(struct helper *helper, enum image image, char *const *words,
                 const struct postern_options *options, struct message request,
                 struct messages content)
{
    struct far_ends far = {{-1, -1, -1}, -1};
    clear_helper(helper);
    int error = open_ends(helper, options, &far);
    if (!error)
        error = spawn_patiently(helper, image, words, options, &far);
    if (!error)
        open_handle(helper);
    request.length = content.length;
    if (!error)
        error = send_bytes(helper, &request, sizeof request);
    if (!error)
        error = send_bytes(helper, content.bytes, content.length);
    for (int stream = 0; stream < STANDARD_STREAMS; stream++)
        drop_descriptor(&far.streams[stream]);
    return error;
}

bool has_answered(const struct helper *helper)
{
    const struct inflow *answer = &helper->inflows[INFLOW_ANSWER];
    return answer->has_ended || find_message(messages_in(&answer->kept), ANSWER_END);
}

/* Reads once. What is past the most to keep is read into the room behind it. */
static int take_in(struct inflow *inflow)
{
    struct bytes *kept = &inflow->kept;
    size_t allowed = inflow->most - kept->length;
    if (allowed ? reserve_bytes(kept, LEAST_READ) : reserve_bytes(kept, MOST_DROPPED))
        return ENOMEM;
    ssize_t count =
        read(inflow->descriptor, kept->start + kept->length, kept->capacity - kept->length - 1);
    if (count < 0 && errno != ECONNRESET)
        return errno == EAGAIN || errno == EINTR ? 0 : errno;
    size_t length = count < 0 ? 0 : (size_t)count, taken = length < allowed ? length : allowed;
    inflow->has_ended = length == 0;
    kept->length += taken;
    inflow->dropped += length - taken;
    return 0;
}

int hear_helper(struct helper *helper, int timeout_ms, int cancel_state)
{
    struct pollfd *watched = helper->watched;
    for (int i = 0; i < INFLOW_COUNT; i++) {
        const struct inflow *inflow = &helper->inflows[i];
        watched[i] = (struct pollfd){inflow->has_ended ? -1 : inflow->descriptor, POLLIN, 0};
    }
    pthread_setcancelstate(cancel_state, NULL);
    int error = poll(watched, INFLOW_COUNT, timeout_ms) < 0 ? errno : 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    for (int i = 0; i < INFLOW_COUNT && !error; i++) {
        if (watched[i].revents == POLLHUP)
            helper->inflows[i].has_ended = true;
        else if (watched[i].revents)
            error = take_in(&helper->inflows[i]);
    }
    return error;
}

/* A leftover may never stop writing, so this takes no more than is there now. */
static int drain(struct inflow *inflow)
{
    int waiting = 0;
    if (inflow->has_ended || ioctl(inflow->descriptor, FIONREAD, &waiting) < 0 || !waiting)
        return 0;
    return reserve_bytes(&inflow->kept, (size_t)waiting) ? ENOMEM : take_in(inflow);
}

int finish_helper(struct helper *helper)
{
    reap(helper);
    int error = drain(&helper->inflows[INFLOW_OUT]);
    return error ? error : drain(&helper->inflows[INFLOW_ERR]);
}

void signal_helper(const struct helper *helper, int signal)
{
    const uint8_t byte = (uint8_t)signal;
    send(helper->inflows[INFLOW_ANSWER].descriptor, &byte, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* The runner ends the tree when its socket is shut, whoever else has that open. */
void close_helper(struct helper *helper, bool is_own)
{
    if (is_own && helper->child)
        shutdown(helper->inflows[INFLOW_ANSWER].descriptor, SHUT_RDWR);
    for (int i = 0; i < INFLOW_COUNT; i++) {
        drop_descriptor(&helper->inflows[i].descriptor);
        free(helper->inflows[i].kept.start);
    }
    if (!is_own)
        helper->child = 0;
    reap(helper);
}

/* With no answer, the compiler has run out of memory or been killed. */
static int await_compiler(struct helper *helper, struct bytes *answer)
{
    struct bytes *kept = &helper->inflows[INFLOW_ANSWER].kept;
    while (!has_answered(helper)) {
        int error = hear_helper(helper, -1, PTHREAD_CANCEL_DISABLE);
        if (error && error != EINTR)
            return error;
    }
    const struct message *end = find_message(messages_in(kept), ANSWER_END);
    if (!end)
        return EIO;
    *answer = *kept;
    answer->length = (size_t)((const char *)end - kept->start);
    *kept = (struct bytes){0};
    return end->number;
}

int ask_compiler(enum message_kind request, int input, struct messages steps, struct bytes *answer)
{
    static char *const no_variables[] = {NULL};
    const struct postern_options options = {
        .environment = no_variables, .descriptors = &input, .descriptor_count = input > 0};
    struct helper helper;
    *answer = (struct bytes){0};
    int error =
        start_helper(&helper, IMAGE_COMPILER, NULL, &options,
                     (struct message){.kind = request, .number = input < 0 ? -input : 0}, steps);
    if (!error)
        error = await_compiler(&helper, answer);
    close_helper(&helper, true);
    return error;
}
