/* Reads one graph of an .om. Its Data, Const and NetOutput operators become the graph's inputs,
 * weights and outputs. */
#include "runtime/formats/piton-om-private.h"

#include "runtime/base/piton-hash.h"

typedef struct {
  int first_value;
  guint n_outputs;
  PitonNode *node; /* NULL for an input or a weight */
} Producer;

typedef struct {
  gint64 index;
  int value;
} Input;

typedef struct {
  PitonPbFile *file;
  PitonGraph *graph;
  const PitonOmTables *tables;
  GHashTable *producers; /* by name */
  GArray *inputs;
  GPtrArray *subgraphs;
} Reader;

static gboolean is_input(const PitonNode *node) {
  return g_str_equal(node->op, "Data") || g_str_equal(node->op, "AippData");
}

static void read_outputs(Reader *reader, const PitonPb *op, PitonNode *node) {
  g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int));

  for (PitonPb field = piton_pb_enter(op); piton_pb_next(&field);) {
    if (field.number == OM_OP_OUTPUT_DESC) {
      PitonValue *value = piton_om_read_descriptor(&field);

      if (reader->graph->kind == PITON_GRAPH_DEVICE) {
        g_free(value->name);
        value->name = is_input(node) ? g_strdup(node->name)
                                     : g_strdup_printf("%.1024s:%u", node->name, ids->len);
      }
      g_array_append_vals(ids, &(int){piton_graph_add_value(reader->graph, value)}, 1);
    }
  }
  node->n_outputs = ids->len;
  node->outputs = g_array_steal(ids, NULL);
}

static void read_weight(Reader *reader, const PitonNode *node) {
  const PitonAttr *attr = piton_attrs_find(&node->attrs, "value", PITON_ATTR_TENSOR);
  PitonValue *value = piton_graph_get_value(reader->graph, node->outputs[0]);

  if (attr != NULL && attr->tensor->data != NULL) {
    value->dtype = attr->tensor->dtype;
    value->shape = attr->tensor->shape;
    value->data = g_bytes_ref(attr->tensor->data);
  } else if (reader->graph->kind == PITON_GRAPH_SIMULATED &&
             piton_dtype_get_size(value->dtype) > 0) {
    piton_pb_doubt(reader->file, _("the data of weight \"%s\" is missing"), value->name);
  }
}

/* Takes `name`. The graph is filled later. */
static PitonGraph *expect_subgraph(Reader *reader, char *name, PitonAttrs *attrs) {
  PitonGraph *graph = piton_graph_new();

  graph->kind = reader->graph->kind;
  piton_attrs_append(attrs, (PitonAttr){name, PITON_ATTR_GRAPH, .graph = graph});
  g_ptr_array_add(reader->subgraphs, graph);
  return graph;
}

static void expect_simulated_subgraphs(Reader *reader, const PitonNode *node, PitonAttrs *attrs) {
  const PitonAttr *names = piton_attrs_find(&node->attrs, OM_ATTR_GRAPHS, PITON_ATTR_STRINGS);
  const PitonAttr *captured = piton_attrs_find(&node->attrs, OM_ATTR_CAPTURED, PITON_ATTR_INTS);

  for (guint i = 0; names != NULL && captured != NULL && i < MIN(names->count, captured->count);
       i++)
    expect_subgraph(reader, g_strdup(names->strings[i]), attrs)->n_captured =
        (guint)CLAMP(captured->ints[i], 0, G_MAXINT);
}

static void expect_device_subgraphs(Reader *reader, const PitonPb *op, PitonAttrs *attrs) {
  for (PitonPb field = piton_pb_enter(op); piton_pb_next(&field);) {
    if (field.number == OM_OP_SUBGRAPH && field.size > 0) {
      PitonGraph *graph = expect_subgraph(reader, piton_pb_dup_string(&field), attrs);

      g_free(graph->name);
      graph->name = piton_pb_dup_string(&field);
    }
  }
}

/* Takes out the attributes that are the compiler's notes to itself. */
static void read_private_attrs(Reader *reader, const PitonPb *op, PitonNode *node) {
  const PitonAttr *origins = piton_attrs_find(&node->attrs, OM_ATTR_ORIGINS, PITON_ATTR_STRINGS);
  gint64 opset = piton_attrs_get_int(&node->attrs, OM_ATTR_OPSET, 0);
  gboolean is_device = reader->graph->kind == PITON_GRAPH_DEVICE;
  PitonAttrs kept = {0};

  node->opset = (int)CLAMP(opset, 0, G_MAXINT);
  node->domain = g_strdup(piton_attrs_get_string(&node->attrs, OM_ATTR_DOMAIN, NULL));
  if (origins != NULL && origins->count > 0)
    node->origins = g_strdupv(origins->strings);
  if (is_device) {
    expect_device_subgraphs(reader, op, &kept);
    piton_om_read_notes(op, reader->tables, &node->attrs, &kept);
  } else {
    expect_simulated_subgraphs(reader, node, &kept);
  }
  for (guint i = 0; i < node->attrs.count; i++) {
    const char *name = node->attrs.items[i].name;

    if (name[0] != '_' && name[0] != '\0' && !(is_device && piton_om_is_compiler_attr(name))) {
      piton_attrs_append(&kept, node->attrs.items[i]);
      node->attrs.items[i] = (PitonAttr){0};
    }
  }
  piton_attrs_clear(&node->attrs);
  node->attrs = kept;
}

static void read_op(Reader *reader, const PitonPb *op) {
  g_autoptr(PitonNode) node = piton_node_new(NULL, NULL, 0, 0);
  PitonPb name = piton_pb_find(op, OM_OP_NAME);
  PitonPb type = piton_pb_find(op, OM_OP_TYPE);
  Producer *producer;

  node->name = piton_pb_dup_string(&name);
  node->op = piton_pb_dup_string(&type);
  if (g_str_equal(node->op, "NetOutput"))
    return;
  if (node->name[0] == '\0' || g_hash_table_contains(reader->producers, node->name)) {
    piton_pb_doubt(reader->file, _("the node name \"%s\" is empty or is used twice"), node->name);
    return;
  }
  producer = g_new0(Producer, 1);
  g_hash_table_insert(reader->producers, g_strdup(node->name), producer);
  producer->first_value = (int)reader->graph->values->len;
  piton_om_read_attrs(op, OM_OP_ATTR, reader->tables, &node->attrs);
  read_outputs(reader, op, node);
  producer->n_outputs = node->n_outputs;

  if (node->n_outputs > 0 && is_input(node)) {
    Input input = {piton_attrs_get_int(&node->attrs, "index", 0), node->outputs[0]};

    g_array_append_val(reader->inputs, input);
  } else if (node->n_outputs == 1 &&
             (g_str_equal(node->op, "Const") || g_str_equal(node->op, "Constant"))) {
    read_weight(reader, node);
  } else {
    read_private_attrs(reader, op, node);
    /* The passes count on what a framework's own reader gives. */
    if (node->domain != NULL && node->n_outputs == 0)
      piton_pb_doubt(reader->file, _("Node \"%s\" (%s): %s"), node->name, node->op,
                     _("it has no output"));
    producer->node = node;
    piton_graph_add_node(reader->graph, g_steal_pointer(&node));
  }
}

/* An edge is "producer:output". Control edges (":-1") carry no tensor and are left out. */
static GArray *read_edges(Reader *reader, const PitonPb *op, const char *consumer) {
  GArray *ids = g_array_new(FALSE, FALSE, sizeof(int));

  for (PitonPb field = piton_pb_enter(op); piton_pb_next(&field);) {
    g_autofree char *edge = field.number == OM_OP_INPUT ? piton_pb_dup_string(&field) : NULL;
    const Producer *producer = NULL;
    guint64 output = 0;
    char *colon;

    if (edge == NULL || g_str_has_suffix(edge, ":-1"))
      continue;
    colon = strrchr(edge, ':');
    if (colon != NULL && g_ascii_string_to_unsigned(colon + 1, 10, 0, G_MAXINT, &output, NULL)) {
      *colon = '\0';
      producer = g_hash_table_lookup(reader->producers, edge);
    }
    if (producer != NULL && output < producer->n_outputs)
      g_array_append_vals(ids, &(int){producer->first_value + (int)output}, 1);
    else if (field.size == 0)
      g_array_append_vals(ids, &(int){PITON_NONE}, 1);
    else
      g_array_append_vals(
          ids, &(int){piton_read_lost_input(reader->file, reader->graph, consumer, edge)}, 1);
  }
  return ids;
}

/* atc writes no node for a reshape, so the shape that the user gets is the one NetOutput states. */
static void describe_device_outputs(Reader *reader, const PitonPb *op, const PitonAttr *names) {
  guint index = 0;

  for (PitonPb field = piton_pb_enter(op); piton_pb_next(&field);) {
    if (field.number == OM_OP_INPUT_DESC && index < reader->graph->outputs->len) {
      g_autoptr(PitonValue) stated = piton_om_read_descriptor(&field);
      PitonValue *output = piton_graph_get_output(reader->graph, index);

      if (output->producer != PITON_NONE) {
        output->shape = stated->shape;
        if (names != NULL && index < names->count) {
          g_free(output->name);
          output->name = g_strdup(names->strings[index]);
        }
      }
      index++;
    }
  }
}

static void connect_op(Reader *reader, const PitonPb *op, const PitonAttr *output_names) {
  PitonPb name_field = piton_pb_find(op, OM_OP_NAME);
  PitonPb type_field = piton_pb_find(op, OM_OP_TYPE);
  g_autofree char *name = piton_pb_dup_string(&name_field);
  g_autofree char *type = piton_pb_dup_string(&type_field);
  g_autoptr(GArray) ids = read_edges(reader, op, name);
  const Producer *producer = g_hash_table_lookup(reader->producers, name);

  if (g_str_equal(type, "NetOutput")) {
    for (guint i = 0; i < ids->len; i++)
      if (g_array_index(ids, int, i) != PITON_NONE)
        g_array_append_val(reader->graph->outputs, g_array_index(ids, int, i));
    if (reader->graph->kind == PITON_GRAPH_DEVICE)
      describe_device_outputs(reader, op, output_names);
  } else if (producer != NULL && producer->node != NULL) {
    g_free(producer->node->inputs);
    producer->node->n_inputs = ids->len;
    producer->node->inputs = g_array_steal(ids, NULL);
  }
}

static int compare_inputs(gconstpointer a, gconstpointer b) {
  const Input *first = a;
  const Input *second = b;

  return (first->index > second->index) - (first->index < second->index);
}

void piton_om_read_graph(const PitonPb *message, const PitonOmTables *tables,
                         const PitonAttr *output_names, PitonGraph *graph, GPtrArray *subgraphs) {
  g_autoptr(GHashTable) producers =
      g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, g_free);
  g_autoptr(GArray) inputs = g_array_new(FALSE, FALSE, sizeof(Input));
  Reader reader = {message->file, graph, tables, producers, inputs, subgraphs};

  g_free(graph->name);
  graph->name = piton_pb_dup_member(message, OM_GRAPH_NAME);
  graph->n_stored_nodes = piton_read_count_nodes(message, OM_GRAPH_OP);
  for (PitonPb op = piton_pb_enter(message); piton_pb_next(&op);)
    if (op.number == OM_GRAPH_OP)
      read_op(&reader, &op);
  for (PitonPb op = piton_pb_enter(message); piton_pb_next(&op);)
    if (op.number == OM_GRAPH_OP)
      connect_op(&reader, &op, output_names);

  /* The sort is stable, which keeps the file's order where old files have no index. */
  g_array_sort(inputs, compare_inputs);
  for (guint i = 0; i < inputs->len; i++)
    g_array_append_val(graph->inputs, g_array_index(inputs, Input, i).value);
}
