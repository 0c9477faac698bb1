/* Reads name scopes from the slashes in node names. */
#include "runtime/layout/piton-outline-private.h"

#include "runtime/base/piton-hash.h"

#define MOST_DEPTH 16
#define UNNAMED G_MAXUINT

static guint intern(PitonScopes *self, GHashTable *by_path, const char *name, GString *path) {
  guint scope = 0;

  g_string_truncate(path, 0);
  for (const char *slash = strchr(name, '/');
       slash != NULL && piton_scopes_get(self, scope)->depth < MOST_DEPTH;
       name = slash + 1, slash = strchr(name, '/')) {
    guint inner;

    if (slash == name)
      continue;
    g_string_append_len(path, name, slash - name + 1);
    inner = GPOINTER_TO_UINT(g_hash_table_lookup(by_path, path->str));
    if (inner == 0) {
      PitonScope added = {g_string_chunk_insert_len(self->names, name, slash - name), scope,
                          piton_scopes_get(self, scope)->depth + 1};

      inner = self->all->len;
      g_array_append_val(self->all, added);
      g_hash_table_insert(by_path, g_string_chunk_insert(self->names, path->str),
                          GUINT_TO_POINTER(inner));
    }
    scope = inner;
  }
  return scope;
}

/* The innermost scope that holds both, either of which may be UNNAMED. */
static guint find_common(const PitonScopes *self, guint first, guint second) {
  if (first == UNNAMED || second == UNNAMED)
    return MIN(first, second);
  while (first != second) {
    if (piton_scopes_get(self, first)->depth >= piton_scopes_get(self, second)->depth)
      first = piton_scopes_get(self, first)->parent;
    else
      second = piton_scopes_get(self, second)->parent;
  }
  return first;
}

/* Exporters and atc insert nodes with bare names, such as "trans_Cast_3". Each joins the scope that
 * holds its named neighbours, or it would cut that scope in two. */
static void adopt_unnamed(PitonScopes *self, const PitonGraph *graph) {
  guint count = graph->nodes->len;
  g_autofree guint *above = g_memdup2(self->of_nodes, (count + 1) * sizeof(guint));
  g_autofree guint *below = g_memdup2(self->of_nodes, (count + 1) * sizeof(guint));

  for (guint i = 0; i < count; i++) {
    const PitonNode *node = piton_graph_get_node(graph, i);

    for (guint k = 0; self->of_nodes[i] == UNNAMED && k < node->n_inputs; k++) {
      int producer = piton_outline_get_producer(graph, node, k);

      if (producer != PITON_NONE)
        above[i] = find_common(self, above[i], above[producer]);
    }
  }
  for (guint i = count; i-- > 0;) {
    const PitonNode *node = piton_graph_get_node(graph, i);

    for (guint k = 0; k < node->n_inputs; k++) {
      int producer = piton_outline_get_producer(graph, node, k);

      if (producer != PITON_NONE && self->of_nodes[producer] == UNNAMED)
        below[producer] = find_common(self, below[producer], below[i]);
    }
    if (self->of_nodes[i] == UNNAMED)
      self->of_nodes[i] = below[i] != UNNAMED ? find_common(self, above[i], below[i]) : 0;
  }
}

void piton_scopes_init(PitonScopes *self, const PitonGraph *graph) {
  g_autoptr(GHashTable) by_path = g_hash_table_new(piton_hash_text, g_str_equal);
  g_autoptr(GString) path = g_string_new(NULL);

  *self = (PitonScopes){g_array_new(FALSE, FALSE, sizeof(PitonScope)),
                        g_new0(guint, graph->nodes->len + 1), g_string_chunk_new(4096)};
  g_array_append_vals(self->all, &(PitonScope){""}, 1);
  for (guint i = 0; i < graph->nodes->len; i++) {
    const PitonNode *node = piton_graph_get_node(graph, i);
    /* atc names a fused node by joining its sources' names. */
    const char *name =
        node->origins != NULL && node->origins[0] != NULL ? node->origins[0] : node->name;

    self->of_nodes[i] = strchr(name, '/') != NULL ? intern(self, by_path, name, path) : UNNAMED;
  }
  adopt_unnamed(self, graph);
}

void piton_scopes_clear(PitonScopes *self) {
  g_clear_pointer(&self->all, g_array_unref);
  g_clear_pointer(&self->of_nodes, g_free);
  g_clear_pointer(&self->names, g_string_chunk_free);
}
