#include "runtime/profile/piton-profile.h"

#include "runtime/base/piton-hash.h"

typedef struct {
  char *name;
  char *type;
  gint64 least_ns;
} Operator;

/* An operator, or all those of a type. */
typedef struct {
  const Operator *first;
  guint position;
  guint count;
  double ns;
} Row;

struct PitonProfile {
  const char *source;
  GArray *operators;
};

static void clear_operator(gpointer data) {
  Operator *op = data;

  g_free(op->name);
  g_free(op->type);
}

PitonProfile *piton_profile_new(const char *source) {
  PitonProfile *self = g_new(PitonProfile, 1);

  *self = (PitonProfile){source, g_array_new(FALSE, FALSE, sizeof(Operator))};
  g_array_set_clear_func(self->operators, clear_operator);
  return self;
}

void piton_profile_free(PitonProfile *self) {
  g_array_unref(self->operators);
  g_free(self);
}

void piton_profile_add(PitonProfile *self, guint position, const char *name, const char *type,
                       gint64 duration_ns) {
  Operator *known;

  g_return_if_fail(position <= self->operators->len);

  if (position == self->operators->len) {
    Operator op = {g_strdup(name), g_strdup(type), duration_ns};

    g_array_append_val(self->operators, op);
  }
  known = &g_array_index(self->operators, Operator, position);
  known->least_ns = MIN(known->least_ns, duration_ns);
}

static int compare_rows(gconstpointer a, gconstpointer b) {
  return (((const Row *)a)->ns < ((const Row *)b)->ns) -
         (((const Row *)a)->ns > ((const Row *)b)->ns);
}

static GArray *group_by_type(const GArray *operators) {
  g_autoptr(GHashTable) places = g_hash_table_new(piton_hash_text, g_str_equal);
  GArray *types = g_array_sized_new(FALSE, FALSE, sizeof(Row), operators->len);

  for (guint i = 0; i < operators->len; i++) {
    const Row *op = &g_array_index(operators, Row, i);
    Row *type = g_hash_table_lookup(places, op->first->type);

    if (type != NULL) {
      type->count++;
      type->ns += op->ns;
    } else {
      /* The array has its full size already, so its rows stay where they are. */
      g_array_append_val(types, *op);
      g_hash_table_insert(places, op->first->type, &g_array_index(types, Row, types->len - 1));
    }
  }
  return types;
}

static void add_rows(cJSON *list, GArray *rows, gboolean are_types, double total_ns) {
  g_array_sort(rows, compare_rows);
  for (guint i = 0; i < rows->len; i++) {
    const Row *row = &g_array_index(rows, Row, i);
    cJSON *object = piton_json_append_object(list);

    if (!are_types)
      cJSON_AddStringToObject(object, "name", row->first->name);
    cJSON_AddStringToObject(object, "type", row->first->type);
    cJSON_AddNumberToObject(object, are_types ? "count" : "position",
                            are_types ? row->count : row->position);
    cJSON_AddNumberToObject(object, are_types ? "total_us" : "time_us", row->ns / 1000);
    cJSON_AddNumberToObject(object, "share", total_ns > 0 ? row->ns / total_ns : 0);
  }
}

cJSON *piton_profile_summarise(const PitonProfile *self) {
  g_autoptr(GArray) operators = g_array_new(FALSE, FALSE, sizeof(Row));
  g_autoptr(GArray) types = NULL;
  cJSON *summary = cJSON_CreateObject();
  double total_ns = 0;

  for (guint i = 0; i < self->operators->len; i++) {
    const Operator *op = &g_array_index(self->operators, Operator, i);
    Row row = {op, i, 1, (double)op->least_ns};

    g_array_append_val(operators, row);
    total_ns += row.ns;
  }
  types = group_by_type(operators);
  cJSON_AddStringToObject(summary, "source", self->source);
  cJSON_AddNumberToObject(summary, "total_us", total_ns / 1000);
  add_rows(cJSON_AddArrayToObject(summary, "operators"), operators, FALSE, total_ns);
  add_rows(cJSON_AddArrayToObject(summary, "op_types"), types, TRUE, total_ns);
  return summary;
}
