/* A private temporary directory in which launchers are compiled, several at once. */
#ifndef POSTERN_EMIT_BUILDER_H
#define POSTERN_EMIT_BUILDER_H

#include "compiler/emit/posix/c_compiler.h"
#include "compiler/emit/posix/cache.h"

struct builder {
    struct arena *arena;
    const struct c_compiler *compiler;
    struct cache cache;
    struct str runtime_object;
    /* A digest of all that goes into a launcher but its order's members. */
    const char *tools_digest;
    const char *directory; /* null until there is work */
    struct {
        ARRAY_OF(struct build_slot);
    } slots;
    size_t busy; /* how many launchers are being compiled */
};

/* What became of one launcher. */
struct build_result {
    void *owner;
    const char *fault;   /* null, or one line that says why there is none */
    struct str messages; /* with a fault, what the C compiler printed */
    struct str bytes;
};

/* Writes nothing yet. */
struct builder make_builder(struct arena *arena, const struct c_compiler *compiler,
                            struct cache cache);

/* Starts to compile the launcher of these order_members, after the runtime if that is not yet done.
 * A fault in the result means that nothing more can be started. From here until close_builder, a
 * signal that would end the process is such a fault. */
struct build_result start_launcher(struct builder *builder, struct arena *scratch,
                                   struct str members, void *owner);

/* Waits for one of the launchers that were started. The result lives in `scratch`. */
struct build_result finish_launcher(struct builder *builder, struct arena *scratch);

/* Removes the directory, once nothing is busy, and then obeys a signal that was deferred. */
void close_builder(struct builder *builder);

#endif
