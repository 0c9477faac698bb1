/* Reads an .om, simulated or made by atc: its models, what they say of themselves, and which graph
 * belongs to which node. */
#include "runtime/formats/piton-om-private.h"

#include "runtime/base/piton-hash.h"

typedef struct {
  PitonAttrs attrs;
  PitonOmTables tables; /* they point into `attrs` */
} Model;

typedef struct {
  PitonPb message;
  const Model *model;
  gboolean is_taken;
} StoredGraph;

typedef struct {
  PitonPbFile *file;
  GPtrArray *models;
  GPtrArray *stored;   /* in the file's order */
  GHashTable *by_name; /* the last of each name: a later model has a subgraph with its weights */
} Reader;

static void free_model(gpointer data) {
  Model *model = data;

  piton_attrs_clear(&model->attrs);
  g_bytes_unref(model->tables.weights);
  g_free(model);
}

static void add_model(Reader *reader, const PitonOmModel *found) {
  Model *model = g_new0(Model, 1);
  PitonOmTables *tables = &model->tables;

  tables->weights = piton_pb_dup_bytes(&found->weights);
  piton_om_read_attrs(&found->definition, OM_MODEL_ATTR, tables, &model->attrs);
  tables->keys = piton_attrs_find(&model->attrs, "attr_name_enum", PITON_ATTR_STRINGS);
  tables->key_has_text = piton_attrs_find(&model->attrs, "attrs_use_string_value", PITON_ATTR_INTS);
  tables->texts = piton_attrs_find(&model->attrs, "attr_value_enum", PITON_ATTR_STRINGS);
  if (reader->models->len > 0)
    tables->outer = &((Model *)reader->models->pdata[0])->tables;
  g_ptr_array_add(reader->models, model);

  for (PitonPb field = piton_pb_enter(&found->definition); piton_pb_next(&field);) {
    if (field.number == OM_MODEL_GRAPH) {
      StoredGraph *stored = g_memdup2(&(StoredGraph){field, model}, sizeof *stored);

      g_ptr_array_add(reader->stored, stored);
      g_hash_table_insert(reader->by_name, piton_pb_dup_member(&field, OM_GRAPH_NAME), stored);
    }
  }
}

static void read_identity(PitonPbFile *file, const PitonAttrs *attrs, PitonGraph *graph) {
  static const char *const shown[] = {"producer",       "precision_mode", "source_model",
                                      "framework_type", "atc_version",    "atc_cmdline"};
  gint64 format = piton_attrs_get_int(attrs, OM_ATTR_FORMAT, 0);

  graph->soc_version = g_strdup(piton_attrs_get_string(attrs, "soc_version", NULL));
  if (graph->soc_version != NULL)
    graph->kind = g_str_has_prefix(graph->soc_version, PITON_SIMULATED_PREFIX)
                      ? PITON_GRAPH_SIMULATED
                      : PITON_GRAPH_DEVICE;
  if (piton_attrs_get_int(attrs, OM_ATTR_SATURATES, FALSE))
    graph->overflow = PITON_OVERFLOW_SATURATE;
  if (format > OM_SIMULATED_FORMAT)
    piton_pb_fail(file, PITON_ERROR_UNSUPPORTED,
                  _("a newer Piton wrote it, in format %d; this one reads up to format %d"),
                  (int)MIN(format, G_MAXINT), OM_SIMULATED_FORMAT);
  for (guint i = 0; i < G_N_ELEMENTS(shown); i++) {
    const char *text = piton_attrs_get_string(attrs, shown[i], "");

    if (text[0] != '\0')
      piton_attrs_set_string(&graph->metadata, shown[i], text);
  }
  /* A simulated model also holds the settings that it was converted with. */
  for (guint i = 0; graph->kind == PITON_GRAPH_SIMULATED && i < MIN(attrs->count, 64); i++)
    if (attrs->items[i].kind == PITON_ATTR_STRING &&
        !g_str_equal(attrs->items[i].name, "soc_version"))
      piton_attrs_set_string(&graph->metadata, attrs->items[i].name, attrs->items[i].s);
}

/* Each model of a file states its own, in bytes. */
static void add_memory_needs(const Reader *reader, PitonGraph *graph) {
  static const char *const needs[] = {"memory_size", "weight_size", "variable_size"};

  for (guint i = 0; i < G_N_ELEMENTS(needs); i++) {
    gint64 sum = 0;

    for (guint k = 0; k < reader->models->len; k++) {
      gint64 size = piton_attrs_get_int(&((Model *)reader->models->pdata[k])->attrs, needs[i], 0);

      sum += CLAMP(size, 0, PITON_MAX_ELEMENTS);
    }
    if (sum > 0)
      piton_attrs_set_int(&graph->metadata, needs[i], sum);
  }
}

/* A simulated model stores its graphs in the order in which they are met; atc names them. */
static void read_graphs(const Reader *reader, PitonGraph *root) {
  const PitonAttr *names = piton_attrs_find(&((Model *)reader->models->pdata[0])->attrs,
                                            OM_ATTR_OUTPUT_NAMES, PITON_ATTR_STRINGS);
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  guint level_end = 1;
  guint depth = 0;

  g_ptr_array_add(pending, root);
  for (guint i = 0; i < pending->len; i++) {
    PitonGraph *graph = pending->pdata[i];
    StoredGraph *stored = i < reader->stored->len ? reader->stored->pdata[i] : NULL;

    if (i == level_end) {
      level_end = pending->len;
      depth++;
    }
    if (i > 0 && root->kind == PITON_GRAPH_DEVICE)
      stored = g_hash_table_lookup(reader->by_name, graph->name);
    if (stored == NULL || stored->is_taken || depth > OM_MAX_GRAPH_DEPTH) {
      /* Nothing here runs a device model, so the rest of it is still of use. */
      if (i == 0 || root->kind != PITON_GRAPH_DEVICE)
        piton_pb_doubt(reader->file, _("one of its graphs is missing"));
      continue;
    }
    stored->is_taken = TRUE;
    piton_om_read_graph(&stored->message, &stored->model->tables, i == 0 ? names : NULL, graph,
                        pending);
  }
}

static void read_content(const PitonPb *content, PitonGraph *graph, gboolean is_inner);

/* No node names the whole files inside a flow model or a bundle, so each gets one. */
static void add_inner(const PitonOmInner *inner, guint index, PitonGraph *graph) {
  g_autofree char *name =
      inner->name.size > 0 ? piton_pb_dup_string(&inner->name) : g_strdup_printf("model_%u", index);
  PitonNode *node = piton_node_new(name, "Model", 0, 0);
  PitonGraph *subgraph = piton_graph_new();

  piton_attrs_append(&node->attrs,
                     (PitonAttr){g_strdup(name), PITON_ATTR_GRAPH, .graph = subgraph});
  piton_graph_add_node(graph, node);
  read_content(&inner->content, subgraph, TRUE);
}

static void read_content(const PitonPb *content, PitonGraph *graph, gboolean is_inner) {
  g_autoptr(GPtrArray) models = g_ptr_array_new_with_free_func(free_model);
  g_autoptr(GPtrArray) stored = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GHashTable) by_name = g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, NULL);
  g_auto(PitonOmContainer) container = {0};
  Reader reader = {content->file, models, stored, by_name};

  piton_om_container_init(&container, content);
  graph->format = "om";
  graph->kind = PITON_GRAPH_DEVICE;
  /* A damaged file may have lost the attribute that tells. */
  if (container.is_simulated && content->file->is_lenient)
    graph->kind = PITON_GRAPH_SIMULATED;
  for (guint i = 0; i < container.models->len; i++)
    add_model(&reader, &g_array_index(container.models, PitonOmModel, i));
  if (models->len == 0)
    return;
  read_identity(reader.file, &((Model *)models->pdata[0])->attrs, graph);
  add_memory_needs(&reader, graph);
  if (stored->len > 0 || container.inner->len == 0)
    read_graphs(&reader, graph);
  for (guint i = 0; !is_inner && i < container.inner->len; i++)
    add_inner(&g_array_index(container.inner, PitonOmInner, i), i, graph);
}

void piton_om_read(PitonPbFile *file, PitonGraph *graph) {
  PitonPb content = piton_pb_root(file, 0, g_bytes_get_size(file->bytes));

  read_content(&content, graph, FALSE);
}
