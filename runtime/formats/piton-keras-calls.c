#include "runtime/formats/piton-keras-calls.h"

#include "runtime/base/piton-hash.h"

typedef struct {
  const cJSON *layer; /* NULL for the model's outputs, which wait as a call does */
  int number;
  GArray *arguments; /* PitonKerasArgument */
  GArray *ids;       /* of the first so many */
} Call;

struct PitonKerasCalls {
  const cJSON *model;
  PitonGraph *graph;
  GHashTable *tensors; /* "layer\ncall\ntensor" to a value id */
  GHashTable *firsts;  /* a layer's name to the number that references give its first call */
  GHashTable *waiting; /* a tensor's key to the calls that it holds up */
  GPtrArray *queue;    /* Call: those to try, with repeats */
};

static char *dup_key(const char *layer, int call, int tensor) {
  return g_strdup_printf("%s\n%d\n%d", layer, call, tensor);
}

static const cJSON *get_outputs(const cJSON *model) {
  return piton_json_get(piton_json_get(model, "config"), "output_layers");
}

/* Some versions count a model's own building as its first call, and do not list that. */
static void number_calls(PitonKerasCalls *self) {
  g_autoptr(GArray) references = g_array_new(FALSE, FALSE, sizeof(PitonKerasArgument));
  g_autoptr(GHashTable) counts = g_hash_table_new(piton_hash_text, g_str_equal);

  piton_keras_collect_arguments(get_outputs(self->model), references);
  for (const cJSON *layer = piton_keras_get_layers(self->model)->child; layer != NULL;
       layer = layer->next) {
    const cJSON *calls = piton_json_get(layer, "inbound_nodes");

    piton_keras_collect_arguments(calls, references);
    g_hash_table_insert(counts, (char *)piton_keras_get_name(layer),
                        GINT_TO_POINTER(MAX(cJSON_GetArraySize(calls), 1)));
  }
  for (guint i = 0; i < references->len; i++) {
    const PitonKerasArgument *reference = &g_array_index(references, PitonKerasArgument, i);

    if (reference->layer != NULL &&
        reference->call == GPOINTER_TO_INT(g_hash_table_lookup(counts, reference->layer)))
      g_hash_table_insert(self->firsts, (char *)reference->layer, GINT_TO_POINTER(1));
  }
}

PitonKerasCalls *piton_keras_calls_new(const cJSON *model, PitonGraph *graph) {
  PitonKerasCalls *self = g_new(PitonKerasCalls, 1);

  *self = (PitonKerasCalls){model,
                            graph,
                            g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, NULL),
                            g_hash_table_new(piton_hash_text, g_str_equal),
                            g_hash_table_new_full(piton_hash_text, g_str_equal, g_free,
                                                  (GDestroyNotify)g_ptr_array_unref),
                            g_ptr_array_new()};
  number_calls(self);
  return self;
}

void piton_keras_calls_free(PitonKerasCalls *self) {
  g_hash_table_unref(self->tensors);
  g_hash_table_unref(self->firsts);
  g_hash_table_unref(self->waiting);
  g_ptr_array_unref(self->queue);
  g_free(self);
}

static void set_tensor(PitonKerasCalls *self, const char *layer, int call, int tensor, int id) {
  char *key = dup_key(layer, call, tensor);
  GPtrArray *held_up = g_hash_table_lookup(self->waiting, key);

  if (held_up != NULL)
    g_ptr_array_extend(self->queue, held_up, NULL, NULL);
  g_hash_table_remove(self->waiting, key);
  g_hash_table_insert(self->tensors, key, GINT_TO_POINTER(id));
}

void piton_keras_calls_set_input(PitonKerasCalls *self, const char *layer, int id) {
  set_tensor(self, layer, 0, 0, id);
}

static Call *new_call(const cJSON *layer, int number, const cJSON *arguments) {
  Call call = {layer, number, g_array_new(FALSE, FALSE, sizeof(PitonKerasArgument)),
               g_array_new(FALSE, FALSE, sizeof(int))};

  piton_keras_collect_arguments(arguments, call.arguments);
  return g_memdup2(&call, sizeof call);
}

static void free_call(gpointer data) {
  Call *call = data;

  g_array_unref(call->arguments);
  g_array_unref(call->ids);
  g_free(call);
}

static int add_number(PitonGraph *graph, float number) {
  PitonValue *value = piton_value_new("");

  *value = (PitonValue){value->name, PITON_DTYPE_F32, .producer = PITON_NONE,
                        .data = g_bytes_new(&number, sizeof number)};
  return piton_graph_add_value(graph, value);
}

/* Goes on with a call's arguments. Gives the layer that it now waits for, or NULL. */
static const char *gather(PitonKerasCalls *self, Call *call) {
  while (call->ids->len < call->arguments->len) {
    const PitonKerasArgument *next =
        &g_array_index(call->arguments, PitonKerasArgument, call->ids->len);
    g_autofree char *key = NULL;
    gpointer id = NULL;

    if (next->layer == NULL) {
      g_array_append_vals(call->ids, &(int){add_number(self->graph, (float)next->number)}, 1);
      continue;
    }
    key = dup_key(next->layer,
                  MAX(next->call, 0) -
                      GPOINTER_TO_INT(g_hash_table_lookup(self->firsts, next->layer)),
                  next->tensor);
    if (!g_hash_table_lookup_extended(self->tensors, key, NULL, &id)) {
      if (!g_hash_table_contains(self->waiting, key))
        g_hash_table_insert(self->waiting, g_strdup(key), g_ptr_array_new());
      g_ptr_array_add(g_hash_table_lookup(self->waiting, key), call);
      return next->layer;
    }
    g_array_append_vals(call->ids, &(int){GPOINTER_TO_INT(id)}, 1);
  }
  return NULL;
}

GArray *piton_keras_calls_make(PitonKerasCalls *self, PitonKerasCallFunc make,
                               gconstpointer user_data, const char **missing) {
  g_autoptr(GPtrArray) calls = g_ptr_array_new_with_free_func(free_call);
  Call *end;

  for (const cJSON *layer = piton_keras_get_layers(self->model)->child; layer != NULL;
       layer = layer->next) {
    const cJSON *listed = piton_json_get(layer, "inbound_nodes");
    int number = 0;

    for (const cJSON *item = listed != NULL ? listed->child : NULL; item != NULL; item = item->next)
      g_ptr_array_add(calls, new_call(layer, number++, item));
  }
  g_ptr_array_extend(self->queue, calls, NULL, NULL);
  for (guint i = 0; i < self->queue->len; i++) {
    Call *call = self->queue->pdata[i];
    const char *name = piton_keras_get_name(call->layer);
    g_autofree char *first = dup_key(name, call->number, 0);
    g_autoptr(GArray) outputs = NULL;

    if (g_hash_table_contains(self->tensors, first) || gather(self, call) != NULL)
      continue;
    outputs = make(user_data, call->layer, call->number, call->ids);
    for (guint k = 0; k < outputs->len; k++)
      set_tensor(self, name, call->number, (int)k, g_array_index(outputs, int, k));
  }

  end = new_call(NULL, 0, get_outputs(self->model));
  g_ptr_array_add(calls, end);
  *missing = gather(self, end);
  if (*missing == NULL)
    return g_array_ref(end->ids);
  /* What the first call lacks is nearer to the cause than what the outputs lack. */
  for (guint i = calls->len; i-- > 0;) {
    const char *lacked = gather(self, calls->pdata[i]);

    *missing = lacked != NULL ? lacked : *missing;
  }
  return NULL;
}

typedef struct {
  double nodes;
  double bytes; /* roughly, of the settings and names that are read or copied */
} Expansion;

static double measure(const cJSON *json, const cJSON *left_out) {
  double bytes = sizeof(double);

  if (json == left_out)
    return 0;
  bytes += json->string != NULL ? (double)strlen(json->string) : 0;
  bytes += json->valuestring != NULL ? (double)strlen(json->valuestring) : 0;
  for (const cJSON *item = json->child; item != NULL; item = item->next)
    bytes += measure(item, left_out);
  return bytes;
}

/* Of one call of it. */
static Expansion expand(const cJSON *layer) {
  const cJSON *layers = piton_keras_get_layers(layer);
  const cJSON *config = piton_json_get(layer, "config");
  Expansion sum = {1, config != NULL ? measure(config, layers) : 0};

  for (const cJSON *inner = layers != NULL ? layers->child : NULL; inner; inner = inner->next) {
    const cJSON *calls = piton_json_get(inner, "inbound_nodes");
    double n_calls = MAX(cJSON_GetArraySize(calls), 1);
    Expansion one = expand(inner);

    sum.nodes += n_calls * one.nodes;
    sum.bytes += n_calls * (one.bytes + one.nodes * (double)strlen(piton_keras_get_name(inner)));
    sum.bytes += calls != NULL ? measure(calls, NULL) : 0;
  }
  return sum;
}

void piton_keras_check_expansion(PitonPbFile *file, const cJSON *model) {
  Expansion whole = expand(model);

  piton_read_check_expansion(file, whole.nodes - 1, whole.bytes - measure(model, NULL));
}
