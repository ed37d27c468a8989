#include "compiler/base/arena.h"

#include "runtime/base/memory.h"

#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

enum { BLOCK_SIZE = 64 * 1024 };

/* A sanitizer sees an overrun only where each object has a block of its own. */
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
static const size_t own_block_from = 0;
#else
static const size_t own_block_from = BLOCK_SIZE / 4;
#endif

struct arena_block {
    struct arena_block *previous;
    size_t size;
    alignas(max_align_t) char bytes[];
};

static _Noreturn void out_of_memory(void)
{
    (void)fputs("postern: out of memory\n", stderr);
    exit(out_of_memory_status);
}

static char *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = arena->spare;
    if (block && block->size == size)
        arena->spare = NULL;
    else
        block = malloc(sizeof *block + size);
    if (!block)
        out_of_memory();
    block->previous = arena->blocks;
    block->size = size;
    arena->blocks = block;
    return block->bytes;
}

/* An arena that has filled one block is likely to fill the next, and one call maps its pages sooner
 * than a fault for each. An older kernel refuses the call. */
static void map_ahead(char *bytes)
{
#ifdef MADV_POPULATE_WRITE
    enum { PAGE = 4096 };
    (void)madvise(bytes + (-(uintptr_t)bytes & (PAGE - 1)), BLOCK_SIZE - PAGE, MADV_POPULATE_WRITE);
#else
    (void)bytes;
#endif
}

void *arena_take(struct arena *arena, size_t count, size_t size)
{
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2)
        out_of_memory();
    if (total >= own_block_from)
        return add_block(arena, total);
    total = (total + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (total >= arena->left) {
        bool has_filled_one = arena->next != NULL;
        arena->next = add_block(arena, BLOCK_SIZE);
        if (has_filled_one)
            map_ahead(arena->next);
        arena->left = BLOCK_SIZE;
    }
    char *memory = arena->next;
    arena->next += total;
    arena->left -= total;
    return memory;
}

void *arena_allocate(struct arena *arena, size_t count, size_t size)
{
    return memset(arena_take(arena, count, size), 0, count * size);
}

void arena_reset(struct arena *arena)
{
    struct arena_block *spare = arena->spare;
    for (struct arena_block *block = arena->blocks, *previous; block; block = previous) {
        previous = block->previous;
        if (!spare && block->size == BLOCK_SIZE)
            spare = block;
        else
            free(block);
    }
    *arena = (struct arena){.spare = spare};
}

void arena_free(struct arena *arena)
{
    arena_reset(arena);
    free(arena->spare);
    arena->spare = NULL;
}
