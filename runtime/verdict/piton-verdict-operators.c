/* The operators: grouped, listed and exported. */
#include "runtime/verdict/piton-case.h"

#include <math.h>

#include "runtime/base/piton-csv.h"
#include "runtime/base/piton-file.h"
#include "runtime/base/piton-hash.h"

static int compare_groups(gconstpointer a, gconstpointer b) {
  const PitonGroup *first = a, *second = b;

  return (first->total_ns < second->total_ns) - (first->total_ns > second->total_ns);
}

static void add_to_group(GArray *groups, GHashTable *places, PitonGroup part) {
  guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, part.name));
  PitonGroup *group = place > 0 ? &g_array_index(groups, PitonGroup, place - 1) : NULL;

  if (group == NULL) {
    g_array_append_val(groups, part);
    g_hash_table_insert(places, (gpointer)part.name, GUINT_TO_POINTER(groups->len));
    return;
  }
  group->count += part.count;
  group->total_ns += part.total_ns;
  if (part.largest != NULL && part.largest->total_ns > group->largest->total_ns)
    group->largest = part.largest;
}

/* communication_statistic has the form of op_statistic. */
static gboolean is_collective(const char *type) {
  return g_str_has_prefix(type, "hcom_");
}

static GArray *group_totals(const GArray *totals, gboolean with_communication) {
  g_autoptr(GHashTable) places = g_hash_table_new(piton_hash_text, g_str_equal);
  GArray *groups = g_array_new(FALSE, FALSE, sizeof(PitonGroup));

  for (guint i = 0; i < totals->len; i++) {
    const PitonRankTotal *total = &g_array_index(totals, PitonRankTotal, i);

    if (with_communication || !is_collective(total->name))
      add_to_group(groups, places,
                   (PitonGroup){*total->name != '\0' ? total->name : "N/A", NULL, total->count,
                                (double)total->total_ns});
  }
  g_array_sort(groups, compare_groups);
  return groups;
}

GArray *piton_group_totals(const GArray *totals) {
  return group_totals(totals, TRUE);
}

static const char *get_group_name(const PitonRankOp *op, PitonGrouping grouping) {
  if (grouping == PITON_GROUP_NAME && !op->is_communication)
    return op->name;
  if (*op->type != '\0')
    return op->type;
  if (op->is_communication)
    return "HCCL";
  return grouping == PITON_GROUP_TYPE ? "N/A" : op->name;
}

GArray *piton_group_ops(const PitonRank *rank, PitonGrouping grouping) {
  g_autoptr(GHashTable) places = g_hash_table_new(piton_hash_text, g_str_equal);
  gboolean with_communication = grouping >= PITON_GROUP_NAME;
  GArray *groups;

  if (rank->ops->len == 0)
    return group_totals(rank->types, with_communication);
  groups = g_array_new(FALSE, FALSE, sizeof(PitonGroup));
  for (guint i = 0; i < rank->ops->len; i++) {
    const PitonRankOp *op = rank->ops->pdata[i];

    if (with_communication || !op->is_communication)
      add_to_group(groups, places,
                   (PitonGroup){get_group_name(op, grouping), op, op->count, (double)op->total_ns});
  }
  g_array_sort(groups, compare_groups);
  return groups;
}

double piton_sum_ops(const PitonRank *rank, gboolean is_communication) {
  double sum_ns = 0;

  for (guint i = 0; i < rank->ops->len; i++) {
    const PitonRankOp *op = rank->ops->pdata[i];

    sum_ns += op->is_communication == is_communication ? (double)op->total_ns : 0;
  }
  for (guint i = 0; i < rank->types->len && rank->ops->len == 0; i++) {
    const PitonRankTotal *type = &g_array_index(rank->types, PitonRankTotal, i);

    sum_ns += is_collective(type->name) == is_communication ? (double)type->total_ns : 0;
  }
  return sum_ns;
}

int piton_find_busiest_pipe(const PitonRankOp *op) {
  int busiest = 0;

  for (int i = 1; i < PITON_N_PIPES; i++)
    if (op->pipes[i] > op->pipes[busiest])
      busiest = i;
  return op->counted_ns > 0 ? busiest : -1;
}

void piton_verdict_add_groups(cJSON *verdict, const char *key, const char *name_key,
                              const GArray *groups, guint most) {
  cJSON *list = cJSON_AddArrayToObject(verdict, key);

  for (guint i = 0; i < MIN(groups->len, most); i++) {
    const PitonGroup *group = &g_array_index(groups, PitonGroup, i);
    cJSON *item = piton_json_append_object(list);

    cJSON_AddStringToObject(item, name_key, group->name);
    cJSON_AddNumberToObject(item, "count", group->count);
    cJSON_AddNumberToObject(item, "total_us", group->total_ns / 1e3);
  }
}

static int compare_ops(gconstpointer a, gconstpointer b) {
  const PitonRankOp *first = *(PitonRankOp *const *)a, *second = *(PitonRankOp *const *)b;

  return (first->total_ns < second->total_ns) - (first->total_ns > second->total_ns);
}

static GPtrArray *sort_ops(const PitonRank *rank) {
  GPtrArray *ops = g_ptr_array_sized_new(rank->ops->len);

  g_ptr_array_extend(ops, rank->ops, NULL, NULL);
  g_ptr_array_sort(ops, compare_ops);
  return ops;
}

static void add_op(cJSON *item, const PitonRank *rank, const PitonRankOp *op) {
  const char *const texts[][2] = {{"type", op->type},
                                  {"core", op->core},
                                  {"input_shapes", op->input_shapes},
                                  {"input_types", op->input_types},
                                  {"input_formats", op->input_formats},
                                  {"output_shapes", op->output_shapes}};
  const double *hits = g_hash_table_lookup(rank->l2_hits, op->name);
  int busiest = piton_find_busiest_pipe(op);
  cJSON *pipes = busiest >= 0 ? cJSON_CreateObject() : NULL;

  cJSON_AddStringToObject(item, "name", op->name);
  for (guint i = 0; i < G_N_ELEMENTS(texts); i++)
    if (*texts[i][1] != '\0')
      cJSON_AddStringToObject(item, texts[i][0], texts[i][1]);
  cJSON_AddNumberToObject(item, "count", op->count);
  cJSON_AddNumberToObject(item, "total_us", (double)op->total_ns / 1e3);
  cJSON_AddNumberToObject(item, "mean_us", (double)op->total_ns / 1e3 / MAX(op->count, 1));
  cJSON_AddNumberToObject(item, "longest_us", (double)op->longest_ns / 1e3);
  if (op->blocks > 0)
    cJSON_AddNumberToObject(item, "blocks", op->blocks);
  if (hits != NULL)
    cJSON_AddNumberToObject(item, "l2_hit_rate", *hits);
  if (op->longest_start_ns != PITON_NO_TIME)
    cJSON_AddItemToObject(item, "link", piton_link_new_op(op));
  if (pipes == NULL)
    return;
  cJSON_AddStringToObject(item, "bound", piton_pipe_names[busiest]);
  cJSON_AddNumberToObject(item, "bound_ratio", round(op->pipes[busiest] * 1e3) / 1e3);
  cJSON_AddItemToObject(item, "pipes", pipes);
  for (int i = 0; i < PITON_N_PIPES; i++)
    cJSON_AddNumberToObject(pipes, piton_pipe_names[i], round(op->pipes[i] * 1e3) / 1e3);
}

void piton_verdict_add_operators(const PitonCase *self, guint most, cJSON *verdict) {
  g_autoptr(GArray) types = piton_group_ops(self->rank, PITON_GROUP_TYPE);
  g_autoptr(GArray) labels = piton_group_ops(self->rank, PITON_GROUP_LABEL);
  g_autoptr(GPtrArray) ops = sort_ops(self->rank);
  cJSON *list;

  piton_verdict_add_groups(verdict, "op_types", "type", types, G_MAXUINT);
  piton_verdict_add_groups(verdict, "op_groups", "name", labels, MIN(most, 10));
  cJSON_AddNumberToObject(verdict, "operator_count", ops->len);
  list = cJSON_AddArrayToObject(verdict, "operators");
  for (guint i = 0; i < MIN(ops->len, most); i++)
    add_op(piton_json_append_object(list), self->rank, ops->pdata[i]);
}

static void export_op(GString *out, const PitonRankOp *op, const char *source) {
  /* In quotes of their own, as the profiler has them: a spreadsheet would make 32,224 a number. */
  g_autofree char *shapes = g_strdup_printf("\"%s\"", op->input_shapes);
  int busiest = piton_find_busiest_pipe(op);

  piton_csv_add_text(out, op->name);
  piton_csv_add_text(out, op->type);
  piton_csv_add_text(out, op->core);
  piton_csv_add_text(out, *op->input_shapes != '\0' ? shapes : "");
  piton_csv_add_text(out, op->input_types);
  piton_csv_add_number(out, "%.0f", op->count);
  piton_csv_add_thousandths(out, op->total_ns);
  piton_csv_add_thousandths(out, op->total_ns / MAX(op->count, 1));
  piton_csv_add_thousandths(out, op->longest_ns);
  piton_csv_add_text(out, busiest >= 0 ? piton_pipe_names[busiest] : "");
  for (int i = 0; i < PITON_N_PIPES; i++)
    piton_csv_add_number(out, "%.3f", busiest >= 0 ? op->pipes[i] : NAN);
  piton_csv_add_text(out, source);
  piton_csv_end_row(out);
}

gboolean piton_verdict_export(const PitonRank *rank, const char *path, GError **error) {
  g_autoptr(GPtrArray) ops = sort_ops(rank);
  g_autoptr(GString) out =
      g_string_new(PITON_CSV_BOM "Op Name,OP Type,Task Type,Input Shapes,Input Data Types,Count,"
                                 "Total Time(us),Avg Time(us),Max Time(us),Bound,");

  if (ops->len == 0)
    return piton_fail(error, PITON_ERROR_MISSING, _("The profile has no operators to export"));
  for (int i = 0; i < PITON_N_PIPES; i++)
    g_string_append_printf(out, "%s_ratio,", piton_pipe_names[i]);
  piton_csv_add_row(out, (const char *const[]){"Source", NULL});
  for (guint i = 0; i < ops->len; i++)
    export_op(out, ops->pdata[i], rank->source);
  return piton_file_write(path, out->str, out->len, error);
}
