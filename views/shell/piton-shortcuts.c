#include "views/shell/piton-shortcuts.h"

#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"

/* Keys that belong to a widget, and so to no command. */
static const PitonCommand widget_keys[] = {
    {NULL, N_("Undo"), N_("Editor"), "<Control>z"},
    {NULL, N_("Redo"), N_("Editor"), "<Control><Shift>z"},
    {NULL, N_("Indent Lines"), N_("Editor"), "Tab"},
    {NULL, N_("Unindent Lines"), N_("Editor"), "<Shift>Tab"},
    {NULL, N_("Move Lines"), N_("Editor"), "<Alt>Up|<Alt>Down"},
    {NULL, N_("Rename"), N_("Files"), "F2"},
    {NULL, N_("Move to Trash"), N_("Files"), "Delete"},
};

static void add_row(AdwPreferencesPage *page, GHashTable *groups, const PitonCommand *command) {
  AdwPreferencesGroup *group = g_hash_table_lookup(groups, command->group);
  g_autofree char *keys = NULL;
  GtkWidget *row;

  if (command->keys == NULL)
    return;
  if (group == NULL) {
    group = g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", _(command->group), NULL);
    g_hash_table_insert(groups, (gpointer)command->group, group);
    adw_preferences_page_add(page, group);
  }
  keys = g_strdelimit(g_strdup(command->keys), "|", ' ');
  row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "title", _(command->title), NULL);
  adw_action_row_add_suffix(
      ADW_ACTION_ROW(row),
      g_object_new(GTK_TYPE_SHORTCUT_LABEL, "accelerator", keys, "valign", GTK_ALIGN_CENTER, NULL));
  adw_preferences_group_add(group, row);
}

static void shortcuts_action(GSimpleAction *action, GVariant *parameter, gpointer workbench) {
  const GPtrArray *commands = piton_workbench_get_commands(workbench);
  g_autoptr(GHashTable) groups = g_hash_table_new(piton_hash_text, g_str_equal);
  AdwPreferencesPage *page = ADW_PREFERENCES_PAGE(adw_preferences_page_new());
  AdwPreferencesWindow *window =
      g_object_new(ADW_TYPE_PREFERENCES_WINDOW, "title", _("Keyboard Shortcuts"), "transient-for",
                   workbench, "destroy-with-parent", TRUE, "default-height", 680, NULL);

  for (guint i = 0; i < commands->len; i++)
    add_row(page, groups, commands->pdata[i]);
  for (guint i = 0; i < G_N_ELEMENTS(widget_keys); i++)
    add_row(page, groups, &widget_keys[i]);
  adw_preferences_window_add(window, page);
  gtk_window_present(GTK_WINDOW(window));
}

void piton_shortcuts_attach(PitonWorkbench *workbench) {
  static const GActionEntry actions[] = {{"shortcuts", shortcuts_action}};
  static const PitonCommand commands[] = {
      {"win.shortcuts", N_("Keyboard Shortcuts"), N_("Window"), "<Control>question"},
  };

  g_action_map_add_action_entries(G_ACTION_MAP(workbench), actions, G_N_ELEMENTS(actions),
                                  workbench);
  piton_workbench_add_commands(workbench, commands, G_N_ELEMENTS(commands));
}
