#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// cgo cannot include a header from another module, so this declares the part of tree-sitter's public C interface
// that flatten needs. The code itself is linked in by go-tree-sitter.
typedef struct {
  uint32_t context[4];
  const void *id, *tree;
} TSNode;

typedef struct {
  const void *tree, *id;
  uint32_t context[3];
} TSTreeCursor;

void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));
TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);
uint16_t ts_node_symbol(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
bool ts_node_is_named(TSNode);
bool ts_node_is_extra(TSNode);
bool ts_node_is_error(TSNode);
bool ts_node_has_error(TSNode);

enum { FLAG_NAMED = 1, FLAG_HAS_ERROR = 2, KIND_ERROR = 0xffff };

typedef struct {
  uint32_t start, end, after, parent;
  uint16_t kind;
  uint8_t field, flags;
} flatNode;

uint32_t flatten(TSNode root, flatNode *out, uint32_t capacity, uint32_t max_depth);
