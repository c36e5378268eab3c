#include "parse.h"

#include <stdlib.h>

static flatNode describe(TSNode node, const TSTreeCursor *cursor, uint32_t parent) {
  return (flatNode){
      .start = ts_node_start_byte(node),
      .end = ts_node_end_byte(node),
      .parent = parent,
      .kind = ts_node_symbol(node),
      .field = (uint8_t)ts_tree_cursor_current_field_id(cursor),
      .flags = (ts_node_is_named(node) ? FLAG_NAMED : 0) | (ts_node_has_error(node) ? FLAG_HAS_ERROR : 0),
  };
}

// cut turns a node that is nested too deeply into an error, which its ancestors then hold.
static void cut(flatNode *out, uint32_t index) {
  out[index].kind = KIND_ERROR;
  out[index].flags |= FLAG_NAMED;
  for (; !(out[index].flags & FLAG_HAS_ERROR); index = out[index].parent) out[index].flags |= FLAG_HAS_ERROR;
}

// flatten writes root's subtree to out in preorder, without comments, and returns the number of nodes.
static uint32_t flatten(TSNode root, flatNode *out, uint32_t capacity, uint32_t max_depth) {
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  uint32_t count = 0, parent = 0, depth = 0;
  do {
    TSNode node = ts_tree_cursor_current_node(&cursor);
    bool comment = depth > 0 && ts_node_is_extra(node) && !ts_node_is_error(node);
    if (!comment && count < capacity) {
      uint32_t index = count++;
      out[index] = describe(node, &cursor, parent);
      out[index].after = count;
      if (depth == max_depth) {
        cut(out, index);
      } else if (ts_tree_cursor_goto_first_child(&cursor)) {
        parent = index;
        depth++;
        continue;
      }
    }
    while (depth > 0 && !ts_tree_cursor_goto_next_sibling(&cursor)) {
      ts_tree_cursor_goto_parent(&cursor);
      out[parent].after = count;
      parent = out[parent].parent;
      depth--;
    }
  } while (depth > 0);
  ts_tree_cursor_delete(&cursor);
  return count;
}

flatTree parse(const void *language, const char *text, uint32_t length, const TSRange *ranges, uint32_t range_count,
               uint32_t max_depth, char *block, size_t block_size) {
  flatTree flat = {0};
  arena_open(block, block_size);
  TSParser *parser = ts_parser_new();
  if (ts_parser_set_language(parser, language) && ts_parser_set_included_ranges(parser, ranges, range_count)) {
    TSTree *tree = ts_parser_parse_string(parser, NULL, text, length);
    TSNode root = ts_tree_root_node(tree);
    uint32_t capacity = ts_node_descendant_count(root);
    if ((flat.nodes = malloc(capacity * sizeof(flatNode)))) flat.count = flatten(root, flat.nodes, capacity, max_depth);
    if (arena_overflowed()) ts_tree_delete(tree); // else all of it goes with the block
  }
  ts_parser_delete(parser);
  arena_close();
  return flat;
}
