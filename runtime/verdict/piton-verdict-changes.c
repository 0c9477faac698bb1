/* Two runs, step for step. */
#include "runtime/verdict/piton-case.h"

#include <math.h>

#include "runtime/base/piton-hash.h"

typedef struct {
  const PitonGroup *now, *before; /* one may be NULL */
  double now_ns, before_ns;
} Change;

static int compare_changes(gconstpointer a, gconstpointer b) {
  const Change *first = a, *second = b;
  double difference =
      fabs(second->now_ns - second->before_ns) - fabs(first->now_ns - first->before_ns);

  return (difference > 0) - (difference < 0);
}

static void add_change(cJSON *list, const Change *change, guint n_steps, guint n_steps_before) {
  const PitonGroup *group = change->now != NULL ? change->now : change->before;
  cJSON *item = piton_json_append_object(list);

  cJSON_AddStringToObject(item, "name", group->name);
  if (group->largest != NULL)
    cJSON_AddStringToObject(item, "type", group->largest->type);
  cJSON_AddNumberToObject(item, "count", change->now != NULL ? change->now->count / n_steps : 0);
  cJSON_AddNumberToObject(item, "baseline_count",
                          change->before != NULL ? change->before->count / n_steps_before : 0);
  cJSON_AddNumberToObject(item, "total_us", change->now_ns / 1e3);
  cJSON_AddNumberToObject(item, "baseline_us", change->before_ns / 1e3);
  cJSON_AddNumberToObject(item, "change_us", (change->now_ns - change->before_ns) / 1e3);
  if (change->before_ns > 0)
    cJSON_AddNumberToObject(item, "ratio", change->now_ns / change->before_ns);
}

static gboolean add_changes(cJSON *list, const PitonRank *rank, const PitonRank *baseline,
                            PitonGrouping grouping, guint most) {
  g_autoptr(GArray) now = piton_group_ops(rank, grouping);
  g_autoptr(GArray) before = piton_group_ops(baseline, grouping);
  g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(Change));
  g_autoptr(GHashTable) places = g_hash_table_new(piton_hash_text, g_str_equal);
  guint n_steps = MAX(rank->steps->len, 1), n_steps_before = MAX(baseline->steps->len, 1);

  for (guint i = 0; i < now->len; i++) {
    const PitonGroup *group = &g_array_index(now, PitonGroup, i);

    g_array_append_vals(changes, &((Change){group, .now_ns = group->total_ns / n_steps}), 1);
    g_hash_table_insert(places, (gpointer)group->name, GUINT_TO_POINTER(changes->len));
  }
  for (guint i = 0; i < before->len; i++) {
    const PitonGroup *group = &g_array_index(before, PitonGroup, i);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, group->name));

    if (place == 0)
      place = g_array_append_vals(changes, &((Change){NULL}), 1)->len;
    g_array_index(changes, Change, place - 1).before = group;
    g_array_index(changes, Change, place - 1).before_ns = group->total_ns / n_steps_before;
  }
  g_array_sort(changes, compare_changes);
  for (guint i = 0; i < MIN(changes->len, most); i++)
    add_change(list, &g_array_index(changes, Change, i), n_steps, n_steps_before);
  return now->len > 0 && before->len > 0;
}

static void add_message(cJSON *comparison, gboolean are_steps, double now_ns, double before_ns) {
  piton_verdict_add_text(comparison, "message",
                         are_steps
                             ? _("The step takes %s, against %s in the baseline (%s).")
                             : _("The operators compute for %s, against %s in the baseline (%s)."),
                         PITON_TIME(now_ns), PITON_TIME(before_ns),
                         piton_figure_change((now_ns - before_ns) / 1e3).text);
}

cJSON *piton_verdict_compare(const PitonRank *rank, const PitonRank *baseline, guint most,
                             GError **error) {
  g_autoptr(cJSON) comparison = cJSON_CreateObject();
  PitonBreakdown now = piton_breakdown_measure(rank), before = piton_breakdown_measure(baseline);
  gboolean are_steps = rank->has_steps && baseline->has_steps;
  /* Statistics have no names. */
  PitonGrouping finest = rank->ops->len > 0 && baseline->ops->len > 0
                             ? PITON_GROUP_NAME
                             : PITON_GROUP_LABEL_OR_COMMUNICATION;

  cJSON_AddStringToObject(comparison, "name", baseline->name);
  cJSON_AddNumberToObject(comparison, "rank", baseline->id);
  cJSON_AddStringToObject(comparison, "source", baseline->source);
  cJSON_AddNumberToObject(comparison, "compute_us", piton_sum_ops(baseline, FALSE) / 1e3);
  cJSON_AddItemToObject(comparison, "step", piton_breakdown_to_json(&before));
  add_message(comparison, are_steps, are_steps ? now.total : now.compute,
              are_steps ? before.total : before.compute);
  if (!g_str_equal(rank->source, baseline->source))
    piton_verdict_add_text(comparison, "warning",
                           _("The two have different sources, so the change says little. This "
                             "run: %s. The baseline: %s."),
                           piton_verdict_describe_source(rank->source),
                           piton_verdict_describe_source(baseline->source));
  if (add_changes(cJSON_AddArrayToObject(comparison, "changes"), rank, baseline, finest, most))
    return g_steal_pointer(&comparison);
  piton_error_set(error, PITON_ERROR_MISSING, _("Cannot compare: %s has no operators"),
                  rank->ops->len + rank->types->len == 0 ? rank->name : baseline->name);
  return NULL;
}

PitonRank *piton_verdict_choose_baseline(const PitonProfileData *baseline, const PitonRank *rank) {
  PitonRank *same = piton_profile_data_find_rank(baseline, rank->id);

  return same != NULL ? same : baseline->ranks->pdata[0];
}
