/* Reads a frozen GraphDef. The field numbers are those of tensorflow/core/framework. A node's first
 * output has the node's name, and further ones "name:1" and so on. */
#include "runtime/formats/piton-model-private.h"

#include "runtime/base/piton-hash.h"

#define MAX_OUTPUTS 4096
/* A tensor of one repeated number is stored as that number. */
#define MAX_REPEATED_BYTES ((gsize)1 << 29)

enum {
  GRAPH_NODE = 1
};
enum {
  NODE_NAME = 1,
  NODE_OP = 2,
  NODE_INPUT = 3,
  NODE_ATTR = 5
};
/* A list numbers its elements as an attribute does its single value. */
enum {
  ATTR_LIST = 1,
  ATTR_STRING = 2,
  ATTR_INT = 3,
  ATTR_FLOAT = 4,
  ATTR_BOOL = 5,
  ATTR_TYPE = 6,
  ATTR_SHAPE = 7,
  ATTR_TENSOR = 8
};
enum {
  TENSOR_TYPE = 1,
  TENSOR_SHAPE = 2,
  TENSOR_CONTENT = 4,
  TENSOR_FLOATS = 5,
  TENSOR_DOUBLES = 6,
  TENSOR_INTS = 7,
  TENSOR_INT64S = 10,
  TENSOR_BOOLS = 11,
  TENSOR_HALVES = 13,
  TENSOR_UINT32S = 16,
  TENSOR_UINT64S = 17
};
enum {
  SHAPE_DIM = 2,
  SHAPE_UNKNOWN_RANK = 3
};

typedef struct {
  int first_value;
  PitonNode *node; /* NULL for an input or a weight */
  gboolean is_read;
} Producer;

typedef struct {
  PitonPbFile *file;
  PitonGraph *graph;
  GHashTable *producers; /* by name */
  gsize repeated_bytes;
} Reader;

static PitonDType get_dtype(guint64 number) {
  static const PitonDType dtypes[] = {
      [1] = PITON_DTYPE_F32,    [2] = PITON_DTYPE_F64,  [3] = PITON_DTYPE_I32,
      [4] = PITON_DTYPE_U8,     [5] = PITON_DTYPE_I16,  [6] = PITON_DTYPE_I8,
      [7] = PITON_DTYPE_STRING, [9] = PITON_DTYPE_I64,  [10] = PITON_DTYPE_BOOL,
      [14] = PITON_DTYPE_BF16,  [17] = PITON_DTYPE_U16, [19] = PITON_DTYPE_F16,
      [22] = PITON_DTYPE_U32,   [23] = PITON_DTYPE_U64,
  };

  return number < G_N_ELEMENTS(dtypes) ? dtypes[number] : PITON_DTYPE_UNKNOWN;
}

static void read_shape(const PitonPb *message, PitonValue *value) {
  g_autoptr(GArray) dims = g_array_new(FALSE, FALSE, sizeof(gint64));

  for (PitonPb field = piton_pb_enter(message); piton_pb_next(&field);)
    if (field.number == SHAPE_DIM)
      g_array_append_vals(dims, &(gint64){(gint64)piton_pb_find(&field, 1).value}, 1);
  if (piton_pb_find(message, SHAPE_UNKNOWN_RANK).value == 0)
    piton_read_shape(message->file, value, dims);
}

/* Numbers that are listed one by one. The last stands for all that follow it. */
static GBytes *read_listed(Reader *reader, const PitonPb *message, const PitonValue *value) {
  gsize width = piton_dtype_get_size(value->dtype);
  gboolean is_fixed = value->dtype == PITON_DTYPE_F32 || value->dtype == PITON_DTYPE_F64;
  gsize stride = is_fixed ? width : sizeof(gint64);
  g_autoptr(GArray) listed = g_array_new(FALSE, FALSE, stride);
  gsize count = MAX(piton_shape_count(&value->shape), 0);
  GBytes *bytes;
  char *data;

  for (PitonPb field = piton_pb_enter(message); piton_pb_next(&field);) {
    if (is_fixed && (field.number == TENSOR_FLOATS || field.number == TENSOR_DOUBLES))
      piton_pb_append_fixed(&field, listed);
    else if (!is_fixed && field.number >= TENSOR_INTS && field.number <= TENSOR_UINT64S)
      piton_pb_append_ints(&field, listed);
  }
  reader->repeated_bytes += (count - MIN(count, listed->len)) * width;
  if (reader->repeated_bytes > MAX_REPEATED_BYTES)
    piton_pb_fail(reader->file, PITON_ERROR_LIMIT,
                  _("weight \"%s\" repeats one number beyond the limit of 512 MiB"), value->name);
  bytes = reader->file->error == NULL ? piton_tensor_memory_new(count * width, &reader->file->error)
                                      : NULL;
  if (bytes == NULL || listed->len == 0)
    return bytes;
  data = (char *)g_bytes_get_data(bytes, NULL);
  for (gsize i = 0; i < MIN(count, listed->len); i++)
    memcpy(data + i * width, listed->data + i * stride, width);
  for (gsize last = listed->len - 1, end = listed->len; end < count; end += end - last)
    memcpy(data + end * width, data + last * width, MIN(end - last, count - end) * width);
  return bytes;
}

static void read_tensor(Reader *reader, const PitonPb *message, PitonValue *value) {
  PitonPb shape = piton_pb_find(message, TENSOR_SHAPE);
  PitonPb content = piton_pb_find(message, TENSOR_CONTENT);

  value->dtype = get_dtype(piton_pb_find(message, TENSOR_TYPE).value);
  read_shape(&shape, value);
  if (piton_dtype_get_size(value->dtype) == 0)
    return;
  value->data =
      content.size > 0 ? piton_pb_dup_bytes(&content) : read_listed(reader, message, value);
  piton_read_check_data(reader->file, value);
}

static void read_list(const PitonPb *list, PitonAttr *attr) {
  PitonReadLists lists = piton_read_lists_new();

  for (PitonPb field = piton_pb_enter(list); piton_pb_next(&field);) {
    if (field.number == ATTR_INT)
      piton_pb_append_ints(&field, lists.ints);
    else if (field.number == ATTR_FLOAT)
      piton_pb_append_fixed(&field, lists.floats);
    else if (field.number == ATTR_STRING)
      g_ptr_array_add(lists.strings, piton_pb_dup_string(&field));
  }
  attr->kind = piton_read_lists_get_kind(&lists, PITON_ATTR_INTS);
  piton_read_lists_finish(&lists, attr);
}

/* A type is kept by its name. */
static PitonAttr read_attr(char *name, const PitonPb *field) {
  PitonAttr attr = {name};

  if (field->number == ATTR_LIST)
    read_list(field, &attr);
  else if (field->number == ATTR_STRING)
    attr = (PitonAttr){name, PITON_ATTR_STRING, .s = piton_pb_dup_string(field)};
  else if (field->number == ATTR_INT || field->number == ATTR_BOOL)
    attr = (PitonAttr){name, PITON_ATTR_INT, .i = (gint64)field->value};
  else if (field->number == ATTR_FLOAT)
    attr = (PitonAttr){name, PITON_ATTR_FLOAT, .f = piton_pb_get_float(field)};
  else if (field->number == ATTR_TYPE)
    attr = (PitonAttr){name, PITON_ATTR_STRING,
                       .s = g_strdup(piton_dtype_get_name(get_dtype(field->value)))};
  return attr;
}

/* Those of a Const or a Placeholder describe `value`. */
static void read_attrs(Reader *reader, const PitonPb *message, PitonNode *node, PitonValue *value) {
  gboolean is_input = g_str_equal(node->op, "Placeholder");

  for (PitonPb entry = piton_pb_enter(message); piton_pb_next(&entry);) {
    g_autofree char *name = entry.number == NODE_ATTR ? piton_pb_dup_member(&entry, 1) : NULL;
    PitonPb wrapper;
    PitonPb field;

    if (name == NULL || name[0] == '_')
      continue;
    wrapper = piton_pb_find(&entry, 2);
    field = piton_pb_enter(&wrapper);
    if (!piton_pb_next(&field))
      continue;
    if (field.number == ATTR_TENSOR && g_str_equal(node->op, "Const") && value->data == NULL)
      read_tensor(reader, &field, value);
    else if (field.number == ATTR_TYPE && is_input)
      value->dtype = get_dtype(field.value);
    else if (field.number == ATTR_SHAPE && is_input)
      read_shape(&field, value);
    else
      piton_attrs_append(&node->attrs, read_attr(g_steal_pointer(&name), &field));
  }
}

static void read_node(Reader *reader, const PitonPb *message) {
  g_autoptr(PitonNode) node = piton_node_new(NULL, NULL, 0, 1);
  Producer *producer;

  node->name = piton_pb_dup_member(message, NODE_NAME);
  node->op = piton_pb_dup_member(message, NODE_OP);
  node->domain = g_strdup(PITON_DOMAIN_TENSORFLOW);
  if (node->name[0] == '\0' || g_hash_table_contains(reader->producers, node->name)) {
    piton_pb_fail(reader->file, PITON_ERROR_INVALID,
                  _("the node name \"%s\" is empty or is used twice"), node->name);
    return;
  }
  node->outputs[0] = piton_graph_add_value(reader->graph, piton_value_new(node->name));
  producer = g_memdup2(&(Producer){node->outputs[0]}, sizeof *producer);
  g_hash_table_insert(reader->producers, g_strdup(node->name), producer);
  read_attrs(reader, message, node, piton_graph_get_value(reader->graph, node->outputs[0]));
  if (g_str_equal(node->op, "Placeholder")) {
    g_array_append_val(reader->graph->inputs, node->outputs[0]);
  } else if (!g_str_equal(node->op, "Const")) {
    producer->node = node;
    piton_graph_add_node(reader->graph, g_steal_pointer(&node));
  }
}

static int find_output(Reader *reader, const Producer *producer, guint index) {
  PitonNode *node = producer->node;

  if (node == NULL || index == 0)
    return index == 0 ? producer->first_value : PITON_NONE;
  if (index >= node->n_outputs)
    node->outputs = g_renew(int, node->outputs, index + 1);
  while (node->n_outputs <= index)
    node->outputs[node->n_outputs++] = PITON_NONE;
  if (node->outputs[index] == PITON_NONE) {
    g_autofree char *name = g_strdup_printf("%s:%u", node->name, index);

    node->outputs[index] = piton_graph_add_value(reader->graph, piton_value_new(name));
  }
  return node->outputs[index];
}

/* An edge is "name", "name:output", or "^name" for one that only orders. The edge that closes a
 * loop is left out, so that the graph can be shown and its operators listed. */
static void connect_edge(Reader *reader, PitonNode *node, char *edge) {
  char *colon = strrchr(edge, ':');
  guint64 index = 0;
  Producer *producer;
  int id;

  if (colon != NULL && g_ascii_string_to_unsigned(colon + 1, 10, 0, MAX_OUTPUTS, &index, NULL))
    *colon = '\0';
  producer = g_hash_table_lookup(reader->producers, edge + (edge[0] == '^'));
  if (producer != NULL)
    producer->is_read = TRUE;
  if (node == NULL || edge[0] == '^' ||
      (producer != NULL && producer->node != NULL &&
       g_str_equal(producer->node->op, "NextIteration")))
    return;
  id = producer != NULL ? find_output(reader, producer, (guint)index) : PITON_NONE;
  if (id == PITON_NONE)
    id = piton_read_lost_input(reader->file, reader->graph, node->name, edge);
  piton_node_set_input(node, node->n_inputs, id);
}

static void connect_node(Reader *reader, const PitonPb *message) {
  g_autofree char *name = piton_pb_dup_member(message, NODE_NAME);
  const Producer *consumer = g_hash_table_lookup(reader->producers, name);

  for (PitonPb field = piton_pb_enter(message); consumer != NULL && piton_pb_next(&field);) {
    g_autofree char *edge = field.number == NODE_INPUT ? piton_pb_dup_string(&field) : NULL;

    if (edge != NULL)
      connect_edge(reader, consumer->node, edge);
  }
}

/* Freezing leaves an Identity after each weight. The outputs are what nothing reads. */
static void finish_node(const Reader *reader, guint index) {
  PitonGraph *graph = reader->graph;
  const PitonNode *node = piton_graph_get_node(graph, index);
  const Producer *producer = g_hash_table_lookup(reader->producers, node->name);
  const PitonValue *input =
      node->n_inputs > 0 ? piton_graph_get_value(graph, node->inputs[0]) : NULL;
  PitonValue *output = piton_graph_get_value(graph, node->outputs[0]);

  if (input != NULL && input->data != NULL && node->n_outputs == 1 &&
      g_str_equal(node->op, "Identity")) {
    output->dtype = input->dtype;
    output->shape = input->shape;
    output->data = g_bytes_ref(input->data);
    g_clear_pointer((PitonNode **)&graph->nodes->pdata[index], piton_node_free);
  } else if (input != NULL && !producer->is_read && !g_str_equal(node->op, "Assert")) {
    g_array_append_val(graph->outputs, node->outputs[0]);
  } else if (g_str_equal(node->op, "NoOp") && node->n_outputs == 1 && !producer->is_read) {
    g_clear_pointer((PitonNode **)&graph->nodes->pdata[index], piton_node_free);
  }
}

void piton_tensorflow_read(PitonPbFile *file, PitonGraph *graph) {
  g_autoptr(GHashTable) producers =
      g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, g_free);
  Reader reader = {file, graph, producers};
  PitonPb root = piton_pb_root(file, 0, g_bytes_get_size(file->bytes));

  graph->format = "tensorflow";
  graph->n_stored_nodes = piton_read_count_nodes(&root, GRAPH_NODE);
  for (PitonPb field = piton_pb_enter(&root); piton_pb_next(&field);)
    if (field.number == GRAPH_NODE)
      read_node(&reader, &field);
  for (PitonPb field = piton_pb_enter(&root); piton_pb_next(&field);)
    if (field.number == GRAPH_NODE)
      connect_node(&reader, &field);
  if (file->error != NULL)
    return;
  piton_graph_relink(graph);
  if (!piton_graph_sort(graph, &file->error))
    return;
  for (guint i = 0; i < graph->nodes->len; i++)
    finish_node(&reader, i);
  piton_graph_relink(graph);
}
