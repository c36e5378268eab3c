// tree-sitter's allocator. A parse makes thousands of small objects that all die with it, so they are cut from one
// block and never freed singly. What does not fit comes from the heap.
#include <stdlib.h>
#include <string.h>

#include "parse.h"

// A header comes before each object in the block. Its size keeps objects aligned as malloc's are.
typedef struct {
  _Alignas(16) size_t size;
} header;

// One call from Go stays on one thread.
static _Thread_local struct {
  char *start, *next, *end;
  bool overflowed;
} arena;

static bool in_arena(void *object) { return (uintptr_t)object - (uintptr_t)arena.start < (uintptr_t)(arena.end - arena.start); }

static void *checked(void *object) {
  if (!object) abort();
  return object;
}

static void *arena_malloc(size_t size) {
  size_t taken = (size / sizeof(header) + 2) * sizeof(header);
  if (taken > (size_t)(arena.end - arena.next)) {
    arena.overflowed = true;
    return checked(malloc(size + 1));
  }
  header *h = (header *)arena.next;
  h->size = size;
  arena.next += taken;
  return h + 1;
}

static void *arena_calloc(size_t count, size_t size) { return memset(arena_malloc(count * size), 0, count * size); }

static void *arena_realloc(void *object, size_t size) {
  if (!object) return arena_malloc(size);
  if (!in_arena(object)) return checked(realloc(object, size + 1));
  size_t old = ((header *)object)[-1].size;
  return size <= old ? object : memcpy(arena_malloc(size), object, old);
}

static void arena_free(void *object) {
  if (!in_arena(object)) free(object);
}

void arena_install(void) { ts_set_allocator(arena_malloc, arena_calloc, arena_realloc, arena_free); }

void arena_open(char *block, size_t size) {
  arena.start = arena.next = block;
  arena.end = block + size;
  arena.overflowed = false;
}

bool arena_overflowed(void) { return arena.overflowed; }

void arena_close(void) { arena.start = arena.next = arena.end = NULL; }
