#include "views/tune/piton-tuning-page.h"

#include "project/tune/piton-tuning.h"
#include "runtime/base/piton-error.h"
#include "views/hosts/piton-work-strip.h"
#include "views/model/piton-facts.h"
#include "views/run/piton-run-manager.h"
#include "views/tune/piton-trials-chart.h"
#include "views/tune/piton-tuning-form.h"
#include "views/widgets/piton-worker.h"

#define PAGE_ID "automl:"
#define MOST_ROWS 100
#define JOB_COLUMN 5

#define PITON_TYPE_TUNING_PAGE (piton_tuning_page_get_type())
G_DECLARE_FINAL_TYPE(PitonTuningPage, piton_tuning_page, PITON, TUNING_PAGE, PitonPage)

struct _PitonTuningPage {
  PitonPage parent_instance;

  PitonWorkStrip *work;
  GtkStack *content;
  GtkWidget *winner;
  GtkLabel *verdict, *counts;
  GtkDrawingArea *chart;
  GtkBox *trials;

  PitonTuningForm *form; /* the page's details, once an AutoML project's settings are read */
  char *project;
  GFileMonitor *monitor;
  GCancellable *reading;
  gboolean wants_start;
};

G_DEFINE_FINAL_TYPE(PitonTuningPage, piton_tuning_page, PITON_TYPE_PAGE)

static void add_row(GtkGrid *grid, int row, const char *const *cells, const char *class) {
  for (int i = 0; cells[i] != NULL; i++) {
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", cells[i], "xalign", 0.0, "ellipsize",
                                    PANGO_ELLIPSIZE_END, "hexpand", TRUE, NULL);

    gtk_widget_add_css_class(label, class);
    gtk_grid_attach(grid, label, i, row, 1, 1);
  }
}

/* It leads to the trial's curves and output. */
static void add_job(GtkGrid *grid, int row, const char *job) {
  g_autofree char *label = g_strdup_printf(_("Run %s"), job);
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", label, "has-frame", FALSE, "halign",
                                   GTK_ALIGN_START, NULL);

  gtk_widget_add_css_class(button, "graph-link");
  gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "s", job);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "tuning.show-job");
  gtk_grid_attach(grid, button, JOB_COLUMN, row, 1, 1);
}

/* The latest first. */
static void list_trials(PitonTuningPage *self, const cJSON *result) {
  const cJSON *trials = piton_json_get(result, "trials");
  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 4, NULL);
  int count = cJSON_GetArraySize(trials);

  piton_facts_clear(self->trials);
  gtk_box_append(self->trials, GTK_WIDGET(grid));
  add_row(grid, 0,
          (const char *[]){_("Trial"), _("Network"), _("State"),
                           C_("accuracy of a trial", "Validation"), _("Estimate"), _("Job"), NULL},
          "dim-label");
  for (int row = 1; row <= MIN(count, MOST_ROWS); row++) {
    const cJSON *trial = cJSON_GetArrayItem(trials, count - row);
    double number = piton_json_get_number(trial, "number", 0);
    g_autofree char *name = g_strdup_printf("%.0f", number);
    g_autofree char *accuracy = piton_tuning_dup_accuracy(trial);
    g_autofree char *latency = piton_tuning_dup_latency(trial);

    add_row(grid, row,
            (const char *[]){name, piton_json_get_string(trial, "title", ""),
                             piton_tuning_get_state_title(trial), accuracy, latency, NULL},
            number == piton_json_get_number(result, "leader", -1) ? "heading" : "numeric");
    if (piton_json_get_string(trial, "job", NULL) != NULL)
      add_job(grid, row, piton_json_get_string(trial, "job", NULL));
  }
}

static void show_result(PitonTuningPage *self, const cJSON *result) {
  g_autofree char *verdict = piton_tuning_dup_verdict(result);
  g_autofree char *counts = piton_tuning_dup_counts(result);
  gboolean has_trials = cJSON_GetArraySize(piton_json_get(result, "trials")) > 0;
  gboolean is_busy = piton_work_strip_is_busy(self->work);

  gtk_stack_set_visible_child_name(self->content, has_trials ? "report"
                                                  : is_busy  ? "working"
                                                             : "empty");
  /* The winner gets its configuration only as the search ends. */
  gtk_widget_set_visible(self->winner, verdict != NULL && !is_busy);
  piton_tuning_form_set_searching(self->form, is_busy);
  gtk_label_set_text(self->verdict, verdict != NULL ? verdict : "");
  gtk_label_set_text(self->counts, counts);
  piton_trials_chart_show(self->chart, result);
  list_trials(self, result);
}

static void reload(PitonTuningPage *self);

static void on_ended(gpointer page, const cJSON *result, gboolean succeeded) {
  piton_page_set_busy(page, FALSE);
  reload(page);
}

static void start_saved(PitonWorkbench *workbench, gpointer unused) {
  PitonTuningPage *self = (PitonTuningPage *)piton_workbench_find_page(workbench, PAGE_ID);
  g_autoptr(GError) error = NULL;
  g_autoptr(cJSON) arguments = NULL;

  if (self == NULL || self->form == NULL || piton_work_strip_is_busy(self->work))
    return;
  arguments = piton_tuning_form_dup_arguments(self->form, &error);
  if (arguments == NULL) {
    piton_workbench_toast(workbench, "%s", error->message);
    return;
  }
  piton_tuning_form_keep_trials(self->form);
  piton_page_set_busy(PITON_PAGE(self), TRUE);
  piton_work_strip_run(self->work, "tune", arguments, _("Starting the search"), on_ended, self);
  reload(self);
}

static void start_trusted(PitonWorkbench *workbench, gpointer unused) {
  piton_workbench_save_all(workbench, start_saved, NULL, NULL);
}

static void start(GtkWidget *page) {
  piton_workbench_ask_trust(piton_workbench_from_widget(page), start_trusted, NULL, NULL);
}

/* Gives "settings" and "result", as far as they can be read; NULL for another kind of project. */
static void read_files(GTask *task, gpointer page, gpointer project, GCancellable *cancellable) {
  g_autofree char *settings = g_build_filename(project, PITON_TUNING_SETTINGS, NULL);
  g_autofree char *result = g_build_filename(project, PITON_TUNING_RESULT, NULL);
  cJSON *files = g_file_test(settings, G_FILE_TEST_EXISTS) ? cJSON_CreateObject() : NULL;

  if (files != NULL) {
    piton_json_set(files, "settings", piton_json_read(settings, NULL, NULL));
    piton_json_set(files, "result", piton_json_read(result, NULL, NULL));
  }
  g_task_return_pointer(task, files, (GDestroyNotify)cJSON_Delete);
}

/* A cancelled read gives NULL, and its page may be gone. */
static void on_read(GObject *source, GAsyncResult *task, gpointer page) {
  g_autoptr(cJSON) files = g_task_propagate_pointer(G_TASK(task), NULL);
  PitonTuningPage *self = page;

  if (files == NULL)
    return;
  if (self->form == NULL) {
    self->form = piton_tuning_form_new(self->project, piton_json_get(files, "settings"));
    piton_page_set_details(page, GTK_WIDGET(self->form));
    g_signal_connect_object(self->form, "start", G_CALLBACK(start), self, G_CONNECT_SWAPPED);
  }
  show_result(self, piton_json_get(files, "result"));
  if (self->wants_start) {
    self->wants_start = FALSE;
    start(page);
  }
}

static void reload(PitonTuningPage *self) {
  piton_worker_start(&self->reading, read_files, g_strdup(self->project), g_free, on_read, self);
}

static void on_run_winner(GtkWidget *page) {
  piton_run_manager_start(piton_run_manager_get(piton_workbench_from_widget(page)),
                          (const char *[]){"run", PITON_TUNING_WINNER, "--project",
                                           PITON_TUNING_PAGE(page)->project, NULL});
}

static void show_job_action(GtkWidget *page, const char *name, GVariant *job) {
  PitonRunManager *manager = piton_run_manager_get(piton_workbench_from_widget(page));
  g_autoptr(PitonRun) run = piton_run_manager_dup_run(manager, g_variant_get_string(job, NULL));

  if (run != NULL)
    piton_run_manager_show_run(manager, run);
}

static void stop(PitonPage *page) {
  piton_work_strip_cancel(PITON_TUNING_PAGE(page)->work);
}

static void piton_tuning_page_dispose(GObject *object) {
  PitonTuningPage *self = PITON_TUNING_PAGE(object);

  piton_worker_stop(&self->reading);
  g_clear_object(&self->monitor);
  g_clear_pointer(&self->project, g_free);
  G_OBJECT_CLASS(piton_tuning_page_parent_class)->dispose(object);
}

static void piton_tuning_page_class_init(PitonTuningPageClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = piton_tuning_page_dispose;
  PITON_PAGE_CLASS(klass)->stop = stop;
  g_type_ensure(PITON_TYPE_WORK_STRIP);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/io/github/piton/Piton/ui/piton-tuning-page.ui");
  gtk_widget_class_bind_template_child(widget_class, PitonTuningPage, work);
  gtk_widget_class_bind_template_child(widget_class, PitonTuningPage, content);
  gtk_widget_class_bind_template_child(widget_class, PitonTuningPage, winner);
  gtk_widget_class_bind_template_child(widget_class, PitonTuningPage, verdict);
  gtk_widget_class_bind_template_child(widget_class, PitonTuningPage, counts);
  gtk_widget_class_bind_template_child(widget_class, PitonTuningPage, chart);
  gtk_widget_class_bind_template_child(widget_class, PitonTuningPage, trials);
  gtk_widget_class_bind_template_callback(widget_class, on_run_winner);
  gtk_widget_class_install_action(widget_class, "tuning.show-job", "s", show_job_action);
}

static void piton_tuning_page_init(PitonTuningPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  piton_page_set_id(PITON_PAGE(self), PAGE_ID);
  piton_page_set_title(PITON_PAGE(self), _("AutoML"));
  piton_page_set_icon_name(PITON_PAGE(self), "system-search-symbolic");
}

/* Following the file also shows a search that runs in a terminal. */
static void watch(PitonTuningPage *self, const char *project) {
  g_autoptr(GFile) file = g_file_new_build_filename(project, PITON_TUNING_RESULT, NULL);

  self->project = g_strdup(project);
  self->monitor = g_file_monitor_file(file, G_FILE_MONITOR_NONE, NULL, NULL);
  if (self->monitor != NULL)
    g_signal_connect_object(self->monitor, "changed", G_CALLBACK(reload), self, G_CONNECT_SWAPPED);
}

static void show_page(PitonWorkbench *workbench, gboolean wants_start) {
  PitonTuningPage *self = (PitonTuningPage *)piton_workbench_find_page(workbench, PAGE_ID);
  const char *project = piton_workbench_get_folder(workbench);

  if (self == NULL)
    self = g_object_new(PITON_TYPE_TUNING_PAGE, NULL);
  piton_workbench_show_page(workbench, PITON_PAGE(self));
  if (project == NULL)
    return;
  if (self->project == NULL)
    watch(self, project);
  self->wants_start = wants_start;
  reload(self);
}

void piton_tuning_page_start(PitonWorkbench *workbench) {
  show_page(workbench, TRUE);
}

static void show_action(GSimpleAction *action, GVariant *parameter, gpointer workbench) {
  show_page(workbench, FALSE);
}

void piton_tuning_page_attach(PitonWorkbench *workbench) {
  static const GActionEntry action = {"automl", show_action};
  static const PitonCommand command = {"win.automl", N_("AutoML"), N_("Ascend")};

  g_action_map_add_action_entries(G_ACTION_MAP(workbench), &action, 1, workbench);
  piton_workbench_add_commands(workbench, &command, 1);
}
