/* Writes a graph as an ONNX ModelProto. */
#include "piton-build-config.h"
#include "runtime/base/piton-file.h"
#include "runtime/base/piton-hash.h"
#include "runtime/base/piton-mapping.h"
#include "runtime/formats/piton-model.h"
#include "runtime/formats/piton-names.h"
#include "runtime/formats/piton-onnx-fields.h"
#include "runtime/formats/piton-protobuf.h"

#define DEFAULT_OPSET 13
/* Protobuf's own readers stop at 2 GiB. */
#define MAX_INLINE_WEIGHTS ((gsize)1800 << 20)
/* Smaller ones stay inside, where shape inference can see them. */
#define MIN_EXTERNAL_SIZE 1024

typedef struct {
  GString *out;
  GHashTable *names;  /* ONNX knows a tensor by its name alone */
  GHashTable *opsets; /* a domain to its version */
} Writer;

static void put_graph(Writer *writer, const PitonGraph *graph, const char **names);

static void name_values(Writer *writer, const PitonGraph *graph, const int *ids, guint count,
                        const char **names) {
  for (guint i = 0; i < count; i++)
    if (ids[i] != PITON_NONE && names[ids[i]] == NULL)
      names[ids[i]] = piton_names_claim(writer->names, piton_graph_get_value(graph, ids[i])->name);
}

/* Inputs and outputs choose first. What nothing uses gets no name. */
static void name_all(Writer *writer, const PitonGraph *graph, const char **names) {
  name_values(writer, graph, (int *)graph->inputs->data, graph->inputs->len, names);
  name_values(writer, graph, (int *)graph->outputs->data, graph->outputs->len, names);
  for (guint i = 0; i < graph->nodes->len; i++) {
    const PitonNode *node = piton_graph_get_node(graph, i);

    name_values(writer, graph, node->inputs, node->n_inputs, names);
    name_values(writer, graph, node->outputs, node->n_outputs, names);
  }
}

static void put_tensor_head(GString *out, const PitonValue *value, const char *name) {
  for (int i = 0; i < value->shape.rank; i++)
    piton_pb_put_int(out, TENSOR_DIMS, value->shape.dims[i]);
  piton_pb_put_int(out, TENSOR_TYPE, value->dtype);
  piton_pb_put_string(out, TENSOR_NAME, name);
}

static void put_tensor(GString *out, guint32 number, const PitonValue *value, const char *name) {
  gsize begun = piton_pb_begin(out, number);
  PitonTensor view = piton_value_view(value);

  put_tensor_head(out, value, name);
  if (view.data != NULL)
    piton_pb_put_bytes(out, TENSOR_RAW, view.data, piton_tensor_get_size(&view));
  piton_pb_end(out, begun);
}

static void put_value_info(GString *out, guint32 number, const PitonValue *value,
                           const char *name) {
  gsize begun[4] = {piton_pb_begin(out, number)};
  int depth = 1;

  piton_pb_put_string(out, 1, name);
  if (value->dtype != PITON_DTYPE_UNKNOWN) {
    begun[depth++] = piton_pb_begin(out, 2);
    begun[depth++] = piton_pb_begin(out, 1);
    piton_pb_put_int(out, 1, value->dtype);
  }
  if (depth > 1 && value->shape.rank >= 0)
    begun[depth++] = piton_pb_begin(out, 2);
  for (int i = 0; depth > 1 && i < value->shape.rank; i++) {
    gsize dim = piton_pb_begin(out, 1);

    if (value->shape.dims[i] >= 0)
      piton_pb_put_int(out, 1, value->shape.dims[i]);
    else if (value->dim_names != NULL && value->dim_names[i][0] != '\0')
      piton_pb_put_string(out, 2, value->dim_names[i]);
    piton_pb_end(out, dim);
  }
  while (depth > 0)
    piton_pb_end(out, begun[--depth]);
}

/* What it captures goes by the names that the graph around it gave. */
static void put_subgraph(Writer *writer, const PitonNode *node, const PitonGraph *graph,
                         const char **outer_names) {
  g_autofree const char **names = g_new0(const char *, graph->values->len + 1);
  guint first = piton_node_find_captured(node, graph);
  gsize begun = piton_pb_begin(writer->out, ATTR_GRAPH);

  for (guint i = 0; i < graph->n_captured; i++)
    names[g_array_index(graph->inputs, int, graph->inputs->len - graph->n_captured + i)] =
        outer_names[node->inputs[first + i]];
  put_graph(writer, graph, names);
  for (guint i = 0; i < graph->values->len; i++)
    if (names[i] != NULL && piton_graph_get_value(graph, (int)i)->data != NULL)
      put_tensor(writer->out, GRAPH_WEIGHT, piton_graph_get_value(graph, (int)i), names[i]);
  piton_pb_end(writer->out, begun);
}

static void put_attr(Writer *writer, const PitonNode *node, const PitonAttr *attr,
                     const char **names) {
  static const guint32 fields[] = {
      [PITON_ATTR_INT] = ATTR_INT,       [PITON_ATTR_FLOAT] = ATTR_FLOAT,
      [PITON_ATTR_STRING] = ATTR_STRING, [PITON_ATTR_INTS] = ATTR_INTS,
      [PITON_ATTR_FLOATS] = ATTR_FLOATS, [PITON_ATTR_STRINGS] = ATTR_STRINGS,
      [PITON_ATTR_TENSOR] = ATTR_TENSOR, [PITON_ATTR_GRAPH] = ATTR_GRAPH};
  GString *out = writer->out;
  guint32 field = fields[attr->kind];
  gsize begun = piton_pb_begin(out, NODE_ATTR);

  piton_pb_put_string(out, ATTR_NAME, attr->name);
  for (guint i = 0; i < (field >= ATTR_FLOATS ? attr->count : 1); i++) {
    if (field == ATTR_INT || field == ATTR_INTS)
      piton_pb_put_int(out, field, field == ATTR_INT ? attr->i : attr->ints[i]);
    else if (field == ATTR_FLOAT || field == ATTR_FLOATS)
      piton_pb_put_float(out, field, field == ATTR_FLOAT ? attr->f : attr->floats[i]);
    else if (field == ATTR_STRING || field == ATTR_STRINGS)
      piton_pb_put_string(out, field, field == ATTR_STRING ? attr->s : attr->strings[i]);
    else if (field == ATTR_TENSOR)
      put_tensor(out, field, attr->tensor, attr->tensor->name);
    else
      put_subgraph(writer, node, attr->graph, names);
  }
  /* The kinds are numbered one below their fields. */
  piton_pb_put_int(out, ATTR_TYPE, field - 1);
  piton_pb_end(out, begun);
}

static void put_node(Writer *writer, const PitonNode *node, const char **names) {
  const char *domain = node->domain != NULL ? node->domain : "";
  int opset = GPOINTER_TO_INT(g_hash_table_lookup(writer->opsets, domain));
  g_autofree char *key = g_strconcat("\n", node->name, NULL);
  gsize begun = piton_pb_begin(writer->out, GRAPH_NODE);

  g_hash_table_insert(writer->opsets, (char *)domain, GINT_TO_POINTER(MAX(opset, node->opset)));
  for (guint i = 0, count = piton_node_find_captured(node, NULL); i < count; i++)
    piton_pb_put_string(writer->out, NODE_INPUT,
                        node->inputs[i] != PITON_NONE ? names[node->inputs[i]] : "");
  for (guint i = 0; i < node->n_outputs; i++) {
    g_autofree char *unused = g_strdup_printf("%s:%u", node->name, i);

    /* Not every output that nothing reads is optional. */
    piton_pb_put_string(writer->out, NODE_OUTPUT,
                        node->outputs[i] != PITON_NONE ? names[node->outputs[i]]
                                                       : piton_names_claim(writer->names, unused));
  }
  /* Nodes have names of their own, which the line end keeps apart from the tensors'. */
  piton_pb_put_string(writer->out, NODE_NAME, piton_names_claim(writer->names, key) + 1);
  piton_pb_put_string(writer->out, NODE_OP, node->op);
  for (guint i = 0; i < node->attrs.count; i++)
    put_attr(writer, node, &node->attrs.items[i], names);
  if (node->domain != NULL)
    piton_pb_put_string(writer->out, NODE_DOMAIN, node->domain);
  piton_pb_end(writer->out, begun);
}

/* All but its weights. */
static void put_graph(Writer *writer, const PitonGraph *graph, const char **names) {
  name_all(writer, graph, names);
  for (guint i = 0; i < graph->nodes->len; i++)
    put_node(writer, piton_graph_get_node(graph, i), names);
  piton_pb_put_string(writer->out, GRAPH_NAME, graph->name[0] != '\0' ? graph->name : "graph");
  for (guint i = 0; i + graph->n_captured < graph->inputs->len; i++)
    put_value_info(writer->out, GRAPH_INPUT, piton_graph_get_input(graph, i),
                   names[g_array_index(graph->inputs, int, i)]);
  for (guint i = 0; i < graph->outputs->len; i++)
    put_value_info(writer->out, GRAPH_OUTPUT, piton_graph_get_output(graph, i),
                   names[g_array_index(graph->outputs, int, i)]);
}

static void put_entry(GString *out, const char *key, const char *text) {
  gsize begun = piton_pb_begin(out, TENSOR_EXTERNAL);

  piton_pb_put_string(out, 1, key);
  piton_pb_put_string(out, 2, text);
  piton_pb_end(out, begun);
}

/* The graph's weights as pieces of the file, so that the large ones are never copied. */
typedef struct {
  GPtrArray *pieces; /* GBytes */
  gsize size;
  PitonOutput *external; /* may be NULL */
  const char *location;
  gsize external_size;
} Weights;

static void add_weight(Weights *self, const PitonValue *value, const char *name) {
  gsize size = g_bytes_get_size(value->data);
  gboolean is_inline = self->external == NULL || size < MIN_EXTERNAL_SIZE;
  g_autoptr(GString) tensor = g_string_new(NULL);
  GString *head = g_string_new(NULL);

  put_tensor_head(tensor, value, name);
  if (is_inline) {
    piton_pb_put_length(tensor, TENSOR_RAW, size);
  } else {
    g_autofree char *offset = g_strdup_printf("%zu", self->external_size);
    g_autofree char *length = g_strdup_printf("%zu", size);

    put_entry(tensor, "location", self->location);
    put_entry(tensor, "offset", offset);
    put_entry(tensor, "length", length);
    piton_pb_put_int(tensor, TENSOR_LOCATION, 1);
    piton_output_write(self->external, g_bytes_get_data(value->data, NULL), size);
    piton_mapping_evict(g_bytes_get_data(value->data, NULL), size);
    self->external_size += size;
  }
  piton_pb_put_length(head, GRAPH_WEIGHT, tensor->len + (is_inline ? size : 0));
  g_string_append_len(head, tensor->str, (gssize)tensor->len);
  self->size += head->len + (is_inline ? size : 0);
  g_ptr_array_add(self->pieces, g_string_free_to_bytes(head));
  if (is_inline)
    g_ptr_array_add(self->pieces, g_bytes_ref(value->data));
}

static gsize sum_weights(const PitonGraph *graph) {
  gsize total = 0;

  for (guint i = 0; i < graph->values->len; i++)
    if (piton_graph_get_value(graph, (int)i)->data != NULL)
      total += g_bytes_get_size(piton_graph_get_value(graph, (int)i)->data);
  return total;
}

static void write_model(PitonOutput *output, const Writer *writer, const Weights *weights) {
  int opset = GPOINTER_TO_INT(g_hash_table_lookup(writer->opsets, ""));
  g_autoptr(GString) out = g_string_new(NULL);
  g_autoptr(GList) domains = NULL;

  /* The oldest version of the container that knows the opset, since old parsers refuse newer. */
  piton_pb_put_int(out, MODEL_IR_VERSION, opset <= 14 ? 7 : opset <= 18 ? 8 : 10);
  piton_pb_put_string(out, MODEL_PRODUCER, "Piton");
  piton_pb_put_string(out, MODEL_PRODUCER_VERSION, PITON_VERSION);
  piton_pb_put_length(out, MODEL_GRAPH, writer->out->len + weights->size);
  piton_output_write(output, out->str, out->len);
  piton_output_write(output, writer->out->str, writer->out->len);
  for (guint i = 0; i < weights->pieces->len; i++)
    piton_output_write(output, g_bytes_get_data(weights->pieces->pdata[i], NULL),
                       g_bytes_get_size(weights->pieces->pdata[i]));
  g_string_truncate(out, 0);
  if (opset == 0)
    g_hash_table_insert(writer->opsets, "", GINT_TO_POINTER(DEFAULT_OPSET));
  domains = g_list_sort(g_hash_table_get_keys(writer->opsets), (GCompareFunc)strcmp);
  for (const GList *domain = domains; domain != NULL; domain = domain->next) {
    gsize begun = piton_pb_begin(out, MODEL_OPSET);

    piton_pb_put_string(out, 1, domain->data);
    piton_pb_put_int(out, 2, GPOINTER_TO_INT(g_hash_table_lookup(writer->opsets, domain->data)));
    piton_pb_end(out, begun);
  }
  piton_output_write(output, out->str, out->len);
}

/* The graph does not keep strings, 4-bit and 8-bit floats, or attributes of rare kinds. */
static gboolean check_whole(const PitonGraph *graph, gboolean is_root, GError **error) {
  g_autofree guint8 *is_input = g_new0(guint8, graph->values->len + 1);

  for (guint i = 0; i < graph->inputs->len; i++)
    is_input[g_array_index(graph->inputs, int, i)] =
        !is_root || piton_graph_get_input(graph, i)->dtype != PITON_DTYPE_UNKNOWN;
  for (guint i = 0; i < graph->nodes->len; i++) {
    const PitonNode *node = piton_graph_get_node(graph, i);
    gboolean is_whole = TRUE;

    for (guint k = 0; k < node->n_inputs; k++) {
      int id = node->inputs[k];
      const PitonValue *value = id != PITON_NONE ? piton_graph_get_value(graph, id) : NULL;

      is_whole &=
          value == NULL || is_input[id] || value->producer != PITON_NONE || value->data != NULL;
    }
    for (guint k = 0; k < node->attrs.count; k++) {
      const PitonAttr *attr = &node->attrs.items[k];

      is_whole &= attr->kind != PITON_ATTR_OTHER &&
                  (attr->kind != PITON_ATTR_TENSOR || attr->tensor->data != NULL);
      if (attr->kind == PITON_ATTR_GRAPH && !check_whole(attr->graph, FALSE, error))
        return FALSE;
    }
    if (!is_whole)
      return piton_fail(error, PITON_ERROR_UNSUPPORTED,
                        _("Node \"%s\" has a tensor or an attribute of a type that Piton cannot "
                          "write"),
                        node->name);
  }
  return TRUE;
}

gboolean piton_model_write_onnx(const PitonGraph *graph, const char *path, GError **error) {
  g_autoptr(GString) out = g_string_new(NULL);
  g_autoptr(GHashTable) taken = piton_names_new();
  g_autoptr(GHashTable) opsets = g_hash_table_new(piton_hash_text, g_str_equal);
  g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  g_autofree const char **names = g_new0(const char *, graph->values->len + 1);
  g_autofree char *data_path = g_strconcat(path, ".data", NULL);
  g_autofree char *location = g_path_get_basename(data_path);
  g_autoptr(PitonOutput) output = piton_output_new(path, error);
  g_autoptr(PitonOutput) external = NULL;
  Writer writer = {out, taken, opsets};
  Weights weights = {pieces, .location = location};

  g_return_val_if_fail(graph->kind == PITON_GRAPH_SOURCE, FALSE);

  if (output == NULL || !check_whole(graph, TRUE, error) ||
      (sum_weights(graph) > MAX_INLINE_WEIGHTS &&
       (external = piton_output_new(data_path, error)) == NULL))
    return FALSE;
  weights.external = external;
  put_graph(&writer, graph, names);
  for (guint i = 0; i < graph->values->len; i++)
    if (names[i] != NULL && piton_graph_get_value(graph, (int)i)->data != NULL)
      add_weight(&weights, piton_graph_get_value(graph, (int)i), names[i]);
  write_model(output, &writer, &weights);
  return piton_mapping_check_all(error) && piton_output_finish(output, error) &&
         (external == NULL || piton_output_commit(external, error)) &&
         piton_output_commit(output, error);
}
