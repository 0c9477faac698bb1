#include "views/run/piton-run-manager-private.h"

#include "project/operations/piton-operation.h"
#include "runtime/base/piton-error.h"
#include "views/run/piton-configurations-page.h"
#include "views/run/piton-run-page.h"

static void edit_configurations(PitonRunManager *self) {
  piton_configurations_page_show(self->workbench, piton_run_bar_get_selected(self->bar));
}

static gboolean is_python(const char *path) {
  g_autofree char *lower = path != NULL ? g_ascii_strdown(path, -1) : NULL;

  return lower != NULL && g_str_has_suffix(lower, ".py");
}

static void run_script(PitonRunManager *self, const char *path) {
  const char *folder = piton_workbench_get_folder(self->workbench);
  g_autofree char *beside = g_path_get_dirname(path);
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GFile) base = g_file_new_for_path(folder != NULL ? folder : beside);
  g_autofree char *relative = g_file_get_relative_path(base, file);
  const char *script = relative != NULL && relative[0] != '-' ? relative : path;

  piton_run_manager_start(self, (const char *const[]){"exec", "--project", g_file_peek_path(base),
                                                      "--rehearse", "--", "python3", script, NULL});
}

/* Returns FALSE if the page in front is nothing that can be run. */
static gboolean run_page(PitonRunManager *self, gboolean force) {
  PitonPage *page = piton_workbench_get_active_page(self->workbench);

  if (page == NULL)
    return FALSE;
  if (PITON_IS_RUN_PAGE(page))
    piton_run_manager_repeat(self, piton_run_page_get_run(PITON_RUN_PAGE(page)), force);
  else if (is_python(piton_page_get_path(page)))
    run_script(self, piton_page_get_path(page));
  else
    return piton_page_run(page);
  return TRUE;
}

static void run_configuration(PitonRunManager *self, const char *name, gboolean force) {
  g_autoptr(cJSON) arguments = cJSON_CreateObject();
  g_auto(GStrv) words = NULL;

  cJSON_AddStringToObject(arguments, "configuration", name);
  cJSON_AddStringToObject(arguments, "project", piton_workbench_get_folder(self->workbench));
  if (force)
    cJSON_AddTrueToObject(arguments, "force");
  words = piton_operation_dup_argv(piton_operations_find("run"), arguments);
  piton_run_manager_start(self, (const char *const *)words);
}

static void run_saved(PitonWorkbench *workbench, gpointer force) {
  PitonRunManager *self = piton_run_manager_get(workbench);
  const char *name;
  int line = 0;

  piton_project_watch_reload(self->project);
  name = piton_run_bar_get_selected(self->bar);
  if (piton_project_watch_get_error(self->project, &line) != NULL) {
    piton_workbench_open_file(workbench, PITON_PROJECT_FILE, line, 0);
    piton_workbench_reveal_panel(workbench, "problems");
    piton_workbench_toast(workbench, _("Nothing can run until piton.json is corrected"));
  } else if (name != NULL) {
    run_configuration(self, name, force != NULL);
  } else if (run_page(self, force != NULL)) {
    return;
  } else if (piton_workbench_get_folder(workbench) != NULL) {
    edit_configurations(self);
  } else {
    piton_workbench_toast(workbench, _("Open a project, a model or a Python file to run"));
  }
}

/* Saving comes first, since piton.json may be among the open files. */
static void run_action(GSimpleAction *action, GVariant *parameter, gpointer user_data) {
  piton_workbench_save_all(PITON_RUN_MANAGER(user_data)->workbench, run_saved, NULL, NULL);
}

/* Whatever Run would start, which may be up to the page in front. */
static void run_with_flag(PitonWorkbench *workbench, gpointer flag) {
  PitonRunManager *self = piton_run_manager_get(workbench);

  self->wanted_flag = flag;
  run_saved(workbench, NULL);
  self->wanted_flag = NULL;
}

static void profile_action(GSimpleAction *action, GVariant *parameter, gpointer user_data) {
  piton_workbench_save_all(PITON_RUN_MANAGER(user_data)->workbench, run_with_flag, "profile", NULL);
}

static void debug_action(GSimpleAction *action, GVariant *parameter, gpointer user_data) {
  piton_workbench_save_all(PITON_RUN_MANAGER(user_data)->workbench, run_with_flag, "debug", NULL);
}

static void run_every_step_action(GSimpleAction *action, GVariant *parameter, gpointer user_data) {
  piton_workbench_save_all(PITON_RUN_MANAGER(user_data)->workbench, run_saved,
                           GINT_TO_POINTER(TRUE), NULL);
}

static void run_page_action(GSimpleAction *action, GVariant *parameter, gpointer user_data) {
  PitonRunManager *self = user_data;

  if (!run_page(self, FALSE))
    piton_workbench_toast(self->workbench, _("Open a model or a Python file to run"));
}

/* The current run if it can be stopped, else the latest that can. */
static PitonRun *find_run_to_stop(PitonRunManager *self) {
  PitonRun *found = NULL;

  for (guint i = 0; i < self->running->len; i++) {
    PitonRun *run = self->running->pdata[i];

    if (run == self->current)
      return piton_run_is_stopping(run) ? NULL : run;
    if (!piton_run_is_stopping(run))
      found = run;
  }
  return found;
}

/* The page in front if it has work to stop. Else, once no run is left, the last that has. */
static PitonPage *find_page_to_stop(PitonRunManager *self) {
  g_autoptr(GPtrArray) pages = piton_workbench_dup_pages(self->workbench);
  PitonPage *found = NULL;

  for (guint i = 0; i < pages->len; i++) {
    if (!piton_page_can_stop(pages->pdata[i]))
      continue;
    found = pages->pdata[i];
    if (found == piton_workbench_get_active_page(self->workbench))
      return found;
  }
  return self->running->len == 0 ? found : NULL;
}

static void stop_action(GSimpleAction *action, GVariant *parameter, gpointer user_data) {
  PitonPage *page = find_page_to_stop(user_data);
  PitonRun *run = find_run_to_stop(user_data);

  if (page != NULL)
    piton_page_stop(page);
  else if (run != NULL)
    piton_run_stop(run);
}

static void configurations_action(GSimpleAction *action, GVariant *parameter, gpointer user_data) {
  edit_configurations(user_data);
}

static void add_script_action(GSimpleAction *action, GVariant *parameter, gpointer user_data) {
  piton_configurations_page_add(PITON_RUN_MANAGER(user_data)->workbench, NULL);
}

static void on_close_answer(PitonRunManager *self, const char *response, GtkWindow *dialog) {
  if (g_str_equal(response, "cancel"))
    return;
  for (guint i = 0; g_str_equal(response, "stop") && i < self->running->len; i++) {
    if (piton_run_was_started_here(self->running->pdata[i]))
      piton_run_stop(self->running->pdata[i]);
  }
  /* The dialog outlives this call, and GTK 4.8 would touch its parent then. */
  gtk_window_set_transient_for(dialog, NULL);
  self->may_close = TRUE;
  gtk_window_close(GTK_WINDOW(self->workbench));
}

static gboolean on_close_request(PitonRunManager *self) {
  AdwMessageDialog *dialog;
  guint count = 0;

  for (guint i = 0; i < self->running->len; i++)
    count += piton_run_was_started_here(self->running->pdata[i]) &&
             !piton_run_is_stopping(self->running->pdata[i]);
  if (count == 0 || self->may_close) {
    self->may_close = FALSE;
    return GDK_EVENT_PROPAGATE;
  }
  dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(
      GTK_WINDOW(self->workbench),
      g_dngettext(GETTEXT_PACKAGE, "Stop the Running Job?", "Stop the Running Jobs?", count),
      _("A job that is left running goes on without the window. Its tab opens again "
        "when you come back.")));
  adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "leave", _("_Leave Running"),
                                   "stop", _("_Stop and Close"), NULL);
  adw_message_dialog_set_response_appearance(dialog, "stop", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_close_response(dialog, "cancel");
  g_signal_connect_object(dialog, "response", G_CALLBACK(on_close_answer), self, G_CONNECT_SWAPPED);
  gtk_window_present(GTK_WINDOW(dialog));
  return GDK_EVENT_STOP;
}

static void enable(PitonRunManager *self, const char *name, gboolean enabled) {
  GAction *action = g_action_map_lookup_action(G_ACTION_MAP(self->workbench), name);

  g_simple_action_set_enabled(G_SIMPLE_ACTION(action), enabled);
}

void _piton_run_manager_update_actions(PitonRunManager *self) {
  enable(self, "stop", find_run_to_stop(self) != NULL || find_page_to_stop(self) != NULL);
  enable(self, "run-configurations", piton_workbench_get_folder(self->workbench) != NULL);
  enable(self, "add-configuration", piton_workbench_get_folder(self->workbench) != NULL);
}

static void watch_pages(PitonRunManager *self) {
  g_autoptr(GPtrArray) pages = piton_workbench_dup_pages(self->workbench);

  for (guint i = 0; i < pages->len; i++) {
    g_signal_handlers_disconnect_by_func(pages->pdata[i], _piton_run_manager_update_actions, self);
    g_signal_connect_object(pages->pdata[i], "notify::busy",
                            G_CALLBACK(_piton_run_manager_update_actions), self, G_CONNECT_SWAPPED);
  }
  _piton_run_manager_update_actions(self);
}

void _piton_run_manager_init_actions(PitonRunManager *self) {
  static const GActionEntry actions[] = {
      {"run", run_action},           {"run-every-step", run_every_step_action},
      {"run-page", run_page_action}, {"run-profile", profile_action},
      {"stop", stop_action},         {"run-configurations", configurations_action},
      {"run-debug", debug_action},   {"add-configuration", add_script_action},
  };
  static const PitonCommand commands[] = {
      {"win.run", N_("Run"), N_("Run"), "F5"},
      {"win.run-every-step", N_("Run Without Skipping"), N_("Run"), "<Control>F5"},
      {"win.run-page", N_("Run the Open File"), N_("Run"), "<Control><Shift>F5"},
      {"win.run-profile", N_("Run and Profile"), N_("Run"), "F4"},
      {"win.run-debug", N_("Debug"), N_("Run"), "<Shift>F9"},
      {"win.stop", N_("Stop"), N_("Run"), "<Shift>F5"},
      {"win.run-configurations", N_("Edit Run Configurations"), N_("Run")},
  };

  g_action_map_add_action_entries(G_ACTION_MAP(self->workbench), actions, G_N_ELEMENTS(actions),
                                  self);
  piton_workbench_add_commands(self->workbench, commands, G_N_ELEMENTS(commands));
  g_signal_connect(self, "changed", G_CALLBACK(_piton_run_manager_update_actions), NULL);
  g_signal_connect_object(self->project, "changed", G_CALLBACK(_piton_run_manager_update_actions),
                          self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->workbench, "tabs-changed", G_CALLBACK(watch_pages), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(self->workbench, "close-request", G_CALLBACK(on_close_request), self,
                          G_CONNECT_SWAPPED);
}
