#include "views/widgets/piton-workbench-private.h"

#include "runtime/base/piton-error.h"
#include "views/widgets/piton-deferring.h"
#include "views/widgets/piton-focus.h"
#include "views/widgets/piton-tab-fence.h"

static void update_tab(PitonPage *page, GParamSpec *spec, AdwTabPage *tab) {
  g_autofree char *icon_name = NULL;
  g_autofree char *title = NULL;
  g_autofree char *place = NULL;
  g_autofree char *tooltip = NULL;
  g_autoptr(GIcon) icon = NULL;
  gboolean busy = FALSE;

  if (spec != NULL && g_str_equal(spec->name, "status"))
    return;
  g_object_get(page, "icon-name", &icon_name, "busy", &busy, NULL);
  title = g_strconcat(piton_page_get_modified(page) ? "• " : "", piton_page_get_title(page), NULL);
  if (piton_page_get_path(page) != NULL) {
    place = g_filename_display_name(piton_page_get_path(page));
    tooltip = g_markup_escape_text(place, -1);
  }
  icon = icon_name != NULL ? g_themed_icon_new(icon_name) : NULL;
  g_object_set(tab, "title", title, "tooltip", tooltip != NULL ? tooltip : "", "icon", icon,
               "loading", busy, NULL);
}

static void update_details(PitonWorkbench *self) {
  GtkWidget *details = self->active_page != NULL ? piton_page_get_details(self->active_page) : NULL;

  adw_bin_set_child(self->details, details);
  gtk_widget_set_visible(GTK_WIDGET(self->details), details != NULL);
}

static void update_status(PitonWorkbench *self) {
  const char *status = self->active_page != NULL ? piton_page_get_status(self->active_page) : NULL;

  gtk_label_set_text(self->page_status, status != NULL ? status : "");
  gtk_widget_set_visible(GTK_WIDGET(self->page_status), status != NULL && *status != '\0');
}

static void on_tabs_changed(PitonWorkbench *self) {
  g_signal_emit_by_name(self, "tabs-changed");
}

static void update_actions(PitonWorkbench *self) {
  PitonPageClass *klass =
      self->active_page != NULL ? PITON_PAGE_GET_CLASS(self->active_page) : NULL;

  piton_workbench_enable_action(self, "close-page", klass != NULL);
  piton_workbench_enable_action(self, "save", klass != NULL && klass->save != NULL);
  piton_workbench_enable_action(self, "find", klass != NULL && klass->find != NULL);
}

static void on_tab_selected(PitonWorkbench *self) {
  AdwTabPage *tab = adw_tab_view_get_selected_page(self->tabs);

  self->active_page = tab != NULL ? PITON_PAGE(adw_tab_page_get_child(tab)) : NULL;
  g_signal_group_set_target(self->active_page_signals, self->active_page);
  update_details(self);
  update_status(self);
  update_actions(self);
  g_object_notify(G_OBJECT(self), "active-page");
  on_tabs_changed(self);
}

static void fill_empty(GtkWidget *empty) {
  PitonWorkbench *self = piton_workbench_from_widget(empty);

  if (self->empty_factory != NULL && adw_bin_get_child(self->empty) == NULL &&
      gtk_widget_get_mapped(empty) && !piton_defer_past_first_frame(empty, fill_empty))
    adw_bin_set_child(self->empty, self->empty_factory(self));
}

static void on_tab_count_changed(PitonWorkbench *self) {
  gtk_stack_set_visible_child_name(self->centre,
                                   adw_tab_view_get_n_pages(self->tabs) > 0 ? "tabs" : "empty");
  on_tabs_changed(self);
}

static void remove_confirmed(PitonWorkbench *self, gpointer page) {
  piton_workbench_remove_page(self, page);
}

static void close_politely(PitonWorkbench *self, PitonPage *page) {
  g_autoptr(GPtrArray) pages = g_ptr_array_new_with_free_func(g_object_unref);

  g_ptr_array_add(pages, g_object_ref(page));
  _piton_workbench_confirm_close(
      self, pages, piton_sequel_new(self, remove_confirmed, g_object_ref(page), g_object_unref));
}

/* The tab view's own closing is refused, and done again once the page and the user agree. */
static gboolean on_close_tab(PitonWorkbench *self, AdwTabPage *tab) {
  g_autoptr(AdwTabPage) held = g_object_ref(tab);

  adw_tab_view_close_page_finish(self->tabs, held, FALSE);
  close_politely(self, PITON_PAGE(adw_tab_page_get_child(held)));
  return GDK_EVENT_STOP;
}

static void close_page_action(GSimpleAction *action, GVariant *parameter, gpointer user_data) {
  PitonWorkbench *self = user_data;

  if (self->active_page != NULL)
    close_politely(self, self->active_page);
}

static void next_page_action(GSimpleAction *action, GVariant *parameter, gpointer user_data) {
  adw_tab_view_select_next_page(PITON_WORKBENCH(user_data)->tabs);
}

static void previous_page_action(GSimpleAction *action, GVariant *parameter, gpointer user_data) {
  adw_tab_view_select_previous_page(PITON_WORKBENCH(user_data)->tabs);
}

static void find_action(GSimpleAction *action, GVariant *parameter, gpointer user_data) {
  PitonWorkbench *self = user_data;

  if (self->active_page != NULL)
    piton_page_find(self->active_page);
}

static void on_saved(GObject *page, GAsyncResult *result, gpointer user_data) {
  g_autoptr(PitonWorkbench) self = user_data;
  g_autoptr(GError) error = NULL;

  if (!piton_page_save_finish(PITON_PAGE(page), result, &error))
    _piton_workbench_report_save(self, PITON_PAGE(page), error);
}

static void save_action(GSimpleAction *action, GVariant *parameter, gpointer user_data) {
  PitonWorkbench *self = user_data;

  if (self->active_page != NULL)
    piton_page_save_async(self->active_page, on_saved, g_object_ref(self));
}

static void save_all_action(GSimpleAction *action, GVariant *parameter, gpointer user_data) {
  piton_workbench_save_all(user_data, NULL, NULL, NULL);
}

void _piton_workbench_init_pages(PitonWorkbench *self) {
  static const GActionEntry actions[] = {
      {"close-page", close_page_action},
      {"next-page", next_page_action},
      {"previous-page", previous_page_action},
      {"find", find_action},
      {"save", save_action},
      {"save-all", save_all_action},
  };
  static const PitonCommand commands[] = {
      {"win.save", N_("Save"), N_("Files"), "<Control>s"},
      {"win.save-all", N_("Save All"), N_("Files"), "<Control><Alt>s"},
      {"win.close-page", N_("Close Tab"), N_("Window"), "<Control>w"},
      {"win.next-page", N_("Next Tab"), N_("Window"), "<Control>Page_Down"},
      {"win.previous-page", N_("Previous Tab"), N_("Window"), "<Control>Page_Up"},
      {"win.find", N_("Find"), N_("Search"), "<Control>f"},
  };

  g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
  piton_workbench_add_commands(self, commands, G_N_ELEMENTS(commands));

  self->active_page_signals = g_signal_group_new(PITON_TYPE_PAGE);
  g_signal_group_connect_swapped(self->active_page_signals, "notify::details",
                                 G_CALLBACK(update_details), self);
  g_signal_group_connect_swapped(self->active_page_signals, "notify::status",
                                 G_CALLBACK(update_status), self);
  g_signal_connect_swapped(self->tabs, "notify::selected-page", G_CALLBACK(on_tab_selected), self);
  g_signal_connect_swapped(self->tabs, "notify::n-pages", G_CALLBACK(on_tab_count_changed), self);
  g_signal_connect_swapped(self->tabs, "close-page", G_CALLBACK(on_close_tab), self);
  g_signal_connect_swapped(self->tabs, "page-reordered", G_CALLBACK(on_tabs_changed), self);
  g_signal_connect(self->empty, "map", G_CALLBACK(fill_empty), NULL);
  piton_tab_fence_attach(self->tab_bar);
  update_actions(self);
}

void _piton_workbench_renew_empty(PitonWorkbench *self) {
  adw_bin_set_child(self->empty, NULL);
  fill_empty(GTK_WIDGET(self->empty));
}

void _piton_workbench_remove_all_pages(PitonWorkbench *self) {
  g_autoptr(GPtrArray) pages = piton_workbench_dup_pages(self);
  PitonPage *active = self->active_page;

  /* The active one goes last, or each of the others would be shown, and loaded, on its way out. */
  for (guint i = 0; i < pages->len; i++) {
    if (pages->pdata[i] != active)
      piton_workbench_remove_page(self, pages->pdata[i]);
  }
  if (active != NULL)
    piton_workbench_remove_page(self, active);
}

static gboolean holds(PitonWorkbench *self, PitonPage *page) {
  return gtk_widget_is_ancestor(GTK_WIDGET(page), GTK_WIDGET(self->tabs));
}

void piton_workbench_add_page(PitonWorkbench *self, PitonPage *page) {
  AdwTabPage *tab = adw_tab_view_append(self->tabs, GTK_WIDGET(page));

  update_tab(page, NULL, tab);
  g_signal_connect_object(page, "notify", G_CALLBACK(update_tab), tab, 0);
  g_signal_connect_object(page, "notify::id", G_CALLBACK(on_tabs_changed), self,
                          G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

void piton_workbench_show_page(PitonWorkbench *self, PitonPage *page) {
  if (!holds(self, page))
    piton_workbench_add_page(self, page);
  adw_tab_view_set_selected_page(self->tabs, adw_tab_view_get_page(self->tabs, GTK_WIDGET(page)));
  gtk_widget_grab_focus(GTK_WIDGET(page));
}

PitonPage *piton_workbench_find_page(PitonWorkbench *self, const char *id) {
  g_autoptr(GPtrArray) pages = piton_workbench_dup_pages(self);

  for (guint i = 0; i < pages->len; i++) {
    if (g_strcmp0(piton_page_get_id(pages->pdata[i]), id) == 0)
      return pages->pdata[i];
  }
  return NULL;
}

PitonPage *piton_workbench_get_active_page(PitonWorkbench *self) {
  return self->active_page;
}

GPtrArray *piton_workbench_dup_pages(PitonWorkbench *self) {
  GPtrArray *pages = g_ptr_array_new_with_free_func(g_object_unref);

  for (int i = 0; i < adw_tab_view_get_n_pages(self->tabs); i++)
    g_ptr_array_add(pages,
                    g_object_ref(adw_tab_page_get_child(adw_tab_view_get_nth_page(self->tabs, i))));
  return pages;
}

void piton_workbench_remove_page(PitonWorkbench *self, PitonPage *page) {
  g_autoptr(PitonPage) held = g_object_ref(page);
  gboolean had_focus;

  if (!holds(self, held))
    return;
  if (PITON_PAGE_GET_CLASS(held)->closed != NULL)
    PITON_PAGE_GET_CLASS(held)->closed(held);
  had_focus = piton_focus_release(GTK_WIDGET(page));
  g_signal_handlers_block_by_func(self->tabs, on_close_tab, self);
  adw_tab_view_close_page(self->tabs, adw_tab_view_get_page(self->tabs, GTK_WIDGET(held)));
  g_signal_handlers_unblock_by_func(self->tabs, on_close_tab, self);
  if (had_focus && self->active_page != NULL)
    gtk_widget_grab_focus(GTK_WIDGET(self->active_page));
}

void piton_workbench_set_empty_factory(PitonWorkbench *self, PitonWidgetFactory factory) {
  self->empty_factory = factory;
  _piton_workbench_renew_empty(self);
}
