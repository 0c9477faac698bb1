#include "views/kernel/piton-kernel-page.h"

#include "project/config/piton-project.h"
#include "project/kernel/piton-kernel-test.h"
#include "project/operations/piton-operation.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-file.h"
#include "views/kernel/piton-kernel-report.h"
#include "views/model/piton-facts.h"
#include "views/run/piton-run-manager.h"
#include "views/widgets/piton-child.h"
#include "views/widgets/piton-command-label.h"
#include "views/widgets/piton-path-entry.h"
#include "views/widgets/piton-worker.h"

#define PAGE_ID "custom-operator:"

#define PITON_TYPE_KERNEL_PAGE (piton_kernel_page_get_type())
G_DECLARE_FINAL_TYPE(PitonKernelPage, piton_kernel_page, PITON, KERNEL_PAGE, PitonPage)

struct _PitonKernelPage {
  PitonPage parent_instance;

  PitonPathEntry *file;
  GtkDropDown *chip;
  GtkLabel *command, *summary;
  GtkWidget *test_button, *stop_button;
  GtkBox *report;

  char *python; /* the configuration's own, or NULL */
  GCancellable *work;
};

G_DEFINE_FINAL_TYPE(PitonKernelPage, piton_kernel_page, PITON_TYPE_PAGE)

/* Those that have figures, the default first. */
static const char *const chips[] = {"Ascend310P3", "Ascend310",   "Ascend310B1", "Ascend310B4",
                                    "Ascend910A",  "Ascend910B1", "Ascend910B2", "Ascend910B3",
                                    "Ascend910B4", NULL};

/* NULL while no file is named. */
static GStrv dup_arguments(PitonKernelPage *self) {
  g_autofree char *file = piton_path_entry_dup_path(self->file);
  g_autoptr(cJSON) arguments = cJSON_CreateObject();
  guint chip = gtk_drop_down_get_selected(self->chip);

  if (file == NULL)
    return NULL;
  cJSON_AddStringToObject(arguments, "file", file);
  if (chip > 0 && chip < G_N_ELEMENTS(chips) - 1)
    cJSON_AddStringToObject(arguments, "soc_version", chips[chip]);
  if (self->python != NULL)
    cJSON_AddStringToObject(arguments, "python", self->python);
  return piton_operation_dup_argv(piton_operations_find("op test"), arguments);
}

static void on_changed(PitonKernelPage *self) {
  g_auto(GStrv) arguments = dup_arguments(self);
  g_autoptr(GError) lack =
      g_error_new_literal(PITON_ERROR, PITON_ERROR_USAGE, _("Choose the kernel’s Python file"));

  piton_command_label_show(self->command, arguments, arguments == NULL ? lack : NULL);
  gtk_widget_set_sensitive(self->test_button, arguments != NULL);
}

static void set_running(PitonKernelPage *self, gboolean running, const char *summary) {
  piton_page_set_busy(PITON_PAGE(self), running);
  gtk_widget_set_visible(self->stop_button, running);
  gtk_widget_set_visible(self->test_button, !running);
  gtk_label_set_text(self->summary, summary);
  gtk_widget_remove_css_class(GTK_WIDGET(self->summary), "error");
  gtk_widget_show(GTK_WIDGET(self->summary));
  piton_facts_clear(self->report);
}

static void on_finished(GObject *child, GAsyncResult *task, gpointer user_data) {
  const cJSON *result = piton_child_get_result(PITON_CHILD(child));
  g_autoptr(GError) error = NULL;
  PitonKernelPage *self = user_data;

  if (piton_child_was_cancelled(PITON_CHILD(child), task, &error))
    return;
  set_running(self, FALSE, piton_json_get_string(result, "summary", _("No kernel was run")));
  if (error != NULL)
    gtk_widget_add_css_class(GTK_WIDGET(self->summary), "error");
  if (result != NULL)
    piton_kernel_report_fill(self->report, result);
  else if (error != NULL)
    piton_facts_add_text(self->report, error->message, "error");
}

static void start_saved(PitonWorkbench *workbench, gpointer unused) {
  PitonKernelPage *self = (PitonKernelPage *)piton_workbench_find_page(workbench, PAGE_ID);
  g_auto(GStrv) arguments = self != NULL ? dup_arguments(self) : NULL;
  g_autoptr(PitonChild) child = NULL;

  if (arguments == NULL)
    return;
  piton_worker_renew(&self->work);
  set_running(self, TRUE, _("Testing…"));
  child = piton_child_new((const char *const *)arguments, piton_workbench_get_folder(workbench));
  piton_child_run_async(child, self->work, on_finished, self);
}

static void start_trusted(PitonWorkbench *workbench, gpointer unused) {
  piton_workbench_save_all(workbench, start_saved, NULL, NULL);
}

static void start(PitonPage *page) {
  piton_workbench_ask_trust(piton_workbench_from_widget(GTK_WIDGET(page)), start_trusted, NULL,
                            NULL);
}

static void on_stop(PitonPage *page) {
  PitonKernelPage *self = PITON_KERNEL_PAGE(page);

  g_cancellable_cancel(self->work);
  set_running(self, FALSE, _("Stopped"));
}

static void open_action(GtkWidget *widget, const char *action, GVariant *parameter) {
  const char *file;
  int line;

  g_variant_get(parameter, "(&si)", &file, &line);
  piton_workbench_open_file(piton_workbench_from_widget(widget), file, line, 0);
}

static void stop_work(PitonPage *page) {
  g_cancellable_cancel(PITON_KERNEL_PAGE(page)->work);
}

static void piton_kernel_page_dispose(GObject *object) {
  PitonKernelPage *self = PITON_KERNEL_PAGE(object);

  piton_worker_stop(&self->work);
  g_clear_pointer(&self->python, g_free);
  G_OBJECT_CLASS(piton_kernel_page_parent_class)->dispose(object);
}

static void piton_kernel_page_class_init(PitonKernelPageClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = piton_kernel_page_dispose;
  PITON_PAGE_CLASS(klass)->run = start;
  PITON_PAGE_CLASS(klass)->stop = on_stop;
  PITON_PAGE_CLASS(klass)->closed = stop_work;
  g_type_ensure(PITON_TYPE_PATH_ENTRY);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/io/github/piton/Piton/ui/piton-kernel-page.ui");
  gtk_widget_class_bind_template_child(widget_class, PitonKernelPage, file);
  gtk_widget_class_bind_template_child(widget_class, PitonKernelPage, chip);
  gtk_widget_class_bind_template_child(widget_class, PitonKernelPage, command);
  gtk_widget_class_bind_template_child(widget_class, PitonKernelPage, summary);
  gtk_widget_class_bind_template_child(widget_class, PitonKernelPage, test_button);
  gtk_widget_class_bind_template_child(widget_class, PitonKernelPage, stop_button);
  gtk_widget_class_bind_template_child(widget_class, PitonKernelPage, report);
  gtk_widget_class_bind_template_callback(widget_class, start);
  gtk_widget_class_bind_template_callback(widget_class, on_stop);
  gtk_widget_class_install_action(widget_class, "kernel.open", "(si)", open_action);
}

static void piton_kernel_page_init(PitonKernelPage *self) {
  g_autoptr(GtkStringList) names = gtk_string_list_new(chips);
  GtkEntry *entry;

  gtk_widget_init_template(GTK_WIDGET(self));
  piton_page_set_id(PITON_PAGE(self), PAGE_ID);
  piton_page_set_title(PITON_PAGE(self), _("Custom Operator"));
  piton_page_set_icon_name(PITON_PAGE(self), "applications-engineering-symbolic");
  piton_path_entry_set_up(self->file, _("Kernel"), PITON_PATH_FILE);
  gtk_drop_down_set_model(self->chip, G_LIST_MODEL(names));
  entry = piton_path_entry_get_entry(self->file);
  g_signal_connect_object(entry, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(entry, "activate", G_CALLBACK(start), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->chip, "notify::selected", G_CALLBACK(on_changed), self,
                          G_CONNECT_SWAPPED);
  gtk_entry_set_placeholder_text(entry, _("A TBE DSL or TIK file"));
  on_changed(self);
}

/* `configuration` may be NULL. */
static PitonKernelPage *show_page(PitonWorkbench *workbench, const cJSON *configuration) {
  PitonKernelPage *self = (PitonKernelPage *)piton_workbench_find_page(workbench, PAGE_ID);
  const char *folder = piton_workbench_get_folder(workbench);
  const char *file = piton_kernel_test_get_file(configuration);
  const char *python = piton_json_get_string(configuration, "python", "");

  if (self == NULL)
    self = g_object_new(PITON_TYPE_KERNEL_PAGE, NULL);
  if (folder != NULL)
    piton_path_entry_set_base(self->file, folder);
  if (file != NULL) {
    g_autofree char *path = g_canonicalize_filename(file, folder);

    g_free(self->python);
    self->python = *python != '\0' ? g_strdup(python) : NULL;
    piton_path_entry_set_path(self->file, path);
    on_changed(self);
  }
  piton_workbench_show_page(workbench, PITON_PAGE(self));
  return self;
}

void piton_kernel_page_test(PitonWorkbench *workbench, const cJSON *configuration) {
  start(PITON_PAGE(show_page(workbench, configuration)));
}

static const cJSON *find_configuration(PitonWorkbench *workbench) {
  const PitonProject *project = piton_project_watch_get_project(
      piton_run_manager_get_project(piton_run_manager_get(workbench)));
  const cJSON *item = project != NULL ? piton_project_get_configurations(project)->child : NULL;

  while (item != NULL && piton_kernel_test_get_file(item) == NULL)
    item = item->next;
  return item;
}

/* A new page starts with the project's operator, or else with the Python file in front. */
static void show_action(GSimpleAction *action, GVariant *parameter, gpointer workbench) {
  gboolean is_new = piton_workbench_find_page(workbench, PAGE_ID) == NULL;
  const cJSON *configuration = is_new ? find_configuration(workbench) : NULL;
  PitonPage *front = piton_workbench_get_active_page(workbench);
  const char *path = front != NULL ? piton_page_get_path(front) : NULL;
  PitonKernelPage *self = show_page(workbench, configuration);

  if (is_new && configuration == NULL && path != NULL &&
      piton_file_has_suffix(path, (const char *const[]){"py", NULL}))
    piton_path_entry_set_path(self->file, path);
}

void piton_kernel_page_attach(PitonWorkbench *workbench) {
  static const GActionEntry actions[] = {{"custom-operator", show_action}};
  static const PitonCommand commands[] = {
      {"win.custom-operator", N_("Test a Custom Operator"), N_("Ascend")}};

  g_action_map_add_action_entries(G_ACTION_MAP(workbench), actions, G_N_ELEMENTS(actions),
                                  workbench);
  piton_workbench_add_commands(workbench, commands, G_N_ELEMENTS(commands));
}
