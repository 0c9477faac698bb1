#include "views/shell/piton-file-tree-private.h"

#include "project/files/piton-file-edits.h"
#include "runtime/base/piton-error.h"
#include "views/profile/piton-profile-page.h"

typedef struct {
  const char *heading;
  const char *button;
  char *(*apply)(const char *path, const char *name, GError **error);
} Edit;

static const Edit new_file = {N_("New File"), N_("_Create"), piton_file_edits_create_file};
static const Edit new_folder = {N_("New Folder"), N_("_Create"), piton_file_edits_create_folder};
static const Edit renaming = {N_("Rename"), N_("_Rename"), piton_file_edits_rename};

typedef struct {
  PitonFileTree *tree;
  const Edit *edit;
  char *path;
  char *old_name;
} Question;

static void question_free(gpointer data, GClosure *closure) {
  Question *question = data;

  g_free(question->path);
  g_free(question->old_name);
  g_free(question);
}

/* The project's folder stands in when nothing is selected. */
static char *dup_selected_path(PitonFileTree *self) {
  g_autoptr(PitonFolderEntry) entry = _piton_file_tree_dup_selected(self);

  return g_strdup(entry != NULL ? piton_folder_entry_get_path(entry)
                                : piton_workbench_get_folder(self->workbench));
}

/* Tabs at or below `path` move to `new_path`; or close if that is NULL, unless they are unsaved. */
static void update_pages(PitonWorkbench *workbench, const char *path, const char *new_path) {
  g_autoptr(GPtrArray) pages = piton_workbench_dup_pages(workbench);

  for (guint i = 0; i < pages->len; i++) {
    PitonPage *page = pages->pdata[i];
    const char *own = piton_page_get_path(page);
    const char *below = own != NULL ? piton_path_get_below(own, path) : NULL;

    if (below != NULL && new_path != NULL) {
      g_autofree char *moved = g_build_filename(new_path, below, NULL);

      piton_page_set_path(page, moved);
    } else if (below != NULL && !piton_page_get_modified(page)) {
      piton_workbench_remove_page(workbench, page);
    }
  }
}

static void ask_name(PitonFileTree *self, const Edit *edit, const char *path, const char *name,
                     const char *complaint);

static void on_named(AdwMessageDialog *dialog, const char *response, const Question *question) {
  const char *name =
      gtk_editable_get_text(GTK_EDITABLE(adw_message_dialog_get_extra_child(dialog)));
  PitonFileTree *self = question->tree;
  g_autoptr(GError) error = NULL;
  g_autofree char *path = NULL;

  if (!g_str_equal(response, "apply") || g_strcmp0(name, question->old_name) == 0)
    return;
  path = question->edit->apply(question->path, name, &error);
  if (path == NULL) {
    g_autofree char *complaint = g_utf8_make_valid(error->message, -1);

    ask_name(self, question->edit, question->path, name, complaint);
    return;
  }
  if (question->edit == &renaming)
    update_pages(self->workbench, question->path, path);
  else if (question->edit == &new_file)
    piton_workbench_open_file(self->workbench, path, 0, 0);
  _piton_file_tree_refresh(self);
  _piton_file_tree_reveal(self, path, question->edit != &new_file);
}

static void ask_name(PitonFileTree *self, const Edit *edit, const char *path, const char *name,
                     const char *complaint) {
  Question question = {self, edit, g_strdup(path),
                       edit == &renaming ? g_filename_display_basename(path) : NULL};
  g_autofree char *folder = g_filename_display_basename(path);
  g_autofree char *place = edit == &renaming ? g_strdup("") : g_strdup_printf(_("In “%s”"), folder);
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(
      GTK_WINDOW(self->workbench), _(edit->heading), complaint != NULL ? complaint : place));
  GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "text", name, "activates-default", TRUE, NULL);
  const char *dot = strrchr(name, '.');

  gtk_accessible_update_property(GTK_ACCESSIBLE(entry), GTK_ACCESSIBLE_PROPERTY_LABEL, _("Name"),
                                 -1);
  adw_message_dialog_set_extra_child(dialog, entry);
  adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "apply", _(edit->button), NULL);
  adw_message_dialog_set_response_appearance(dialog, "apply", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response(dialog, "apply");
  g_signal_connect_data(dialog, "response", G_CALLBACK(on_named),
                        g_memdup2(&question, sizeof question), question_free, 0);
  gtk_window_present(GTK_WINDOW(dialog));
  gtk_widget_grab_focus(entry);
  gtk_editable_select_region(GTK_EDITABLE(entry), 0,
                             dot != NULL && dot != name ? (int)g_utf8_strlen(name, dot - name)
                                                        : -1);
}

static void rename_action(GtkWidget *widget, const char *action, GVariant *parameter) {
  g_autofree char *path = dup_selected_path(PITON_FILE_TREE(widget));
  g_autofree char *name = g_filename_display_basename(path);

  ask_name(PITON_FILE_TREE(widget), &renaming, path, name, NULL);
}

static void on_trashed(GObject *file, GAsyncResult *result, gpointer user_data) {
  g_autoptr(PitonFileTree) self = user_data;
  g_autoptr(GError) error = NULL;
  g_autofree char *name = g_filename_display_basename(g_file_peek_path(G_FILE(file)));
  gboolean done = g_file_trash_finish(G_FILE(file), result, &error);

  if (!gtk_widget_get_realized(GTK_WIDGET(self)))
    return;
  if (!done) {
    piton_workbench_show_error(self->workbench, _("Cannot Move to the Trash"), error);
    return;
  }
  update_pages(self->workbench, g_file_peek_path(G_FILE(file)), NULL);
  _piton_file_tree_refresh(self);
  piton_workbench_toast(self->workbench, _("“%s” is in the trash"), name);
}

static void trash_action(GtkWidget *widget, const char *action, GVariant *parameter) {
  g_autofree char *path = dup_selected_path(PITON_FILE_TREE(widget));
  g_autoptr(GFile) file = g_file_new_for_path(path);

  g_file_trash_async(file, G_PRIORITY_DEFAULT, NULL, on_trashed, g_object_ref(widget));
}

static void copy_path_action(GtkWidget *widget, const char *action, GVariant *parameter) {
  g_autofree char *path = dup_selected_path(PITON_FILE_TREE(widget));
  g_autofree char *text = g_filename_display_name(path);

  gdk_clipboard_set_text(gtk_widget_get_clipboard(widget), text);
}

/* Takes `file`. With no file manager on the bus, whatever opens folders opens the file's. */
static void on_manager_answered(GObject *bus, GAsyncResult *result, gpointer user_data) {
  g_autoptr(GFile) file = user_data;
  g_autoptr(GVariant) answer =
      bus != NULL ? g_dbus_connection_call_finish(G_DBUS_CONNECTION(bus), result, NULL) : NULL;
  g_autoptr(GFile) folder = g_file_get_parent(file);
  g_autofree char *uri = g_file_get_uri(folder != NULL ? folder : file);

  /* GTK warns of a parent where the compositor, as Weston, cannot name it to another program. */
  if (answer == NULL)
    gtk_show_uri(NULL, uri, GDK_CURRENT_TIME);
}

static void show_in_manager_action(GtkWidget *widget, const char *action, GVariant *parameter) {
  GDBusConnection *bus = g_application_get_dbus_connection(g_application_get_default());
  g_autofree char *path = dup_selected_path(PITON_FILE_TREE(widget));
  GFile *file = g_file_new_for_path(path);
  g_autofree char *uri = g_file_get_uri(file);

  if (bus == NULL)
    on_manager_answered(NULL, NULL, file);
  else
    g_dbus_connection_call(bus, "org.freedesktop.FileManager1", "/org/freedesktop/FileManager1",
                           "org.freedesktop.FileManager1", "ShowItems",
                           g_variant_new_parsed("([%s], '')", uri), NULL, G_DBUS_CALL_FLAGS_NONE,
                           -1, NULL, on_manager_answered, file);
}

static void open_profile_action(GtkWidget *widget, const char *action, GVariant *parameter) {
  g_autofree char *path = dup_selected_path(PITON_FILE_TREE(widget));

  piton_profile_page_open(PITON_FILE_TREE(widget)->workbench, path);
}

static void refresh_action(GtkWidget *widget, const char *action, GVariant *parameter) {
  _piton_file_tree_refresh(PITON_FILE_TREE(widget));
}

void _piton_file_tree_install_actions(GtkWidgetClass *widget_class) {
  gtk_widget_class_install_action(widget_class, "files.rename", NULL, rename_action);
  gtk_widget_class_install_action(widget_class, "files.trash", NULL, trash_action);
  gtk_widget_class_install_action(widget_class, "files.copy-path", NULL, copy_path_action);
  gtk_widget_class_install_action(widget_class, "files.show-in-manager", NULL,
                                  show_in_manager_action);
  gtk_widget_class_install_action(widget_class, "files.open-profile", NULL, open_profile_action);
  gtk_widget_class_install_action(widget_class, "files.refresh", NULL, refresh_action);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_F2, 0, "files.rename", NULL);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Delete, 0, "files.trash", NULL);
}

static PitonFileTree *reveal_tree(PitonWorkbench *workbench) {
  return PITON_FILE_TREE(piton_workbench_reveal_panel(workbench, "files"));
}

static void create_action(GSimpleAction *action, GVariant *parameter, gpointer workbench) {
  PitonFileTree *self = reveal_tree(workbench);
  g_autofree char *path = dup_selected_path(self);
  g_autofree char *parent = g_path_get_dirname(path);

  ask_name(self,
           g_str_equal(g_action_get_name(G_ACTION(action)), "new-file") ? &new_file : &new_folder,
           g_file_test(path, G_FILE_TEST_IS_DIR) ? path : parent, "", NULL);
}

static void reveal_file_action(GSimpleAction *action, GVariant *parameter, gpointer workbench) {
  PitonFileTree *self = reveal_tree(workbench);
  PitonPage *page = piton_workbench_get_active_page(workbench);

  gtk_widget_child_focus(self->scroller, GTK_DIR_TAB_FORWARD);
  if (page != NULL)
    _piton_file_tree_reveal(self, piton_page_get_path(page), TRUE);
}

void piton_file_tree_attach(PitonWorkbench *workbench) {
  static const GActionEntry actions[] = {
      {"new-file", create_action},
      {"new-folder", create_action},
      {"reveal-file", reveal_file_action},
  };
  static const PitonCommand commands[] = {
      {"win.new-file", N_("New File…"), N_("Files"), "<Control>n"},
      {"win.new-folder", N_("New Folder…"), N_("Files"), NULL},
      {"win.reveal-file", N_("Reveal in Files"), N_("Files"), "<Control><Shift>e"},
  };

  piton_workbench_add_project_actions(workbench, actions, G_N_ELEMENTS(actions));
  piton_workbench_add_commands(workbench, commands, G_N_ELEMENTS(commands));
  piton_workbench_add_panel(workbench, PITON_AREA_SIDE, "files", _("Files"), _piton_file_tree_new);
}
