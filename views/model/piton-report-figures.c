/* The parts of a report that are words and numbers. */
#include <math.h>

#include "project/config/piton-project.h"
#include "project/model/piton-estimate-report.h"
#include "project/model/piton-report.h"
#include "runtime/base/piton-error.h"
#include "runtime/verdict/piton-verdict.h"
#include "views/model/piton-facts.h"
#include "views/model/piton-heat-view.h"
#include "views/model/piton-report-parts.h"

#define MOST_OUTPUTS 32
#define TILE_WIDTH 160
#define LEAST_COLUMNS 3

const char *piton_report_describe_source(const cJSON *figures) {
  const char *source = piton_json_get_string(figures, "source", "");

  if (g_str_equal(source, "device"))
    return _("Measured on the device");
  if (!g_str_equal(source, "simulated"))
    return source;
  return piton_json_get(figures, "host") != NULL ? _("Simulated on the host’s CPU")
                                                 : _("Simulated on this CPU");
}

static GtkBox *add_tile(GtkFlowBox *box, const char *title) {
  GtkBox *tile = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 2,
                              "width-request", TILE_WIDTH, NULL);
  GtkWidget *child = g_object_new(GTK_TYPE_FLOW_BOX_CHILD, "child", tile, "focusable", FALSE, NULL);

  piton_facts_set_name(child, "%s", title);
  gtk_flow_box_append(box, child);
  gtk_flow_box_set_max_children_per_line(
      box, MAX(gtk_flow_box_child_get_index(GTK_FLOW_BOX_CHILD(child)) + 1, LEAST_COLUMNS));
  gtk_widget_set_css_classes(GTK_WIDGET(tile), (const char *[]){"card", "report-tile", NULL});
  piton_facts_add_text(tile, title, "caption-heading dim-label");
  return tile;
}

/* In milliseconds, unless those would show next to no digit. */
static void add_time(GtkBox *tile, double ms) {
  PitonFigure time = ms < 0.01 ? piton_figure_us(1000 * ms) : piton_figure_ms(ms);

  piton_facts_add_text(tile, time.text, "title-3 numeric");
}

static void add_latency(GtkFlowBox *box, const cJSON *report) {
  const cJSON *latency = piton_json_get(report, "latency_ms");
  double median = piton_json_get_number(latency, "median", NAN);
  int runs = (int)piton_json_get_number(latency, "runs", 0);
  GtkBox *tile;

  if (latency == NULL)
    return;
  tile = add_tile(box, _("Latency"));
  add_time(tile, median);
  piton_facts_add_text(tile, piton_report_describe_source(report),
                       piton_report_is_from_device(report) ? "caption-heading accent"
                                                           : "caption-heading warning");
  piton_facts_add_printf(
      tile, "caption dim-label",
      g_dngettext(GETTEXT_PACKAGE, "%d run, batch of %d", "Median of %d runs, batch of %d", runs),
      runs, (int)piton_json_get_number(report, "batch", 1));
}

static void add_estimate(GtkFlowBox *box, const cJSON *estimate) {
  const cJSON *error = piton_json_get(estimate, "known_error");
  const cJSON *bounds = piton_json_get(estimate, "bounds");
  const cJSON *largest = bounds != NULL ? bounds->child : NULL;
  double time = piton_json_get_number(estimate, "latency_ms", 0);
  GtkBox *tile;

  if (largest == NULL)
    return;
  for (const cJSON *share = largest; share != NULL; share = share->next)
    largest = share->valuedouble > largest->valuedouble ? share : largest;
  tile = add_tile(box, _("On the Chip"));
  gtk_widget_set_tooltip_text(GTK_WIDGET(tile), piton_json_get_string(estimate, "message", ""));
  add_time(tile, time);
  piton_facts_add_text(tile, _("Estimated"), "caption-heading warning");
  if (cJSON_IsObject(error))
    piton_facts_add_printf(tile, "caption dim-label", _("Typically within %.0f%%"),
                           100 * piton_json_get_number(error, "median", 0));
  else
    piton_facts_add_text(tile, _("Its error is not known"), "caption dim-label");
  piton_facts_add_printf(tile, "caption dim-label", _("%s: %.0f%% of the time"),
                         piton_estimate_report_get_bound_title(largest->string),
                         100 * largest->valuedouble);
}

void piton_report_aim_button(GtkWidget *button, const char *action, const cJSON *report) {
  g_autoptr(cJSON) arguments = cJSON_Duplicate(piton_json_get(report, "arguments"), TRUE);
  g_autofree char *text = NULL;

  gtk_widget_set_visible(button, arguments != NULL);
  if (arguments == NULL)
    return;
  piton_json_set(arguments, "on",
                 cJSON_CreateString(piton_json_get_string(report, "host", PITON_EMBEDDED_TARGET)));
  if (piton_json_get(report, "host") == NULL)
    piton_json_set(arguments, "cards", NULL);
  text = piton_json_print(arguments, FALSE);
  gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "s", text);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(button), action);
}

/* At the tile's foot. */
static GtkWidget *add_button(GtkBox *tile, const char *label, const char *action,
                             const cJSON *report) {
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", label, "valign", GTK_ALIGN_END,
                                   "vexpand", TRUE, "margin-top", 4, NULL);

  g_object_set(gtk_button_get_child(GTK_BUTTON(button)), "ellipsize", PANGO_ELLIPSIZE_END,
               "max-width-chars", 1, "hexpand", TRUE, NULL);
  gtk_widget_add_css_class(button, "report-toggle");
  piton_report_aim_button(button, action, report);
  gtk_box_append(tile, button);
  return button;
}

static void add_accuracy(GtkFlowBox *box, const cJSON *report) {
  const cJSON *accuracy = piton_json_get(report, "accuracy");
  const char *verdict = piton_json_get_string(accuracy, "verdict", NULL);
  gboolean failed = g_strcmp0(verdict, "failed") == 0;
  GtkBox *tile;

  if (verdict == NULL)
    return;
  tile = add_tile(box, _("Accuracy"));
  if (g_str_equal(verdict, "passed"))
    piton_facts_add_text(tile, _("Passed"), "title-3 success");
  else if (failed)
    piton_facts_add_text(tile, _("Failed"), "title-3 error");
  else
    piton_facts_add_text(tile, _("Not checked"), "title-3");
  /* The run's page has a failure's whole account. */
  piton_facts_add_text(tile,
                       failed ? _("Differs from the source model")
                              : piton_json_get_string(accuracy, "message", ""),
                       "caption dim-label");
  if (failed)
    gtk_widget_add_css_class(
        add_button(tile, _("Find the Bad Layer"), "win.examine-accuracy", report),
        "suggested-action");
  else if (!g_str_equal(verdict, "not_checked"))
    add_button(tile, _("Compare Layers"), "win.examine-accuracy", report);
}

static void add_conversion(GtkFlowBox *box, const cJSON *report) {
  const char *chip = piton_json_get_string(report, "soc_version", NULL);
  const char *host = piton_json_get_string(report, "host", NULL);
  int count = (int)piton_json_get_number(report, "converted_nodes", 0);
  GtkBox *tile;

  if (chip == NULL)
    return;
  tile = add_tile(box, piton_report_is_from_device(report) ? _("Chip") : _("Imitated Chip"));
  piton_facts_add_line(tile, chip, "report-chip");
  if (host != NULL)
    piton_facts_add_printf(tile, "caption", _("On %s"), host);
  if (piton_json_get(report, "precision_mode") != NULL)
    piton_facts_add_text(tile, piton_json_get_string(report, "precision_mode", ""), "caption");
  if (piton_json_get(report, "converted_nodes") != NULL)
    piton_facts_add_printf(tile, "caption dim-label",
                           g_dngettext(GETTEXT_PACKAGE, "%d operator after fusion",
                                       "%d operators after fusion", count),
                           count);
  add_button(tile, _("Change Settings"), "win.convert-model", report);
}

void piton_report_clear_cards(GtkFlowBox *box) {
  GtkFlowBoxChild *card;

  while ((card = gtk_flow_box_get_child_at_index(box, 0)) != NULL)
    gtk_flow_box_remove(box, GTK_WIDGET(card));
}

void piton_report_fill_summary(GtkFlowBox *box, const cJSON *report) {
  piton_report_clear_cards(box);
  add_latency(box, report);
  add_estimate(box, piton_json_get(report, "estimate"));
  add_accuracy(box, report);
  add_conversion(box, report);
}

static char *dup_type(const cJSON *output) {
  GString *text = g_string_new(piton_json_get_string(output, "dtype", ""));
  const cJSON *first = cJSON_GetArrayItem(piton_json_get(output, "shape"), 0);

  for (const cJSON *size = first; size != NULL; size = size->next)
    g_string_append_printf(text, "%s%.0f", size == first ? ", " : "×", size->valuedouble);
  return g_string_free(text, FALSE);
}

static void add_comparison(GtkBox *lines, const cJSON *comparison) {
  const char *reason = piton_json_get_string(comparison, "reason", NULL);

  if (comparison == NULL)
    return;
  piton_facts_add_printf(lines, "caption dim-label numeric",
                         _("Against the source model: cosine %.6f, largest error %.3g"),
                         piton_json_get_number(comparison, "cosine", NAN),
                         piton_json_get_number(comparison, "max_abs_error", NAN));
  if (reason != NULL)
    piton_facts_add_text(lines, reason, "caption error");
}

/* Labels and boxes say more than a heat map of the outputs that they come from. */
static void add_heat_map(GtkBox *box, const cJSON *report, const cJSON *output) {
  const cJSON *input = cJSON_GetArrayItem(piton_json_get(report, "inputs"), 0);
  const char *layout = piton_json_get_string(piton_json_get(input, "preprocessing"), "layout", "");
  const char *file = piton_json_get_string(output, "file", NULL);
  const cJSON *shape = piton_json_get(output, "shape");
  int n_samples = cJSON_GetArraySize(piton_json_get(report, "results"));
  gboolean has_samples = cJSON_GetArraySize(shape) > 1 && shape->child->valuedouble == n_samples;

  if (file == NULL || piton_json_get(report, "detector") != NULL ||
      (piton_json_get(report, "scores") != NULL &&
       output == piton_json_get(report, "outputs")->child))
    return;
  gtk_box_append(box,
                 piton_heat_view_new(piton_json_get_string(output, "name", ""), file,
                                     has_samples ? n_samples : 1, g_str_equal(layout, "nhwc")));
}

static void add_output(GtkBox *box, const cJSON *report, const cJSON *output,
                       const cJSON *comparison) {
  g_autofree char *type = dup_type(output);
  GtkBox *lines = piton_facts_add_pair(box, piton_json_get_string(output, "name", ""), type);
  double n_nan = piton_json_get_number(output, "nan", 0);
  double n_infinite = piton_json_get_number(output, "infinite", 0);
  const char *file = piton_json_get_string(output, "file", NULL);

  piton_facts_add_printf(lines, "caption dim-label numeric", _("From %.4g to %.4g, mean %.4g"),
                         piton_json_get_number(output, "min", NAN),
                         piton_json_get_number(output, "max", NAN),
                         piton_json_get_number(output, "mean", NAN));
  if (piton_json_get(output, "zeros") != NULL)
    piton_facts_add_printf(lines, "caption dim-label numeric", _("Deviation %.4g, zeros: %.0f"),
                           piton_json_get_number(output, "std", NAN),
                           piton_json_get_number(output, "zeros", 0));
  if (n_nan + n_infinite > 0)
    piton_facts_add_printf(lines, "caption error", _("Not a number: %.0f. Infinite: %.0f."), n_nan,
                           n_infinite);
  add_comparison(lines, comparison);
  if (file != NULL)
    gtk_label_set_selectable(GTK_LABEL(piton_facts_add_line(lines, file, "caption dim-label")),
                             TRUE);
  add_heat_map(lines, report, output);
}

void piton_report_fill_outputs(GtkBox *box, const cJSON *report) {
  const cJSON *outputs = piton_json_get(report, "outputs");
  const cJSON *comparisons = piton_json_get(piton_json_get(report, "accuracy"), "outputs");
  int count = cJSON_GetArraySize(outputs);

  piton_facts_clear(box);
  if (count > 0)
    piton_facts_add_text(box, _("Outputs"), "heading");
  for (int i = 0; i < MIN(count, MOST_OUTPUTS); i++)
    add_output(box, report, cJSON_GetArrayItem(outputs, i), cJSON_GetArrayItem(comparisons, i));
  if (count > MOST_OUTPUTS)
    piton_facts_add_printf(
        box, "dim-label",
        g_dngettext(GETTEXT_PACKAGE, "and %u more", "and %u more", count - MOST_OUTPUTS),
        (guint)count - MOST_OUTPUTS);
}
