#include "views/model/piton-report-view.h"

#include "project/model/piton-problem-report.h"
#include "project/operations/piton-model-settings.h"
#include "runtime/base/piton-error.h"
#include "views/model/piton-facts.h"
#include "views/model/piton-graph-pane.h"
#include "views/model/piton-report-parts.h"
#include "views/widgets/piton-worker.h"

#define PICTURES_AT_A_TIME 24

struct _PitonReportView {
  AdwBin parent_instance;

  GtkScrolledWindow *results;
  GtkFlowBox *summary;
  GtkBox *notes;
  GtkWidget *pictures_section;
  GtkLabel *pictures_heading;
  GtkLabel *pictures_caption;
  GtkWidget *generate_button;
  GtkFlowBox *pictures;
  GtkButton *more_button;
  GtkWidget *times_section;
  GtkLabel *times_caption;
  GtkWidget *optimize_button;
  GtkToggleButton *by_type;
  GtkListBox *times;
  GtkBox *outputs;
  PitonGraphPane *pane;

  cJSON *report;
  const cJSON *next_result; /* the first that has no card yet */
  GCancellable *thumbnails;
  gboolean is_undrawable;
};

static guint details_changed_signal;

G_DEFINE_FINAL_TYPE(PitonReportView, piton_report_view, ADW_TYPE_BIN)

static void add_pictures(PitonReportView *self) {
  for (int i = 0; i < PICTURES_AT_A_TIME && self->next_result != NULL; i++) {
    gtk_flow_box_append(self->pictures,
                        piton_report_new_result_card(self->next_result, self->thumbnails));
    self->next_result = self->next_result->next;
  }
  gtk_widget_set_visible(GTK_WIDGET(self->more_button), self->next_result != NULL);
}

static gboolean has_answers(PitonReportView *self) {
  return piton_json_get(self->report, "detector") != NULL ||
         piton_json_get(self->report, "scores") != NULL;
}

static void show_pictures(PitonReportView *self) {
  const cJSON *input = cJSON_GetArrayItem(piton_json_get(self->report, "inputs"), 0);
  guint per_line = 8;

  piton_worker_renew(&self->thumbnails);
  piton_report_clear_cards(self->pictures);

  self->next_result = cJSON_GetArrayItem(piton_json_get(self->report, "results"), 0);
  if (piton_json_get(self->report, "detector") != NULL)
    per_line = self->next_result != NULL && self->next_result->next != NULL ? 2 : 1;
  gtk_flow_box_set_max_children_per_line(self->pictures, per_line);
  gtk_widget_set_visible(self->pictures_section, self->next_result != NULL);
  gtk_label_set_text(
      self->pictures_caption,
      piton_json_get_string(piton_json_get(input, "preprocessing"), "description", ""));
  gtk_label_set_text(self->pictures_heading, has_answers(self) ? _("Results") : _("Inputs"));
  piton_report_aim_button(self->generate_button, "win.generate-application-for", self->report);
  add_pictures(self);
}

static void show_times(PitonReportView *self) {
  const cJSON *profile = piton_json_get(self->report, "profile");
  GtkListBoxRow *row;

  while ((row = gtk_list_box_get_row_at_index(self->times, 0)) != NULL)
    gtk_list_box_remove(self->times, GTK_WIDGET(row));
  gtk_widget_set_visible(self->times_section, profile != NULL);
  gtk_label_set_text(self->times_caption, piton_report_describe_source(profile));
  piton_report_aim_button(self->optimize_button, "win.optimize-model", self->report);
  if (piton_model_settings_is_converted(piton_json_get_string(self->report, "model", "")))
    gtk_widget_hide(self->optimize_button);
  piton_report_add_times(self->times, profile, gtk_toggle_button_get_active(self->by_type));
}

static void show_notes(PitonReportView *self) {
  g_auto(GStrv) notes = piton_json_dup_strv(self->report, "notes");

  piton_facts_clear(self->notes);
  for (guint i = 0; notes[i] != NULL; i++)
    piton_facts_add_text(self->notes, notes[i], "caption");
  gtk_widget_set_visible(GTK_WIDGET(self->notes), notes[0] != NULL);
}

/* What the user came for stays in view: a few large pictures of boxes, or else, where there are no
 * labels either, the outputs. */
static void order_sections(PitonReportView *self) {
  GtkBox *box = GTK_BOX(gtk_widget_get_parent(self->times_section));
  gboolean has_boxes = piton_json_get(self->report, "detector") != NULL;
  gboolean has_few = cJSON_GetArraySize(piton_json_get(self->report, "results")) <= 2;

  gtk_box_reorder_child_after(box, GTK_WIDGET(self->notes),
                              has_boxes && has_few ? self->pictures_section
                                                   : GTK_WIDGET(self->summary));
  gtk_box_reorder_child_after(box, GTK_WIDGET(self->outputs),
                              has_answers(self) ? self->times_section : GTK_WIDGET(self->notes));
}

/* Marks the nodes that stopped the run, and goes to the first. */
static void show_problems(PitonReportView *self) {
  const cJSON *problems = piton_json_get(self->report, "problems");
  const cJSON *first = cJSON_GetArrayItem(problems, 0);

  while (first != NULL && (piton_problem_report_is_warning(first) ||
                           *piton_json_get_string(first, "node", "") == '\0'))
    first = first->next;
  piton_graph_pane_show_problems(self->pane, problems);
  if (first != NULL)
    piton_graph_pane_show_node(self->pane, piton_json_get_string(first, "node", ""));
  else
    piton_graph_pane_show_overlay(self->pane, NULL);
}

static gboolean reveal_focused_time(GtkWidget *widget, GdkFrameClock *clock, gpointer unused) {
  PitonReportView *self = PITON_REPORT_VIEW(widget);
  GtkWidget *row = gtk_widget_get_focus_child(GTK_WIDGET(self->times));
  graphene_rect_t place;

  if (row != NULL && gtk_widget_has_focus(row) &&
      gtk_widget_compute_bounds(row, gtk_widget_get_parent(self->times_section), &place))
    gtk_adjustment_clamp_page(gtk_scrolled_window_get_vadjustment(self->results),
                              place.origin.y - place.size.height,
                              place.origin.y + 3 * place.size.height);
  return G_SOURCE_REMOVE;
}

/* Details takes room as it opens, which would push the row that opened it out of view. */
static void on_reflowed(GtkWidget *self) {
  gtk_widget_add_tick_callback(self, reveal_focused_time, NULL, NULL);
}

/* A model that only its framework can read runs well, and has no graph to show. */
static void show_pane(PitonReportView *self) {
  gtk_widget_set_visible(
      GTK_WIDGET(self->pane),
      piton_json_get(self->report, "model") != NULL &&
          !(self->is_undrawable && gtk_widget_get_visible(GTK_WIDGET(self->results))));
}

static void on_loaded(PitonReportView *self) {
  self->is_undrawable = piton_graph_pane_get_graph(self->pane) == NULL;
  show_pane(self);
}

static void on_selection_changed(PitonReportView *self) {
  g_signal_emit(self, details_changed_signal, 0);
}

static void more_action(GtkWidget *widget, const char *name, GVariant *parameter) {
  add_pictures(PITON_REPORT_VIEW(widget));
}

static void show_node_action(GtkWidget *widget, const char *name, GVariant *parameter) {
  piton_graph_pane_show_node(PITON_REPORT_VIEW(widget)->pane,
                             g_variant_get_string(parameter, NULL));
}

static void piton_report_view_finalize(GObject *object) {
  PitonReportView *self = PITON_REPORT_VIEW(object);

  piton_worker_stop(&self->thumbnails);
  cJSON_Delete(self->report);
  G_OBJECT_CLASS(piton_report_view_parent_class)->finalize(object);
}

static void piton_report_view_class_init(PitonReportViewClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = piton_report_view_finalize;
  details_changed_signal = g_signal_new("details-changed", G_TYPE_FROM_CLASS(klass),
                                        G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);

  g_type_ensure(PITON_TYPE_GRAPH_PANE);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/io/github/piton/Piton/ui/piton-report-view.ui");
  gtk_widget_class_bind_template_child(widget_class, PitonReportView, results);
  gtk_widget_class_bind_template_child(widget_class, PitonReportView, summary);
  gtk_widget_class_bind_template_child(widget_class, PitonReportView, notes);
  gtk_widget_class_bind_template_child(widget_class, PitonReportView, pictures_section);
  gtk_widget_class_bind_template_child(widget_class, PitonReportView, pictures_heading);
  gtk_widget_class_bind_template_child(widget_class, PitonReportView, pictures_caption);
  gtk_widget_class_bind_template_child(widget_class, PitonReportView, generate_button);
  gtk_widget_class_bind_template_child(widget_class, PitonReportView, pictures);
  gtk_widget_class_bind_template_child(widget_class, PitonReportView, more_button);
  gtk_widget_class_bind_template_child(widget_class, PitonReportView, times_section);
  gtk_widget_class_bind_template_child(widget_class, PitonReportView, times_caption);
  gtk_widget_class_bind_template_child(widget_class, PitonReportView, optimize_button);
  gtk_widget_class_bind_template_child(widget_class, PitonReportView, by_type);
  gtk_widget_class_bind_template_child(widget_class, PitonReportView, times);
  gtk_widget_class_bind_template_child(widget_class, PitonReportView, outputs);
  gtk_widget_class_bind_template_child(widget_class, PitonReportView, pane);
  gtk_widget_class_bind_template_callback(widget_class, show_times);
  gtk_widget_class_bind_template_callback(widget_class, on_loaded);
  gtk_widget_class_bind_template_callback(widget_class, on_selection_changed);
  gtk_widget_class_install_action(widget_class, "report.more", NULL, more_action);
  gtk_widget_class_install_action(widget_class, "report.show-node", "s", show_node_action);
}

static void piton_report_view_init(PitonReportView *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  g_signal_connect_object(gtk_scrolled_window_get_vadjustment(self->results), "notify::upper",
                          G_CALLBACK(on_reflowed), self, G_CONNECT_SWAPPED);
}

GtkWidget *piton_report_view_new(void) {
  return g_object_new(PITON_TYPE_REPORT_VIEW, NULL);
}

void piton_report_view_set_report(PitonReportView *self, const cJSON *report) {
  const char *model = piton_json_get_string(report, "model", NULL);

  cJSON_Delete(self->report);
  self->report = cJSON_Duplicate(report, TRUE);
  piton_report_fill_summary(self->summary, report);
  show_notes(self);
  show_pictures(self);
  show_times(self);
  piton_report_fill_outputs(self->outputs, report);
  order_sections(self);
  gtk_widget_set_visible(GTK_WIDGET(self->results),
                         gtk_widget_get_first_child(GTK_WIDGET(self->summary)) != NULL);
  show_pane(self);
  piton_graph_pane_set_settings(self->pane, piton_json_get(report, "arguments"));
  piton_graph_pane_set_times(self->pane, piton_json_get(report, "profile"));
  if (model != NULL)
    piton_graph_pane_set_path(self->pane, model);
  show_problems(self);
}

GtkWidget *piton_report_view_get_details(PitonReportView *self) {
  return piton_graph_pane_has_selection(self->pane) ? piton_graph_pane_get_details(self->pane)
                                                    : NULL;
}

void piton_report_view_start_search(PitonReportView *self) {
  if (gtk_widget_get_mapped(GTK_WIDGET(self->pane)))
    piton_graph_pane_start_search(self->pane);
}
