#include <math.h>

#include "project/model/piton-problem-report.h"
#include "project/model/piton-report.h"
#include "project/optimize/piton-optimization.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-table.h"
#include "runtime/verdict/piton-verdict.h"

static char *dup_count(double count) {
  return g_strdup_printf("%.0f", count);
}

static char *dup_size(double bytes) {
  return g_format_size((guint64)bytes);
}

/* Always in one unit, so that two can be compared at a glance. */
static char *dup_time(double ms) {
  return g_strdup(piton_figure_ms(ms).text);
}

const PitonOptimizationFigure piton_optimization_figures[] = {
    {"nodes", N_("Nodes"), NULL, dup_count},
    {"bytes", N_("Size"), NULL, dup_size},
    {"latency_ms", N_("CPU Latency"), N_("Simulated on this CPU"), dup_time},
    {"estimated_ms", N_("NPU Latency"), N_("Estimated"), dup_time},
    {NULL},
};

double piton_optimization_get_figure(const cJSON *report, const char *side,
                                     const PitonOptimizationFigure *figure) {
  return piton_json_get_number(piton_json_get(report, side), figure->key, NAN);
}

const char *piton_optimization_get_pass_title(const cJSON *pass) {
  static const char *const titles[][2] = {
      {"translate", N_("Translation to ONNX")},
      {"opset", N_("Opset")},
      {"dead", N_("Dead nodes")},
      {"fold", N_("Constants and shapes")},
      {"idle", N_("Nodes with no effect")},
      {"duplicates", N_("Duplicate nodes")},
      {"transposes", N_("Transposes")},
      {"padding", N_("Padding")},
      {"batch_norm", "BatchNorm"},
      {"bias", N_("Biases and scales")},
      {"layer_norm", "LayerNorm"},
      {"gelu", "GELU"},
      {"quantize", N_("Quantisation")},
  };
  const char *name = piton_json_get_string(pass, "name", "");

  for (guint i = 0; i < G_N_ELEMENTS(titles); i++)
    if (g_str_equal(titles[i][0], name))
      return _(titles[i][1]);
  return name;
}

static int get_count(const cJSON *object, const char *key) {
  return (int)piton_json_get_number(object, key, 0);
}

gboolean piton_optimization_pass_is_idle(const cJSON *pass) {
  return get_count(pass, "nodes_removed") == 0 && get_count(pass, "left") == 0 &&
         get_count(pass, "from") == 0;
}

char *piton_optimization_dup_pass_effect(const cJSON *pass) {
  int removed = get_count(pass, "nodes_removed");
  int left = get_count(pass, "left");

  if (piton_json_get(pass, "layers") != NULL)
    return g_strdup_printf(_("Layers in int8: %d of %d"), get_count(pass, "int8_layers"),
                           get_count(pass, "layers"));
  if (piton_json_get(pass, "from") != NULL)
    return g_strdup_printf(_("From %d to %d"), get_count(pass, "from"), get_count(pass, "to"));
  if (left > 0)
    return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%d pattern left, which needs opset %d",
                                       "%d patterns left, which need opset %d", left),
                           left, get_count(pass, "needs_opset"));
  if (removed < 0)
    return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%d node more", "%d nodes more", -removed),
                           -removed);
  if (removed == 0)
    return g_strdup(_("No change"));
  return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%d node fewer", "%d nodes fewer", removed),
                         removed);
}

char *piton_optimization_dup_layer_reason(const cJSON *layer) {
  double cosine = piton_json_get_number(layer, "cosine", NAN);

  if (isnan(cosine))
    return g_strdup(_("Its numbers were all zero, or not finite"));
  return g_strdup_printf(_("Alone in int8, it gives the cosine %.6f"),
                         piton_report_cut_cosine(cosine));
}

char *piton_optimization_dup_comparison(const cJSON *report) {
  const char *data = piton_json_get_string(report, "compared_on", "");
  double difference = piton_json_get_number(report, "max_error", INFINITY);
  int count = get_count(report, "batches");

  if (g_str_equal(data, "random") && difference == 0)
    return g_strdup(_("On random numbers, the outputs are the same."));
  if (g_str_equal(data, "random"))
    return g_strdup_printf(_("On random numbers, the outputs differ by %.2g of the largest."),
                           difference);
  return g_strdup_printf(
      g_str_equal(data, "input")
          ? g_dngettext(GETTEXT_PACKAGE, "On %d batch, the outputs differ by %.2g of the largest.",
                        "On %d batches, the outputs differ by up to %.2g of the largest.", count)
          : g_dngettext(
                GETTEXT_PACKAGE,
                "On %d calibration batch, the outputs differ by %.2g of the largest.",
                "On %d calibration batches, the outputs differ by up to %.2g of the largest.",
                count),
      count, difference);
}

static void print_figures(const cJSON *report, GString *out) {
  g_autoptr(PitonTable) table = piton_table_new();

  piton_table_add_row(table, "", C_("optimization", "Before"), C_("optimization", "After"), NULL);
  for (const PitonOptimizationFigure *figure = piton_optimization_figures; figure->key != NULL;
       figure++) {
    double after = piton_optimization_get_figure(report, "after", figure);
    g_autofree char *old = NULL;
    g_autofree char *new = NULL;

    if (isnan(after))
      continue;
    old = figure->dup_text(piton_optimization_get_figure(report, "before", figure));
    new = figure->dup_text(after);
    piton_table_add_row(table, _(figure->title), old, new,
                        figure->source != NULL ? _(figure->source) : NULL, NULL);
  }
  piton_table_print(table, "  ", out);
}

static void print_list(const cJSON *list, const char *heading, GString *out) {
  g_autoptr(PitonTable) table = piton_table_new();

  if (list == NULL || list->child == NULL)
    return;
  for (const cJSON *item = list->child; item != NULL; item = item->next) {
    gboolean is_layer = piton_json_get(item, "type") != NULL;
    g_autofree char *text = is_layer ? piton_optimization_dup_layer_reason(item)
                                     : piton_optimization_dup_pass_effect(item);

    piton_table_add_row(table,
                        is_layer ? piton_json_get_string(item, "name", "")
                                 : piton_optimization_get_pass_title(item),
                        text, NULL);
  }
  g_string_append_printf(out, "%s\n", heading);
  piton_table_print(table, "  ", out);
  g_string_append_c(out, '\n');
}

void piton_optimization_print(const cJSON *report, GString *out) {
  g_autofree char *path = piton_report_dup_short_path(piton_json_get_string(report, "output", ""));
  g_autofree char *comparison = piton_optimization_dup_comparison(report);

  if (piton_json_get(report, "message") == NULL)
    return;
  print_list(piton_json_get(report, "passes"), _("What Each Pass Did"), out);
  print_list(piton_json_get(report, "float_layers"), _("Layers Kept in Float"), out);
  print_figures(report, out);
  g_string_append_c(out, '\n');
  g_string_append_printf(out, _("The cosine similarity is %.6f."),
                         piton_report_cut_cosine(piton_json_get_number(report, "cosine", 0)));
  g_string_append_printf(out, " %s\n", comparison);
  if (piton_json_get_boolean(report, "passed", FALSE)) {
    g_string_append_printf(out, _("%s."), piton_json_get_string(report, "message", ""));
    g_string_append_c(out, '\n');
  }
  g_string_append_printf(out, _("Wrote %s.\n"), path);
  piton_problem_report_print(report, out);
  piton_report_print_notes(report, out);
}
