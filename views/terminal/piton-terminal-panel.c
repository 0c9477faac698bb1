#include "views/terminal/piton-terminal-panel.h"

#include "runtime/base/piton-error.h"
#include "views/terminal/piton-terminal.h"
#include "views/widgets/piton-tab-fence.h"

struct _PitonTerminalPanel {
  GtkBox parent_instance;

  GtkStack *stack;
  AdwTabBar *tab_bar;
  AdwTabView *tabs;
  GtkWidget *search_bar;
  GtkEditable *search_entry;

  PitonWorkbench *workbench;
  guint n_opened;
  gboolean may_quit;
};

G_DEFINE_FINAL_TYPE(PitonTerminalPanel, piton_terminal_panel, GTK_TYPE_BOX)

static PitonTerminal *get_terminal(AdwTabPage *tab) {
  return PITON_TERMINAL(
      gtk_scrolled_window_get_child(GTK_SCROLLED_WINDOW(adw_tab_page_get_child(tab))));
}

static PitonTerminal *get_current(PitonTerminalPanel *self) {
  AdwTabPage *tab = adw_tab_view_get_selected_page(self->tabs);

  return tab != NULL ? get_terminal(tab) : NULL;
}

static gboolean piton_terminal_panel_grab_focus(GtkWidget *widget) {
  PitonTerminal *terminal = get_current(PITON_TERMINAL_PANEL(widget));

  return terminal != NULL ? gtk_widget_grab_focus(GTK_WIDGET(terminal))
                          : gtk_widget_child_focus(GTK_WIDGET(PITON_TERMINAL_PANEL(widget)->stack),
                                                   GTK_DIR_TAB_FORWARD);
}

/* What the shell says of itself goes in the tooltip: it is too long for a tab. */
static void on_title_changed(AdwTabPage *tab, VteTerminal *terminal) {
  const char *title = vte_terminal_get_window_title(terminal);
  g_autofree char *markup = g_markup_escape_text(title != NULL ? title : "", -1);

  adw_tab_page_set_tooltip(tab, markup);
}

static void on_shell_exited(PitonTerminalPanel *self, int status, GtkWidget *terminal) {
  /* What went wrong on the way to a host must stay to be read. */
  if (status != 0 && piton_terminal_is_on_host(PITON_TERMINAL(terminal)))
    vte_terminal_feed(VTE_TERMINAL(terminal), _("The shell on the host has ended."), -1);
  else if (gtk_widget_get_root(terminal) != NULL)
    adw_tab_view_close_page(self->tabs,
                            adw_tab_view_get_page(self->tabs, gtk_widget_get_parent(terminal)));
}

static PitonTerminal *add_tab(PitonTerminalPanel *self, const char *title) {
  PitonTerminal *terminal = g_object_new(PITON_TYPE_TERMINAL, NULL);
  AdwTabPage *tab = adw_tab_view_append(
      self->tabs, g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", terminal, NULL));

  adw_tab_page_set_title(tab, title);
  adw_tab_view_set_selected_page(self->tabs, tab);
  gtk_accessible_update_property(GTK_ACCESSIBLE(terminal), GTK_ACCESSIBLE_PROPERTY_LABEL, title,
                                 -1);
  g_signal_connect_object(terminal, "window-title-changed", G_CALLBACK(on_title_changed), tab,
                          G_CONNECT_SWAPPED);
  return terminal;
}

/* `host` is NULL for this machine. */
static void add_terminal(PitonTerminalPanel *self, const char *host) {
  const char *project = piton_workbench_get_folder(self->workbench);
  g_autofree char *title = host != NULL ? g_strdup_printf(_("Terminal on %s"), host)
                                        : g_strdup_printf(_("Terminal %u"), ++self->n_opened);
  PitonTerminal *terminal = add_tab(self, title);

  g_signal_connect_object(terminal, "child-exited", G_CALLBACK(on_shell_exited), self,
                          G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  if (host != NULL)
    piton_terminal_start_on_host(terminal, host, project);
  else
    piton_terminal_start_shell(terminal, project);
}

static void finish_closing(AdwTabPage *tab, gboolean confirmed) {
  GtkWidget *child = adw_tab_page_get_child(tab);
  PitonTerminalPanel *self =
      PITON_TERMINAL_PANEL(gtk_widget_get_ancestor(child, PITON_TYPE_TERMINAL_PANEL));
  gboolean had_focus;

  if (self == NULL)
    return;
  had_focus = gtk_widget_get_focus_child(GTK_WIDGET(self)) != NULL;
  if (had_focus)
    gtk_root_set_focus(GTK_ROOT(self->workbench), NULL);
  adw_tab_view_close_page_finish(self->tabs, tab, confirmed);
  if (had_focus)
    gtk_widget_grab_focus(GTK_WIDGET(self));
}

static void on_close_answered(AdwTabPage *tab, const char *response) {
  finish_closing(tab, g_str_equal(response, "close"));
}

/* `answered` gets `object`, and the response "close" or "cancel". */
static void ask_to_end(PitonTerminalPanel *self, const char *heading, const char *body,
                       GCallback answered, gpointer object) {
  AdwMessageDialog *dialog =
      ADW_MESSAGE_DIALOG(adw_message_dialog_new(GTK_WINDOW(self->workbench), heading, body));

  adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "close", _("_End the Command"),
                                   NULL);
  adw_message_dialog_set_response_appearance(dialog, "close", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_close_response(dialog, "cancel");
  g_signal_connect_object(dialog, "response", answered, object, G_CONNECT_SWAPPED);
  gtk_window_present(GTK_WINDOW(dialog));
}

static gboolean on_close_tab(PitonTerminalPanel *self, AdwTabPage *tab) {
  if (piton_terminal_is_busy(get_terminal(tab)))
    ask_to_end(self, _("Close This Terminal?"),
               piton_terminal_is_on_host(get_terminal(tab))
                   ? _("Any command that was started in it will be ended. Jobs go on.")
                   : _("A command is still running in it, and will be ended."),
               G_CALLBACK(on_close_answered), tab);
  else
    finish_closing(tab, TRUE);
  return GDK_EVENT_STOP;
}

static void on_quit_answered(PitonTerminalPanel *self, const char *response, GtkWindow *dialog) {
  g_autoptr(PitonTerminalPanel) kept = g_object_ref(self);

  if (!g_str_equal(response, "close"))
    return;
  /* The window may end before the dialog, and GTK would keep pointing at it. */
  gtk_window_set_transient_for(dialog, NULL);
  kept->may_quit = TRUE;
  gtk_window_close(GTK_WINDOW(kept->workbench));
  kept->may_quit = FALSE;
}

static gboolean on_close_request(PitonTerminalPanel *self) {
  for (int i = 0; !self->may_quit && i < adw_tab_view_get_n_pages(self->tabs); i++) {
    AdwTabPage *tab = adw_tab_view_get_nth_page(self->tabs, i);

    if (piton_terminal_is_busy(get_terminal(tab))) {
      piton_workbench_reveal_panel(self->workbench, "terminal");
      adw_tab_view_set_selected_page(self->tabs, tab);
      ask_to_end(self, _("Close the Window?"),
                 _("A command is still running in a terminal, and will be ended."),
                 G_CALLBACK(on_quit_answered), self);
      return GDK_EVENT_STOP;
    }
  }
  return GDK_EVENT_PROPAGATE;
}

static void on_tab_count_changed(PitonTerminalPanel *self) {
  if (self->workbench != NULL)
    gtk_stack_set_visible_child_name(self->stack,
                                     adw_tab_view_get_n_pages(self->tabs) > 0 ? "tabs" : "empty");
}

/* Idle shells belong to the project that was left. Those at work stay until the user closes them.
 */
static void on_folder_changed(PitonTerminalPanel *self) {
  for (int i = adw_tab_view_get_n_pages(self->tabs); i-- > 0;) {
    AdwTabPage *tab = adw_tab_view_get_nth_page(self->tabs, i);

    if (!piton_terminal_is_busy(get_terminal(tab)))
      adw_tab_view_close_page(self->tabs, tab);
  }
  if (adw_tab_view_get_n_pages(self->tabs) == 0)
    self->n_opened = 0;
  add_terminal(self, NULL);
}

static void find(PitonTerminalPanel *self, gboolean upwards) {
  VteTerminal *terminal = VTE_TERMINAL(get_current(self));
  const char *outcome = "";

  gtk_widget_remove_css_class(GTK_WIDGET(self->search_entry), "error");
  if (terminal != NULL && gtk_editable_get_text(self->search_entry)[0] != '\0') {
    gboolean found = upwards ? vte_terminal_search_find_previous(terminal)
                             : vte_terminal_search_find_next(terminal);

    outcome = found ? _("A match is selected") : _("No match");
    if (!found)
      gtk_widget_add_css_class(GTK_WIDGET(self->search_entry), "error");
  }
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->search_entry),
                                 GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, outcome, -1);
}

static void on_search_changed(PitonTerminalPanel *self) {
  if (self->workbench == NULL || get_current(self) == NULL ||
      !gtk_widget_get_visible(self->search_bar))
    return;
  piton_terminal_set_search(get_current(self), gtk_editable_get_text(self->search_entry));
  find(self, TRUE);
}

static void find_upwards(PitonTerminalPanel *self) {
  find(self, TRUE);
}

static void find_downwards(PitonTerminalPanel *self) {
  find(self, FALSE);
}

static void stop_search(PitonTerminalPanel *self) {
  gtk_widget_grab_focus(GTK_WIDGET(self));
  gtk_widget_hide(self->search_bar);
}

static void find_action(GtkWidget *widget, const char *name, GVariant *parameter) {
  PitonTerminalPanel *self = PITON_TERMINAL_PANEL(widget);

  gtk_widget_show(self->search_bar);
  gtk_widget_grab_focus(GTK_WIDGET(self->search_entry));
  gtk_editable_select_region(self->search_entry, 0, -1);
  on_search_changed(self);
}

static void close_action(GtkWidget *widget, const char *name, GVariant *parameter) {
  AdwTabView *tabs = PITON_TERMINAL_PANEL(widget)->tabs;

  if (adw_tab_view_get_selected_page(tabs) != NULL)
    adw_tab_view_close_page(tabs, adw_tab_view_get_selected_page(tabs));
}

static void piton_terminal_panel_dispose(GObject *object) {
  /* The tab view signals as it goes. */
  PITON_TERMINAL_PANEL(object)->workbench = NULL;
  G_OBJECT_CLASS(piton_terminal_panel_parent_class)->dispose(object);
}

static void piton_terminal_panel_class_init(PitonTerminalPanelClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = piton_terminal_panel_dispose;
  widget_class->grab_focus = piton_terminal_panel_grab_focus;

  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/io/github/piton/Piton/ui/piton-terminal-panel.ui");
  gtk_widget_class_bind_template_child(widget_class, PitonTerminalPanel, stack);
  gtk_widget_class_bind_template_child(widget_class, PitonTerminalPanel, tab_bar);
  gtk_widget_class_bind_template_child(widget_class, PitonTerminalPanel, tabs);
  gtk_widget_class_bind_template_child(widget_class, PitonTerminalPanel, search_bar);
  gtk_widget_class_bind_template_child(widget_class, PitonTerminalPanel, search_entry);
  gtk_widget_class_bind_template_callback(widget_class, on_close_tab);
  gtk_widget_class_bind_template_callback(widget_class, on_tab_count_changed);
  gtk_widget_class_bind_template_callback(widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback(widget_class, find_upwards);
  gtk_widget_class_bind_template_callback(widget_class, find_downwards);
  gtk_widget_class_bind_template_callback(widget_class, stop_search);
  gtk_widget_class_install_action(widget_class, "terminals.find", NULL, find_action);
  gtk_widget_class_install_action(widget_class, "terminals.close", NULL, close_action);
}

static void piton_terminal_panel_init(PitonTerminalPanel *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  piton_tab_fence_attach(self->tab_bar);
}

/* The first terminal waits for an idle moment, so that New Terminal on a new panel makes only one.
 */
static gboolean add_first_terminal(gpointer user_data) {
  PitonTerminalPanel *self = user_data;

  if (self->workbench != NULL && self->n_opened == 0 && get_current(self) == NULL)
    add_terminal(self, NULL);
  return G_SOURCE_REMOVE;
}

static GtkWidget *new_panel(PitonWorkbench *workbench) {
  PitonTerminalPanel *self = g_object_new(PITON_TYPE_TERMINAL_PANEL, NULL);

  self->workbench = workbench;
  g_signal_connect_object(workbench, "notify::folder", G_CALLBACK(on_folder_changed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(workbench, "close-request", G_CALLBACK(on_close_request), self,
                          G_CONNECT_SWAPPED);
  g_idle_add_full(G_PRIORITY_DEFAULT, add_first_terminal, g_object_ref(self), g_object_unref);
  return GTK_WIDGET(self);
}

static void enter_terminal(PitonWorkbench *workbench, gboolean is_new) {
  PitonTerminalPanel *self =
      PITON_TERMINAL_PANEL(piton_workbench_reveal_panel(workbench, "terminal"));

  if (is_new || get_current(self) == NULL)
    add_terminal(self, NULL);
  gtk_widget_grab_focus(GTK_WIDGET(self));
}

/* A terminal keeps Tab for the shell, so this is also the keyboard's way out. */
static void terminal_action(GSimpleAction *action, GVariant *parameter, gpointer workbench) {
  PitonPage *page = piton_workbench_get_active_page(workbench);

  if (!PITON_IS_TERMINAL(gtk_root_get_focus(workbench)))
    enter_terminal(workbench, FALSE);
  else if (page == NULL || !gtk_widget_grab_focus(GTK_WIDGET(page)))
    gtk_root_set_focus(workbench, NULL);
}

static void new_terminal_action(GSimpleAction *action, GVariant *parameter, gpointer workbench) {
  enter_terminal(workbench, TRUE);
}

void piton_terminal_panel_open_host(PitonWorkbench *workbench, const char *host) {
  GtkWidget *panel = piton_workbench_reveal_panel(workbench, "terminal");

  add_terminal(PITON_TERMINAL_PANEL(panel), host);
  gtk_widget_grab_focus(panel);
}

void piton_terminal_panel_open_debugger(PitonWorkbench *workbench, const char *job) {
  GtkWidget *panel = piton_workbench_reveal_panel(workbench, "terminal");

  /* The tab stays when gdb ends, with what it said. */
  piton_terminal_start_debugger(add_tab(PITON_TERMINAL_PANEL(panel), "gdb"), job,
                                piton_workbench_get_folder(workbench));
  gtk_widget_grab_focus(panel);
}

void piton_terminal_panel_attach(PitonWorkbench *workbench) {
  static const GActionEntry actions[] = {
      {"terminal", terminal_action},
      {"new-terminal", new_terminal_action},
  };
  static const PitonCommand commands[] = {
      {"win.terminal", N_("Go to the Terminal, or Back"), N_("Terminal"), "<Control>grave"},
      {"win.new-terminal", N_("New Terminal"), N_("Terminal"), "<Control><Shift>t"},
  };

  g_action_map_add_action_entries(G_ACTION_MAP(workbench), actions, G_N_ELEMENTS(actions),
                                  workbench);
  piton_workbench_add_commands(workbench, commands, G_N_ELEMENTS(commands));
  piton_workbench_add_panel(workbench, PITON_AREA_BOTTOM, "terminal", _("Terminal"), new_panel);
}
