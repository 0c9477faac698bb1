#include "piton-build-config.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"
#include "runtime/passes/piton-chips.h"
#include "runtime/passes/piton-precision.h"

#define TYPE_PREFIX "OpType::"

/* Fills `kept` with the names of the nodes that the entries mean. */
static gboolean resolve_kept(const PitonGraph *graph, const char *const *entries, GHashTable *kept,
                             GError **error) {
  g_autoptr(GHashTable) unused = g_hash_table_new(piton_hash_text, g_str_equal);
  g_autoptr(GHashTable) wanted = g_hash_table_new(piton_hash_text, g_str_equal);

  if (entries == NULL)
    return TRUE;
  for (guint i = 0; entries[i] != NULL; i++) {
    g_hash_table_add(wanted, (char *)entries[i]);
    g_hash_table_add(unused, (char *)entries[i]);
  }
  for (guint i = 0; i < graph->nodes->len; i++) {
    const PitonNode *node = piton_graph_get_node(graph, i);
    g_autofree char *type = g_strconcat(TYPE_PREFIX, node->op, NULL);

    if (g_hash_table_contains(wanted, node->name) || g_hash_table_contains(wanted, type))
      g_hash_table_add(kept, g_strdup(node->name));
    g_hash_table_remove(unused, node->name);
    g_hash_table_remove(unused, type);
  }
  for (guint i = 0; entries[i] != NULL; i++)
    if (g_hash_table_contains(unused, entries[i]))
      return piton_fail(error, PITON_ERROR_INVALID,
                        _("--keep_dtype names \"%s\", but the model runs no such node"),
                        entries[i]);
  return TRUE;
}

void piton_pass_mark_converted(PitonGraph *graph, const char *soc_version) {
  piton_chips_get_overflow(soc_version, &graph->overflow, NULL);
  graph->kind = PITON_GRAPH_SIMULATED;
  g_free(graph->soc_version);
  graph->soc_version = g_strconcat(PITON_SIMULATED_PREFIX, soc_version, NULL);
  piton_attrs_clear(&graph->metadata);
  piton_attrs_set_string(&graph->metadata, "producer", "Piton " PITON_VERSION);
  if (graph->files->len > 0) {
    g_autofree char *source = g_filename_display_basename(graph->files->pdata[0]);

    piton_attrs_set_string(&graph->metadata, "source_model", source);
  }
}

gboolean piton_pass_convert(PitonGraph *graph, const PitonConvertOptions *options, GError **error) {
  const char *soc_version = options->soc_version != NULL ? options->soc_version : PITON_DEFAULT_SOC;
  g_autoptr(GHashTable) kept = piton_texts_new();

  if (graph->kind != PITON_GRAPH_SOURCE)
    return piton_fail(error, PITON_ERROR_INVALID,
                      _("The model is already converted. Give the one that it was converted from"));
  if (!piton_chips_get_overflow(soc_version, &graph->overflow, error) ||
      !piton_precision_check_chip(options->precision, soc_version, error) ||
      !resolve_kept(graph, options->keep_dtype, kept, error) || !piton_pass_fuse(graph, error) ||
      !piton_precision_apply(options->precision, graph, kept, error))
    return FALSE;
  piton_pass_mark_converted(graph, soc_version);
  piton_attrs_set_string(&graph->metadata, "precision_mode",
                         piton_precision_get_name(options->precision));
  return TRUE;
}
