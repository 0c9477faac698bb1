#include "runtime/compare/piton-dump-match.h"

#include "runtime/base/piton-hash.h"
#include "runtime/dump/piton-dumper.h"
#include "runtime/ops/piton-own.h"

const PitonDumpTensor *piton_dump_match_find_input(const PitonDump *dump, const PitonValue *input) {
  g_autofree char *key = piton_dump_dup_key(input->name, "0");

  for (guint i = 0; i < dump->layers->len; i++) {
    const GPtrArray *outputs = ((const PitonDumpLayer *)dump->layers->pdata[i])->outputs;

    if (outputs->len > 0 && g_str_equal(((const PitonDumpTensor *)outputs->pdata[0])->key, key))
      return outputs->pdata[0];
  }
  return NULL;
}

/* From keys to ids plus 1. A node's name wins over a tensor's. */
static GHashTable *index_values(const PitonGraph *graph) {
  GHashTable *ids = g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, NULL);

  for (int id = (int)graph->values->len; id-- > 0;)
    if (piton_graph_get_value(graph, id)->producer != PITON_NONE)
      g_hash_table_insert(ids, piton_dump_dup_key(piton_graph_get_value(graph, id)->name, "0"),
                          GINT_TO_POINTER(id + 1));
  for (guint i = 0; i < graph->inputs->len; i++)
    g_hash_table_insert(ids, piton_dump_dup_key(piton_graph_get_input(graph, i)->name, "0"),
                        GINT_TO_POINTER(g_array_index(graph->inputs, int, i) + 1));
  for (guint i = 0; i < graph->nodes->len; i++) {
    const PitonNode *node = piton_graph_get_node(graph, i);

    for (guint k = 0; k < node->n_outputs; k++) {
      g_autofree char *slot = g_strdup_printf("%u", k);

      g_hash_table_insert(ids, piton_dump_dup_key(node->name, slot),
                          GINT_TO_POINTER(node->outputs[k] + 1));
    }
  }
  return ids;
}

int piton_dump_match_find_prepared(const PitonGraph *graph, guint input) {
  const PitonNode *aipp = piton_aipp_node_find(graph, input);

  return aipp != NULL ? aipp->outputs[0] : g_array_index(graph->inputs, int, input);
}

/* AIPP's result may give the model's input as its origin. */
static int find_value(const PitonGraph *graph, GHashTable *ids, const PitonDumpLayer *layer,
                      const PitonDumpTensor *tensor) {
  int id = GPOINTER_TO_INT(g_hash_table_lookup(ids, tensor->key)) - 1;

  for (guint i = 0; g_str_equal(layer->type, "Aipp") && i < graph->inputs->len; i++)
    if (id == g_array_index(graph->inputs, int, i) || (id == PITON_NONE && graph->inputs->len == 1))
      return piton_dump_match_find_prepared(graph, i);
  return id;
}

/* Of several tensors with one origin the first is the layer's, and the others are copies in another
 * type or layout. */
const PitonDumpTensor **piton_dump_match(const PitonDump *dump, const PitonGraph *graph,
                                         PitonAudit *audit) {
  const PitonDumpTensor **dumped = g_new0(const PitonDumpTensor *, graph->values->len);
  g_autoptr(GHashTable) ids = index_values(graph);

  for (guint i = 0; i < dump->layers->len; i++) {
    const PitonDumpLayer *layer = dump->layers->pdata[i];
    gboolean is_matched = piton_dumper_is_inserted(layer->name);

    for (guint k = 0; k < layer->outputs->len; k++) {
      int id = find_value(graph, ids, layer, layer->outputs->pdata[k]);

      is_matched |= id != PITON_NONE;
      if (id != PITON_NONE && dumped[id] == NULL)
        dumped[id] = layer->outputs->pdata[k];
    }
    if (!is_matched)
      piton_audit_add_unmatched(audit, layer->name, layer->type, FALSE);
  }
  return dumped;
}
