/* Reads an ONNX ModelProto. */
#include "runtime/formats/piton-onnx-private.h"

#include "runtime/base/piton-hash.h"

static int add_value(PitonOnnxScope *scope, const char *name) {
  g_byte_array_append(scope->defined, &(guint8){FALSE}, 1);
  return piton_graph_add_value(scope->graph, piton_value_new(name));
}

int piton_onnx_intern(PitonOnnxScope *scope, const char *name) {
  gpointer id;

  if (!g_hash_table_lookup_extended(scope->ids, name, NULL, &id)) {
    g_autofree char *full = g_strconcat(scope->prefix, name, NULL);

    id = GINT_TO_POINTER(add_value(scope, full));
    g_hash_table_insert(scope->ids, g_strdup(name), id);
  }
  return GPOINTER_TO_INT(id);
}

void piton_onnx_define(PitonOnnxScope *scope, int id) {
  if (scope->defined->data[id])
    piton_pb_fail(scope->reader->file, PITON_ERROR_INVALID, _("tensor \"%s\" is defined twice"),
                  piton_graph_get_value(scope->graph, id)->name);
  scope->defined->data[id] = TRUE;
}

void piton_onnx_set_constant(PitonOnnxScope *scope, int id, const PitonValue *tensor) {
  PitonValue *value = piton_graph_get_value(scope->graph, id);

  g_clear_pointer(&value->data, g_bytes_unref);
  g_clear_pointer(&value->dim_names, g_strfreev);
  value->dtype = tensor->dtype;
  value->shape = tensor->shape;
  value->data = tensor->data != NULL ? g_bytes_ref(tensor->data) : NULL;
}

static void read_dims(const PitonPb *shape, PitonValue *value) {
  g_autoptr(GArray) dims = g_array_new(FALSE, FALSE, sizeof(gint64));
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();

  for (PitonPb dim = piton_pb_enter(shape); piton_pb_next(&dim);) {
    if (dim.number == 1) {
      PitonPb size = piton_pb_find(&dim, 1);
      g_autofree char *name = piton_pb_dup_member(&dim, 2);

      g_array_append_vals(dims, &(gint64){size.number != 0 ? (gint64)size.value : -1}, 1);
      g_strv_builder_add(names, name);
    }
  }
  piton_read_shape(shape->file, value, dims);
  if (shape->file->error == NULL && !piton_shape_is_static(&value->shape))
    value->dim_names = g_strv_builder_end(names);
}

static int read_value_info(PitonOnnxScope *scope, const PitonPb *message) {
  g_autofree char *name = piton_pb_dup_member(message, 1);
  int id = piton_onnx_intern(scope, name);
  PitonValue *value = piton_graph_get_value(scope->graph, id);
  PitonPb type = piton_pb_find(message, 2);
  PitonPb tensor_type = piton_pb_find(&type, 1);
  PitonPb shape = piton_pb_find(&tensor_type, 2);

  /* A weight or an input is not changed by what else the file says of it. */
  if (!scope->defined->data[id]) {
    value->dtype = piton_dtype_from_number((gint64)piton_pb_find(&tensor_type, 1).value);
    if (shape.number != 0)
      read_dims(&shape, value);
  }
  return id;
}

static void read_weight(PitonOnnxScope *scope, const PitonPb *message) {
  g_autoptr(PitonValue) tensor = piton_onnx_read_tensor(message, &scope->reader->store);
  int id = piton_onnx_intern(scope, tensor->name);

  piton_onnx_define(scope, id);
  piton_onnx_set_constant(scope, id, tensor);
}

void piton_onnx_blame(PitonPbFile *file, const char *node) {
  g_prefix_error(&file->error, _("node \"%s\": "), node);
}

static gboolean reads(const PitonPb *node, const char *tensor) {
  for (PitonPb field = piton_pb_enter(node); piton_pb_next(&field);)
    if (field.number == NODE_INPUT && field.size == strlen(tensor) && field.size > 0 &&
        memcmp(field.data, tensor, field.size) == 0)
      return TRUE;
  return FALSE;
}

/* Weights are read before nodes, so the node that a bad one belongs to has to be looked for. */
static void blame_reader(const PitonPb *graph, const PitonPb *weight) {
  PitonPbFile *file = graph->file;
  GError *fault = g_steal_pointer(&file->error);
  g_autofree char *tensor = piton_pb_dup_member(weight, TENSOR_NAME);
  g_autofree char *name = NULL;
  guint index = 0;

  for (PitonPb field = piton_pb_enter(graph); name == NULL && piton_pb_next(&field);) {
    if (field.number == GRAPH_NODE && reads(&field, tensor))
      name = piton_onnx_dup_node_name(&field, "", index);
    index += field.number == GRAPH_NODE;
  }
  g_clear_error(&file->error);
  file->error = fault;
  if (name != NULL)
    piton_onnx_blame(file, name);
}

static void read_input(PitonOnnxScope *scope, const PitonPb *message) {
  int id = read_value_info(scope, message);

  /* Old files list their weights among the inputs. */
  if (!scope->defined->data[id]) {
    piton_onnx_define(scope, id);
    g_array_append_val(scope->graph->inputs, id);
  }
}

static void check_defined(const PitonOnnxScope *scope) {
  const PitonGraph *graph = scope->graph;

  for (guint i = 0; i < graph->nodes->len; i++) {
    const PitonNode *node = piton_graph_get_node(graph, i);

    for (guint k = 0; k < node->n_inputs; k++)
      if (node->inputs[k] != PITON_NONE && !scope->defined->data[node->inputs[k]])
        piton_pb_doubt(scope->reader->file,
                       _("node \"%s\" reads tensor \"%s\", which nothing produces"), node->name,
                       piton_graph_get_value(graph, node->inputs[k])->name);
  }
  for (guint i = 0; i < graph->outputs->len; i++)
    if (!scope->defined->data[g_array_index(graph->outputs, int, i)])
      piton_pb_doubt(scope->reader->file, _("nothing produces its output \"%s\""),
                     piton_graph_get_output(graph, i)->name);
}

/* What a subgraph reads and does not define becomes its last inputs. */
static void capture(const PitonOnnxScope *scope) {
  PitonGraph *graph = scope->graph;
  g_autofree guint *uses = piton_graph_count_uses(graph);

  for (int id = 0; id < (int)graph->values->len; id++) {
    if (uses[id] > 0 && !scope->defined->data[id]) {
      g_array_append_val(graph->inputs, id);
      graph->n_captured++;
    }
  }
}

void piton_onnx_read_graph(PitonOnnxReader *reader, const PitonPb *message, PitonGraph *graph,
                           gboolean is_root) {
  g_autoptr(GHashTable) ids = g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, NULL);
  g_autoptr(GByteArray) defined = g_byte_array_new();
  PitonOnnxScope scope = {reader, graph, ids, defined, ""};
  guint index = 0;

  g_free(graph->name);
  graph->name = piton_pb_dup_member(message, GRAPH_NAME);
  graph->format = "onnx";
  graph->n_stored_nodes = piton_read_count_nodes(message, GRAPH_NODE);

  for (PitonPb field = piton_pb_enter(message); piton_pb_next(&field);) {
    if (field.number == GRAPH_WEIGHT)
      read_weight(&scope, &field);
    else if (field.number == GRAPH_SPARSE_WEIGHT)
      piton_pb_fail(reader->file, PITON_ERROR_UNSUPPORTED, _("sparse weights are not supported"));
    if (field.number == GRAPH_WEIGHT && reader->file->error != NULL)
      blame_reader(message, &field);
  }
  for (PitonPb field = piton_pb_enter(message); piton_pb_next(&field);)
    if (field.number == GRAPH_INPUT)
      read_input(&scope, &field);
  for (PitonPb field = piton_pb_enter(message); piton_pb_next(&field);) {
    if (field.number == GRAPH_OUTPUT)
      g_array_append_vals(graph->outputs, &(int){read_value_info(&scope, &field)}, 1);
    else if (field.number == GRAPH_VALUE_INFO)
      read_value_info(&scope, &field);
  }
  for (PitonPb field = piton_pb_enter(message); piton_pb_next(&field);)
    if (field.number == GRAPH_NODE)
      piton_onnx_read_node(&scope, &field, index++);

  if (is_root)
    check_defined(&scope);
  else
    capture(&scope);
}

static void note_other_domains(GHashTable *opsets, PitonAttrs *metadata) {
  g_autoptr(GList) domains = g_list_sort(g_hash_table_get_keys(opsets), (GCompareFunc)strcmp);
  g_autoptr(GString) text = g_string_new(NULL);

  for (const GList *item = domains; item != NULL; item = item->next)
    if (*(const char *)item->data != '\0')
      g_string_append_printf(text, "%s%s", text->len > 0 ? ", " : "", (const char *)item->data);
  if (g_hash_table_size(opsets) > 1)
    piton_attrs_set_string(metadata, "other_domains", text->str);
}

static void read_metadata(const PitonOnnxReader *reader, const PitonPb *model,
                          PitonAttrs *metadata) {
  g_autofree char *name = piton_pb_dup_member(model, MODEL_PRODUCER);
  g_autofree char *version = piton_pb_dup_member(model, MODEL_PRODUCER_VERSION);
  g_autofree char *producer = g_strstrip(g_strconcat(name, " ", version, NULL));
  int opset = GPOINTER_TO_INT(g_hash_table_lookup(reader->opsets, ""));

  if (producer[0] != '\0')
    piton_attrs_set_string(metadata, "producer", producer);
  if (opset > 0)
    piton_attrs_set_int(metadata, "opset", opset);
  note_other_domains(reader->opsets, metadata);
}

GHashTable *piton_onnx_read_opsets(const PitonPb *message, guint32 number) {
  GHashTable *opsets = g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, NULL);

  for (PitonPb field = piton_pb_enter(message); piton_pb_next(&field);) {
    if (field.number == number) {
      int version = (int)MIN(piton_pb_find(&field, 2).value, G_MAXINT);

      g_hash_table_insert(opsets, piton_onnx_dup_domain(&field, 1), GINT_TO_POINTER(version));
    }
  }
  return opsets;
}

void piton_onnx_read(PitonPbFile *file, PitonGraph *graph) {
  PitonPb model = piton_pb_root(file, 0, g_bytes_get_size(file->bytes));
  g_autoptr(GHashTable) opsets = piton_onnx_read_opsets(&model, MODEL_OPSET);
  g_autoptr(GHashTable) functions = piton_onnx_read_functions(&model, MODEL_FUNCTION);
  g_autoptr(GHashTable) mapped =
      g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
  PitonOnnxReader reader = {file, {mapped, graph->files}, opsets, functions};
  PitonPb root = piton_pb_find(&model, MODEL_GRAPH);

  if (root.number == 0)
    piton_pb_fail(file, PITON_ERROR_INVALID,
                  _("it holds no ONNX graph, so it is truncated or is another kind of file"));
  /* The list follows the graph. Without it every operator would be misread as its first version. */
  if (g_hash_table_size(opsets) == 0 && piton_pb_find(&model, MODEL_IR_VERSION).value >= 3)
    piton_pb_doubt(file, _("it names no opset, so it is probably truncated"));
  read_metadata(&reader, &model, &graph->metadata);
  piton_onnx_read_graph(&reader, &root, graph, TRUE);
}
