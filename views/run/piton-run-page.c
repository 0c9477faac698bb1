#include "views/run/piton-run-page.h"

#include "project/debug/piton-debug-record.h"
#include "project/rehearsal/piton-rehearsal-words.h"
#include "runtime/base/piton-error.h"
#include "views/model/piton-report-view.h"
#include "views/profile/piton-profile-page.h"
#include "views/run/piton-curves-view.h"
#include "views/run/piton-failure-view.h"
#include "views/run/piton-next-steps.h"
#include "views/run/piton-run-manager.h"
#include "views/run/piton-run-words.h"
#include "views/run/piton-step-strip.h"

struct _PitonRunPage {
  PitonPage parent_instance;

  AdwBin *icon;
  GtkLabel *title;
  GtkLabel *summary;
  GtkWidget *switcher;
  GtkWidget *stop_button;
  GtkWidget *again_button;
  GtkWidget *force_button;
  GtkWidget *profile_button;
  PitonNextSteps *next_steps;
  PitonStepStrip *steps;
  GtkLabel *rehearsal;
  GtkProgressBar *progress;
  PitonFailureView *failure;
  GtkStack *content;
  AdwBin *report_holder;
  PitonCurvesView *curves;
  GtkLabel *placeholder;

  PitonWorkbench *workbench;
  PitonRun *run;
  GSignalGroup *run_signals;
  guint clock;
  gboolean has_report, has_revealed_output;
};

G_DEFINE_FINAL_TYPE(PitonRunPage, piton_run_page, PITON_TYPE_PAGE)

static void show_summary(PitonRunPage *self) {
  const PitonJob *job = piton_run_get_job(self->run);
  const char *state = piton_job_state_to_string(piton_run_get_state(self->run));
  g_autoptr(GString) text = g_string_new(
      piton_run_is_stopping(self->run) ? _("Stopping") : piton_run_words_get_state(state));
  double fraction = -1;
  const char *activity = piton_run_get_activity(self->run, &fraction);
  g_autofree char *times = job != NULL ? piton_run_words_dup_times(job, activity) : NULL;

  if (times != NULL)
    g_string_append_printf(text, " · %s", times);
  if (activity != NULL)
    g_string_append_printf(text, " · %s", activity);
  gtk_label_set_text(self->summary, text->str);
  piton_run_words_show_state(self->icon, state);
  gtk_widget_set_opacity(GTK_WIDGET(self->progress), activity != NULL && fraction >= 0);
  gtk_progress_bar_set_fraction(self->progress, CLAMP(fraction, 0, 1));
}

static gboolean on_clock(gpointer user_data) {
  show_summary(user_data);
  return G_SOURCE_CONTINUE;
}

static void show_names(PitonRunPage *self) {
  const PitonJob *job = piton_run_get_job(self->run);
  g_autofree char *name = job != NULL ? piton_run_words_dup_name(job) : g_strdup(_("Run"));
  g_autofree char *title = job != NULL ? piton_run_words_dup_title(job) : g_strdup(name);
  g_autofree char *id = g_strconcat("run:", job != NULL ? job->id : "", NULL);

  piton_page_set_id(PITON_PAGE(self), id);
  piton_page_set_title(PITON_PAGE(self), name);
  gtk_label_set_text(self->title, title);
}

static gboolean has_step(PitonRunPage *self, const char *state) {
  const cJSON *steps = piton_run_get_steps(self->run);

  for (const cJSON *step = steps != NULL ? steps->child : NULL; step != NULL; step = step->next) {
    if (g_str_equal(piton_json_get_string(step, "state", ""), state))
      return TRUE;
  }
  return FALSE;
}

static void show_rehearsal(PitonRunPage *self) {
  const cJSON *steps = piton_run_get_steps(self->run);
  const cJSON *rehearsal = NULL;
  g_autofree char *text = NULL;

  for (const cJSON *step = steps != NULL ? steps->child : NULL; step != NULL; step = step->next) {
    if (piton_json_get(step, "rehearsal") != NULL)
      rehearsal = piton_json_get(step, "rehearsal");
  }
  text = rehearsal != NULL ? piton_rehearsal_describe(rehearsal) : g_strdup("");
  gtk_label_set_text(self->rehearsal, text);
  gtk_widget_set_visible(GTK_WIDGET(self->rehearsal), rehearsal != NULL);
}

/* A model has one also when none was asked for. */
static const char *get_profile(PitonRunPage *self) {
  const char *kept = piton_run_get_profile(self->run);
  const cJSON *latest = piton_json_get(piton_run_get_report(self->run), "profile");

  return kept != NULL ? kept : piton_json_get_string(latest, "folder", NULL);
}

static void show_buttons(PitonRunPage *self) {
  gboolean is_running = piton_run_is_running(self->run);

  gtk_widget_set_visible(self->again_button, !is_running);
  /* Else GTK would pass the focus to a failure's message, and select it. */
  if (!is_running && gtk_widget_is_focus(self->stop_button))
    gtk_widget_grab_focus(self->again_button);
  gtk_widget_set_visible(self->stop_button, is_running);
  gtk_widget_set_visible(self->profile_button, !is_running && get_profile(self) != NULL);
  gtk_widget_set_visible(self->force_button,
                         !is_running && (self->has_report || has_step(self, "skipped")));
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "run.stop", !piton_run_is_stopping(self->run));
}

static void show_details(PitonRunPage *self) {
  GtkWidget *report = adw_bin_get_child(self->report_holder);
  gboolean is_shown = self->has_report &&
                      gtk_stack_get_visible_child(self->content) == GTK_WIDGET(self->report_holder);

  piton_page_set_details(
      PITON_PAGE(self), is_shown ? piton_report_view_get_details(PITON_REPORT_VIEW(report)) : NULL);
}

static void show_report(PitonRunPage *self) {
  const cJSON *report = piton_run_get_report(self->run);

  /* A model that could not even be read leaves nothing to show. */
  if (self->has_report || piton_run_is_running(self->run) ||
      piton_json_get(report, "format") == NULL)
    return;
  if (adw_bin_get_child(self->report_holder) == NULL) {
    GtkWidget *view = piton_report_view_new();

    adw_bin_set_child(self->report_holder, view);
    g_signal_connect_object(view, "details-changed", G_CALLBACK(show_details), self,
                            G_CONNECT_SWAPPED);
  }
  piton_report_view_set_report(PITON_REPORT_VIEW(adw_bin_get_child(self->report_holder)), report);
  self->has_report = TRUE;
  gtk_stack_set_visible_child_name(self->content, "report");
}

/* A model's steps say all they have to say on the page, which needs the room. */
static gboolean runs_program(PitonRunPage *self) {
  const cJSON *steps = piton_run_get_steps(self->run);

  for (const cJSON *step = steps != NULL ? steps->child : NULL; step != NULL; step = step->next) {
    if (!g_str_equal(piton_json_get_string(step, "kind", ""), "model"))
      return TRUE;
  }
  return g_strcmp0(piton_run_get_arguments(self->run)[0], "exec") == 0;
}

static const char *get_placeholder(PitonRunPage *self) {
  if (!piton_run_is_running(self->run))
    return _("This run has no results or curves. What it printed is in the Output panel.");
  return runs_program(self) ? _("Results appear here, and so do curves of the loss, accuracy and "
                                "throughput that a script prints.")
                            : _("Results appear here.");
}

static void show_content(PitonRunPage *self) {
  gboolean has_curves = piton_curves_view_has_curves(self->curves);

  gtk_widget_set_visible(self->switcher, self->has_report && has_curves);
  if (!self->has_report)
    gtk_stack_set_visible_child_name(self->content, has_curves ? "curves" : "placeholder");
  gtk_label_set_text(self->placeholder, get_placeholder(self));
  show_details(self);
}

static void on_changed(PitonRunPage *self) {
  gboolean is_running = piton_run_is_running(self->run);

  show_names(self);
  show_summary(self);
  show_rehearsal(self);
  show_report(self);
  show_buttons(self);
  piton_next_steps_show(self->next_steps, self->run, piton_workbench_get_folder(self->workbench));
  show_content(self);
  piton_step_strip_set_steps(self->steps, piton_run_get_steps(self->run));
  piton_failure_view_show(self->failure, self->run);
  piton_page_set_busy(PITON_PAGE(self), is_running);
  if (!is_running)
    g_clear_handle_id(&self->clock, g_source_remove);
  else if (self->clock == 0)
    self->clock = g_timeout_add_seconds(1, on_clock, self);
}

/* The first lines and the steps can come in either order. */
static void reveal_output(PitonRunPage *self) {
  PitonLogSnapshot *log = piton_run_get_log(self->run);

  if (log != NULL && log->lines->len > 0 && !self->has_revealed_output && runs_program(self)) {
    self->has_revealed_output = TRUE;
    if (piton_run_manager_get_current(piton_run_manager_get(self->workbench)) == self->run ||
        gtk_widget_get_parent(GTK_WIDGET(self)) == NULL)
      piton_workbench_reveal_panel(self->workbench, "output");
  }
}

static void on_log_changed(PitonRunPage *self) {
  reveal_output(self);
  piton_curves_view_update(self->curves);
  piton_failure_view_show(self->failure, self->run);
  show_content(self);
}

static void stop_action(GtkWidget *widget, const char *name, GVariant *parameter) {
  piton_run_stop(PITON_RUN_PAGE(widget)->run);
}

static void again_action(GtkWidget *widget, const char *name, GVariant *parameter) {
  PitonRunPage *self = PITON_RUN_PAGE(widget);

  piton_run_manager_repeat(piton_run_manager_get(self->workbench), self->run,
                           g_str_equal(name, "run.every-step"));
}

static void profile_action(GtkWidget *widget, const char *name, GVariant *parameter) {
  piton_profile_page_open(PITON_RUN_PAGE(widget)->workbench, get_profile(PITON_RUN_PAGE(widget)));
}

static void output_action(GtkWidget *widget, const char *name, GVariant *parameter) {
  piton_workbench_reveal_panel(PITON_RUN_PAGE(widget)->workbench, "output");
}

static void piton_run_page_closed(PitonPage *page) {
  PitonRunPage *self = PITON_RUN_PAGE(page);

  g_clear_handle_id(&self->clock, g_source_remove);
  g_clear_object(&self->run_signals);
}

static void piton_run_page_dispose(GObject *object) {
  PitonRunPage *self = PITON_RUN_PAGE(object);

  piton_run_page_closed(PITON_PAGE(self));
  if (self->run != NULL)
    g_signal_handlers_disconnect_by_data(self->content, self);
  g_clear_object(&self->run);
  G_OBJECT_CLASS(piton_run_page_parent_class)->dispose(object);
}

static void piton_run_page_find(PitonPage *page) {
  GtkWidget *report = adw_bin_get_child(PITON_RUN_PAGE(page)->report_holder);

  if (report != NULL)
    piton_report_view_start_search(PITON_REPORT_VIEW(report));
}

static void piton_run_page_class_init(PitonRunPageClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = piton_run_page_dispose;
  PITON_PAGE_CLASS(klass)->closed = piton_run_page_closed;
  PITON_PAGE_CLASS(klass)->find = piton_run_page_find;

  g_type_ensure(PITON_TYPE_CURVES_VIEW);
  g_type_ensure(PITON_TYPE_FAILURE_VIEW);
  g_type_ensure(PITON_TYPE_NEXT_STEPS);
  g_type_ensure(PITON_TYPE_STEP_STRIP);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/io/github/piton/Piton/ui/piton-run-page.ui");
  gtk_widget_class_bind_template_child(widget_class, PitonRunPage, icon);
  gtk_widget_class_bind_template_child(widget_class, PitonRunPage, title);
  gtk_widget_class_bind_template_child(widget_class, PitonRunPage, summary);
  gtk_widget_class_bind_template_child(widget_class, PitonRunPage, switcher);
  gtk_widget_class_bind_template_child(widget_class, PitonRunPage, stop_button);
  gtk_widget_class_bind_template_child(widget_class, PitonRunPage, again_button);
  gtk_widget_class_bind_template_child(widget_class, PitonRunPage, force_button);
  gtk_widget_class_bind_template_child(widget_class, PitonRunPage, profile_button);
  gtk_widget_class_bind_template_child(widget_class, PitonRunPage, next_steps);
  gtk_widget_class_bind_template_child(widget_class, PitonRunPage, steps);
  gtk_widget_class_bind_template_child(widget_class, PitonRunPage, rehearsal);
  gtk_widget_class_bind_template_child(widget_class, PitonRunPage, progress);
  gtk_widget_class_bind_template_child(widget_class, PitonRunPage, failure);
  gtk_widget_class_bind_template_child(widget_class, PitonRunPage, content);
  gtk_widget_class_bind_template_child(widget_class, PitonRunPage, report_holder);
  gtk_widget_class_bind_template_child(widget_class, PitonRunPage, curves);
  gtk_widget_class_bind_template_child(widget_class, PitonRunPage, placeholder);

  gtk_widget_class_install_action(widget_class, "run.stop", NULL, stop_action);
  gtk_widget_class_install_action(widget_class, "run.again", NULL, again_action);
  gtk_widget_class_install_action(widget_class, "run.every-step", NULL, again_action);
  gtk_widget_class_install_action(widget_class, "run.show-output", NULL, output_action);
  gtk_widget_class_install_action(widget_class, "run.show-profile", NULL, profile_action);
}

static void piton_run_page_init(PitonRunPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  piton_page_set_icon_name(PITON_PAGE(self), "media-playback-start-symbolic");
  g_signal_connect_swapped(self->content, "notify::visible-child", G_CALLBACK(show_details), self);
  self->run_signals = g_signal_group_new(PITON_TYPE_RUN);
  g_signal_group_connect_swapped(self->run_signals, "changed", G_CALLBACK(on_changed), self);
  g_signal_group_connect_swapped(self->run_signals, "changed", G_CALLBACK(reveal_output), self);
  g_signal_group_connect_swapped(self->run_signals, "log-changed", G_CALLBACK(on_log_changed),
                                 self);
}

PitonPage *piton_run_page_new(PitonWorkbench *workbench, PitonRun *run) {
  PitonRunPage *self = g_object_new(PITON_TYPE_RUN_PAGE, NULL);

  self->workbench = workbench;
  piton_run_page_set_run(self, run);
  return PITON_PAGE(self);
}

PitonRun *piton_run_page_get_run(PitonRunPage *self) {
  return self->run;
}

void piton_run_page_set_run(PitonRunPage *self, PitonRun *run) {
  g_set_object(&self->run, run);
  g_signal_group_set_target(self->run_signals, run);
  self->has_report = FALSE;
  /* At once, since its first lines could come after the debugger's own panel, and cover that. */
  self->has_revealed_output =
      piton_run_was_started_here(run) && piton_debug_record_is_asked(piton_run_get_arguments(run));
  if (self->has_revealed_output)
    piton_workbench_reveal_panel(self->workbench, "output");
  piton_curves_view_set_run(self->curves, piton_run_manager_get(self->workbench), run);
  on_changed(self);
  on_log_changed(self);
}
