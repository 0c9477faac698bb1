#pragma once

#include "views/widgets/piton-dock.h"

struct _PitonWorkbench {
  AdwApplicationWindow parent_instance;

  char *folder;
  PitonPage *active_page;
  GtkWidget *last_focus; /* weak */
  PitonWidgetFactory empty_factory;
  GPtrArray *commands; /* of const PitonCommand */
  GtkShortcutController *keys;
  GtkShortcutController *early_keys;
  GSignalGroup *active_page_signals;

  AdwBin *header_slot;
  GtkLabel *project_label;
  GMenu *recent_menu;
  AdwToastOverlay *toasts;
  GtkOverlay *overlay;
  PitonDock *side;
  PitonDock *bottom;
  AdwBin *details;
  GtkStack *centre;
  AdwBin *empty;
  AdwTabBar *tab_bar;
  AdwTabView *tabs;
  GtkLabel *target_status;
  GtkLabel *page_status;
};

/* What to do once a question is answered or a save is done. */
typedef struct {
  PitonWorkbench *workbench;
  PitonWorkbenchFunc then;
  gpointer user_data;
  GDestroyNotify destroy;
} PitonSequel;

PitonSequel *piton_sequel_new(PitonWorkbench *workbench, PitonWorkbenchFunc then,
                              gpointer user_data, GDestroyNotify destroy);
/* Frees the sequel, after calling it if `proceed`. */
void piton_sequel_end(PitonSequel *self, gboolean proceed);

void _piton_workbench_init_focus(PitonWorkbench *self);
void _piton_workbench_init_pages(PitonWorkbench *self);
void _piton_workbench_init_panels(PitonWorkbench *self);
void _piton_workbench_init_commands(PitonWorkbench *self);

void _piton_workbench_renew_empty(PitonWorkbench *self);
void _piton_workbench_remove_all_pages(PitonWorkbench *self);
/* Goes on if all of `pages` agree to close, and their changes were saved or given up. */
void _piton_workbench_confirm_close(PitonWorkbench *self, GPtrArray *pages, PitonSequel *sequel);
void _piton_workbench_report_save(PitonWorkbench *self, PitonPage *page, const GError *error);
