/* Reads a Keras .h5 file. Each call of a layer is a node, whose weights follow its inputs. A model
 * inside a model is replaced by its layers, named "inner/layer". */
#include "runtime/base/piton-hash.h"
#include "runtime/formats/piton-hdf5.h"
#include "runtime/formats/piton-keras-calls.h"
#include "runtime/formats/piton-onnx-tensor.h"

typedef struct {
  PitonPbFile *file;
  PitonGraph *graph;
  /* GArrays of value ids: by an outermost layer's name, and by "that\neach part of their paths" */
  GHashTable *weights;
} Reader;

typedef struct {
  Reader *reader;
  const char *prefix;
  const char *owner; /* the outermost layer, which has the weights; NULL at the top */
} Model;

static GArray *read_model(const Model *model, const cJSON *json, const GArray *inputs);

static const char *get_class(const cJSON *json) {
  return piton_json_get_string(json, "class_name", "");
}

static GArray *new_ids(void) {
  return g_array_new(FALSE, FALSE, sizeof(int));
}

static int add_value(const Model *model, const char *layer, int call, int tensor) {
  g_autoptr(GString) name = g_string_new(model->prefix);

  g_string_append(name, layer);
  if (call > 0)
    g_string_append_printf(name, "#%d", call + 1);
  if (tensor > 0)
    g_string_append_printf(name, ":%d", tensor);
  return piton_graph_add_value(model->reader->graph, piton_value_new(name->str));
}

static char *dup_part_key(const char *owner, const char *path) {
  return g_strdup_printf("%s\n%.*s", owner, (int)strcspn(path, "/"), path);
}

/* Within a model in a model, a weight's path tells its layer. */
static void add_weights(const Model *model, const char *layer, PitonNode *node) {
  g_autofree char *key = model->owner != NULL ? dup_part_key(model->owner, layer) : g_strdup(layer);
  const GArray *ids = g_hash_table_lookup(model->reader->weights, key);
  g_autofree char *folder = g_strconcat("/", layer, "/", NULL);

  for (guint i = 0; ids != NULL && i < ids->len; i++) {
    const char *path =
        piton_graph_get_value(model->reader->graph, g_array_index(ids, int, i))->name;

    if (model->owner == NULL || strstr(path, folder) != NULL || g_str_has_prefix(path, folder + 1))
      piton_node_set_input(node, node->n_inputs, g_array_index(ids, int, i));
  }
}

static guint count_outputs(const PitonNode *node) {
  gboolean is_wrapper = piton_attrs_get_string(&node->attrs, "layer", NULL) != NULL;
  const char *kind = piton_attrs_get_string(&node->attrs, "layer", node->op);
  guint n_states = (1 + g_str_equal(kind, "LSTM")) * (1 + is_wrapper);

  return 1 + (piton_attrs_get_int(&node->attrs, is_wrapper ? "layer.return_state" : "return_state",
                                  FALSE)
                  ? n_states
                  : 0);
}

/* Gives the ids of its outputs. */
static GArray *call_layer(gconstpointer data, const cJSON *layer, int call, const GArray *inputs) {
  const Model *model = data;
  Reader *reader = model->reader;
  GArray *outputs;
  PitonNode *node;

  if (reader->file->error != NULL)
    return new_ids();
  if (piton_keras_get_layers(layer) != NULL) {
    g_autofree char *prefix =
        call > 0 ? g_strdup_printf("%s%s#%d/", model->prefix, piton_keras_get_name(layer), call + 1)
                 : g_strconcat(model->prefix, piton_keras_get_name(layer), "/", NULL);

    return read_model(
        &(Model){reader, prefix, model->owner != NULL ? model->owner : piton_keras_get_name(layer)},
        layer, inputs);
  }
  node = piton_node_new(NULL, get_class(layer), 0, 0);
  node->domain = g_strdup(PITON_DOMAIN_KERAS);
  piton_keras_read_settings(piton_json_get(layer, "config"), &node->attrs);
  for (guint i = 0; i < inputs->len; i++)
    piton_node_set_input(node, i, g_array_index(inputs, int, i));
  add_weights(model, piton_keras_get_name(layer), node);
  outputs = new_ids();
  for (guint i = 0; i < count_outputs(node); i++)
    g_array_append_vals(outputs,
                        &(int){add_value(model, piton_keras_get_name(layer), call, (int)i)}, 1);
  node->n_outputs = outputs->len;
  node->outputs = g_memdup2(outputs->data, outputs->len * sizeof(int));
  node->name = g_strdup(piton_graph_get_value(reader->graph, node->outputs[0])->name);
  piton_graph_add_node(reader->graph, node);
  return outputs;
}

static int add_input(const Model *model, const cJSON *layer, const char *name) {
  int id = add_value(model, name, 0, 0);

  piton_keras_read_input(model->reader->file, piton_json_get(layer, "config"),
                         piton_graph_get_value(model->reader->graph, id));
  g_array_append_val(model->reader->graph->inputs, id);
  return id;
}

static GArray *read_sequential(const Model *model, const cJSON *layers, const GArray *inputs) {
  GArray *flow = inputs != NULL ? g_array_copy((GArray *)inputs) : new_ids();

  for (const cJSON *layer = layers->child; layer != NULL; layer = layer->next) {
    gboolean is_input = g_str_equal(get_class(layer), "InputLayer");
    g_autofree char *name =
        g_strconcat(piton_keras_get_name(layer), is_input ? "" : "_input", NULL);

    if (inputs == NULL && layer == layers->child)
      g_array_append_vals(flow, &(int){add_input(model, layer, name)}, 1);
    if (!is_input) {
      g_autoptr(GArray) earlier = flow;

      flow = call_layer(model, layer, 0, earlier);
    }
  }
  return flow;
}

static void bind_inputs(const Model *model, const cJSON *json, const GArray *given,
                        PitonKerasCalls *calls) {
  g_autoptr(GArray) inputs = g_array_new(FALSE, FALSE, sizeof(PitonKerasArgument));
  g_autoptr(GHashTable) layers = g_hash_table_new(piton_hash_text, g_str_equal);

  for (cJSON *layer = piton_keras_get_layers(json)->child; layer != NULL; layer = layer->next)
    g_hash_table_insert(layers, (char *)piton_keras_get_name(layer), layer);
  piton_keras_collect_arguments(piton_json_get(piton_json_get(json, "config"), "input_layers"),
                                inputs);
  for (guint i = 0; i < inputs->len && (given == NULL || i < given->len); i++) {
    const char *name = g_array_index(inputs, PitonKerasArgument, i).layer;
    const cJSON *layer = name != NULL ? g_hash_table_lookup(layers, name) : NULL;

    if (layer != NULL)
      piton_keras_calls_set_input(calls, name,
                                  given != NULL ? g_array_index(given, int, i)
                                                : add_input(model, layer, name));
  }
}

/* `inputs` is NULL for the outermost one. */
static GArray *read_model(const Model *model, const cJSON *json, const GArray *inputs) {
  g_autoptr(PitonKerasCalls) calls = NULL;
  const char *missing = NULL;
  GArray *outputs;

  if (piton_json_get(piton_json_get(json, "config"), "output_layers") == NULL)
    return read_sequential(model, piton_keras_get_layers(json), inputs);
  calls = piton_keras_calls_new(json, model->reader->graph);
  bind_inputs(model, json, inputs, calls);
  outputs = piton_keras_calls_make(calls, call_layer, model, &missing);
  if (outputs == NULL)
    piton_pb_fail(model->reader->file, PITON_ERROR_INVALID,
                  _("layer \"%s\" is missing, or needs its own result"), missing);
  return outputs != NULL ? outputs : new_ids();
}

/* Takes `key`. */
static void list_weight(Reader *reader, char *key, int id) {
  GArray *ids = g_hash_table_lookup(reader->weights, key);

  if (ids == NULL)
    g_hash_table_insert(reader->weights, key, ids = new_ids());
  else
    g_free(key);
  if (ids->len == 0 || g_array_index(ids, int, ids->len - 1) != id)
    g_array_append_val(ids, id);
}

static void read_weights(Reader *reader, const PitonPb *root) {
  g_autofree char *owner = NULL;

  for (PitonPb field = piton_pb_enter(root); piton_pb_next(&field);) {
    if (field.number == PITON_HDF5_LAYER) {
      g_free(owner);
      owner = piton_pb_dup_string(&field);
      g_hash_table_remove(reader->weights, owner);
    } else if (field.number == PITON_HDF5_WEIGHT && owner != NULL) {
      PitonValue *weight = piton_onnx_read_tensor(&field, NULL);
      int id = piton_graph_add_value(reader->graph, weight);

      list_weight(reader, g_strdup(owner), id);
      for (const char *part = weight->name, *slash; (slash = strchr(part, '/')); part = slash + 1)
        list_weight(reader, dup_part_key(owner, part), id);
    }
  }
}

/* Python writes infinity and NaN as words that JSON lacks. */
static cJSON *parse_config(const char *text, GError **error) {
  g_autoptr(GRegex) words = g_regex_new("(?<=[:,\\[] |\\[|-)(Infinity|NaN)(?=[,}\\]])", 0, 0, NULL);
  g_autofree char *strict = g_regex_replace_literal(words, text, -1, 0, "1e39", 0, error);

  return strict != NULL ? piton_json_parse(strict, NULL, error) : NULL;
}

static void read_content(PitonPbFile *file, PitonGraph *graph) {
  g_autoptr(GHashTable) weights =
      g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
  PitonPb root = piton_pb_root(file, 0, g_bytes_get_size(file->bytes));
  g_autofree char *text = piton_pb_dup_member(&root, PITON_HDF5_CONFIG);
  g_autofree char *version = piton_pb_dup_member(&root, PITON_HDF5_VERSION);
  g_autofree char *producer = g_strstrip(g_strconcat("Keras ", version, NULL));
  g_autoptr(cJSON) json =
      text[0] != '\0' && file->error == NULL ? parse_config(text, &file->error) : NULL;
  g_autoptr(GArray) outputs = NULL;
  Reader reader = {file, graph, weights};

  if (text[0] == '\0')
    piton_pb_fail(file, PITON_ERROR_UNSUPPORTED,
                  _("it holds only weights, and no description of the network. Build the model in "
                    "Keras, load these weights, and save it whole with model.save()"));
  else if (piton_keras_get_layers(json) == NULL)
    piton_pb_fail(file, PITON_ERROR_UNSUPPORTED,
                  _("its model is of the class \"%s\", whose layers only its Python code knows. "
                    "Build it as a Sequential or Functional model, or freeze it to a .pb"),
                  get_class(json));
  else
    piton_keras_check_expansion(file, json);
  if (file->error != NULL)
    return;
  read_weights(&reader, &root);
  outputs = read_model(&(Model){&reader, ""}, json, NULL);
  g_array_append_vals(graph->outputs, outputs->data, outputs->len);
  graph->n_stored_nodes = cJSON_GetArraySize(piton_keras_get_layers(json));
  g_free(graph->name);
  graph->name = g_strdup(piton_keras_get_name(json));
  piton_attrs_set_string(&graph->metadata, "producer", producer);
}

void piton_keras_read(PitonPbFile *file, PitonGraph *graph) {
  g_autoptr(GBytes) content = piton_hdf5_extract(graph->files->pdata[0], &file->error);
  PitonPbFile extracted = {content};

  graph->format = "keras";
  if (content == NULL)
    return;
  read_content(&extracted, graph);
  file->error = extracted.error;
}
