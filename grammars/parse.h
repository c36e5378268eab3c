#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// cgo cannot include a header from another module, so this declares the part of tree-sitter's public C interface
// that parse needs. The code itself is linked in by go-tree-sitter.
typedef struct {
  uint32_t context[4];
  const void *id, *tree;
} TSNode;

typedef struct {
  const void *tree, *id;
  uint32_t context[3];
} TSTreeCursor;

typedef struct {
  uint32_t start_point[2], end_point[2], start_byte, end_byte;
} TSRange;

typedef struct TSParser TSParser;
typedef struct TSTree TSTree;

TSParser *ts_parser_new(void);
void ts_parser_delete(TSParser *);
bool ts_parser_set_language(TSParser *, const void *language);
bool ts_parser_set_included_ranges(TSParser *, const TSRange *, uint32_t count);
TSTree *ts_parser_parse_string(TSParser *, const TSTree *old, const char *text, uint32_t length);
TSNode ts_tree_root_node(const TSTree *);
void ts_tree_delete(TSTree *);
void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));
TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);
uint32_t ts_node_descendant_count(TSNode);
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

typedef struct {
  flatNode *nodes; // for the caller to free; NULL on failure
  uint32_t count;
} flatTree;

flatTree parse(const void *language, const char *text, uint32_t length, const TSRange *ranges, uint32_t range_count,
               uint32_t max_depth, char *block, size_t block_size);

// Between open and close, tree-sitter allocates on this thread from a block that is aligned to 16 bytes.
void arena_install(void);
void arena_open(char *block, size_t size);
bool arena_overflowed(void);
void arena_close(void);
