#include "runtime/preflight/piton-cut.h"

#include "runtime/base/piton-hash.h"

#define MAX_OUTPUTS 16

/* A node's outputs are as far down this list as any of its inputs. */
typedef enum {
  CONSTANT,
  COMPUTED,
  LOST,
} Fate;

static gboolean is_unsupported(const PitonProblem *problem) {
  return g_str_equal(problem->code, "E19010") || g_str_equal(problem->code, "E11009");
}

/* `is_end` marks what a lost node reads. */
static void follow(const PitonGraph *graph, GHashTable *faulty, guint8 *fates, guint8 *is_end) {
  for (guint i = 0; i < graph->inputs->len; i++)
    fates[g_array_index(graph->inputs, int, i)] = COMPUTED;
  for (guint i = 0; i < graph->outputs->len; i++)
    is_end[g_array_index(graph->outputs, int, i)] = TRUE;
  for (guint i = 0; i < graph->nodes->len; i++) {
    const PitonNode *node = piton_graph_get_node(graph, i);
    guint8 fate = g_hash_table_contains(faulty, node->name) ? LOST : CONSTANT;

    for (guint k = 0; k < node->n_inputs; k++)
      if (node->inputs[k] != PITON_NONE)
        fate = MAX(fate, fates[node->inputs[k]]);
    for (guint k = 0; k < node->n_inputs; k++)
      if (node->inputs[k] != PITON_NONE && fate == LOST)
        is_end[node->inputs[k]] = TRUE;
    for (guint k = 0; k < node->n_outputs; k++)
      if (node->outputs[k] != PITON_NONE)
        fates[node->outputs[k]] = fate;
  }
}

static GPtrArray *list_ends(const PitonGraph *graph, GHashTable *faulty) {
  g_autofree guint8 *fates = g_new0(guint8, graph->values->len + 1);
  g_autofree guint8 *is_end = g_new0(guint8, graph->values->len + 1);
  GPtrArray *ends = g_ptr_array_new_with_free_func(g_free);

  follow(graph, faulty, fates, is_end);
  for (guint i = 0; i < graph->nodes->len; i++) {
    const PitonNode *node = piton_graph_get_node(graph, i);

    for (guint k = 0; k < node->n_outputs; k++) {
      int id = node->outputs[k];

      /* An ONNX node may have no name in the file, where atc would look for it. */
      if (id != PITON_NONE && is_end[id] && fates[id] == COMPUTED)
        g_ptr_array_add(ends, g_str_equal(graph->format, "onnx")
                                  ? g_strdup(piton_graph_get_value(graph, id)->name)
                                  : g_strdup_printf("%s:%u", node->name, k));
    }
  }
  return ends;
}

void piton_cut_offer(const PitonGraph *graph, GPtrArray *problems) {
  g_autoptr(GHashTable) faulty = g_hash_table_new(piton_hash_text, g_str_equal);
  g_autoptr(GPtrArray) ends = NULL;
  gboolean is_in_root = FALSE;

  for (guint i = 0; i < problems->len; i++)
    if (is_unsupported(problems->pdata[i]))
      g_hash_table_add(faulty, ((PitonProblem *)problems->pdata[i])->node);
  for (guint i = 0; g_hash_table_size(faulty) > 0 && i < graph->nodes->len; i++)
    is_in_root |= g_hash_table_contains(faulty, piton_graph_get_node(graph, i)->name);
  ends = is_in_root ? list_ends(graph, faulty) : NULL;
  if (ends == NULL || ends->len == 0 || ends->len > MAX_OUTPUTS)
    return;
  g_ptr_array_add(ends, NULL);
  for (guint i = 0; i < problems->len; i++) {
    PitonProblem *problem = problems->pdata[i];

    if (is_unsupported(problem)) {
      problem->repair = PITON_REPAIR_OUT_NODES;
      problem->setting = g_strjoinv(";", (GStrv)ends->pdata);
    }
  }
}
