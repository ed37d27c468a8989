#include "runtime/base/memory.h"

#include "runtime/base/error.h"
#include "runtime/base/os.h"

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define HAS_ASAN
#endif
#endif

/* Under ASan only what has been handed out may be touched, and a gap follows each piece. */
#if defined(HAS_ASAN) || defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
enum { RED_ZONE = 32 };

/* The processes that share a launch's memory would also share ASan's stand-in for the stack. */
const char *__asan_default_options(void)
{
    return "detect_stack_use_after_return=0";
}
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
enum { RED_ZONE = 0 };
#endif

/* Most launches never need more than the first block, and so map nothing. */
enum { FIRST_BLOCK = 64 << 10, NEXT_BLOCK = 1 << 20, ALIGNMENT = 8 };

struct memory_block {
    char *bytes;
    size_t capacity;
    size_t used; /* passes the capacity when a request does not fit */
    struct memory_block *next;
};

int out_of_memory_status = FAIL_START;

static struct memory_block *current_block;

static struct memory_block *set_up_block(struct memory_block *block, void *bytes, size_t capacity)
{
    *block = (struct memory_block){.bytes = bytes, .capacity = capacity};
    ASAN_POISON_MEMORY_REGION(bytes, capacity);
    return block;
}

static struct memory_block *block_in_use(void)
{
    static _Alignas(ALIGNMENT) char first_bytes[FIRST_BLOCK];
    static struct memory_block first;
    if (!first.bytes)
        current_block = set_up_block(&first, first_bytes, sizeof first_bytes);
    return __atomic_load_n(&current_block, __ATOMIC_ACQUIRE);
}

static struct memory_block *map_block(size_t capacity)
{
    static const char message[] = "postern: out of memory\n";
    struct memory_block *block = os_map(sizeof *block + capacity);
    if (!block) {
        os_write(os_inherited(2), message, sizeof message - 1);
        os_exit(out_of_memory_status, 0);
    }
    return set_up_block(block, block + 1, capacity);
}

void *allocate(size_t size)
{
    size_t taken = (size + RED_ZONE + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    for (;;) {
        struct memory_block *block = block_in_use();
        size_t start = __atomic_fetch_add(&block->used, taken, __ATOMIC_RELAXED);
        if (start + taken <= block->capacity) {
            ASAN_UNPOISON_MEMORY_REGION(block->bytes + start, size);
            return block->bytes + start;
        }
        struct memory_block *next = __atomic_load_n(&block->next, __ATOMIC_ACQUIRE);
        if (!next) {
            next = map_block(taken + NEXT_BLOCK);
            __atomic_store_n(&block->next, next, __ATOMIC_RELEASE);
        }
        __atomic_store_n(&current_block, next, __ATOMIC_RELEASE);
    }
}

struct memory_mark mark_memory(void)
{
    struct memory_block *block = block_in_use();
    return (struct memory_mark){block, block->used};
}

void release_memory(struct memory_mark mark)
{
    size_t kept = mark.used;
    for (struct memory_block *block = mark.block; block; block = block->next, kept = 0) {
        size_t length = (block->used < block->capacity ? block->used : block->capacity) - kept;
        ASAN_UNPOISON_MEMORY_REGION(block->bytes + kept, length);
        memset(block->bytes + kept, 0, length);
        ASAN_POISON_MEMORY_REGION(block->bytes + kept, length);
        block->used = kept;
    }
    current_block = mark.block;
}

void forget_abandoned_frames(void)
{
    enum { DEEPEST = 256 << 10 };
    ASAN_UNPOISON_MEMORY_REGION((char *)__builtin_frame_address(0) - DEEPEST, DEEPEST);
}
