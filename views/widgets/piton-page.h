#pragma once

#include <adwaita.h>

/* What a tab shows. Subclasses put their content in with adw_bin_set_child() or a template.
 * Each setter below has a property of the same name. */
#define PITON_TYPE_PAGE (piton_page_get_type())
G_DECLARE_DERIVABLE_TYPE(PitonPage, piton_page, PITON, PAGE, AdwBin)

/* Every method is optional. */
struct _PitonPageClass {
  AdwBinClass parent_class;

  /* FALSE keeps the tab open. The page may then ask the user, and call
   * piton_workbench_remove_page(). Unsaved changes are the workbench's question, not this one's. */
  gboolean (*can_close)(PitonPage *self);
  /* The tab is gone for good, and unsaved changes with it. Also called when the window closes. */
  void (*closed)(PitonPage *self);
  /* Needed by pages that set "modified". Returns TRUE or an error on `task`, which it lends. */
  void (*save)(PitonPage *self, GTask *task);
  /* What Run does on this page when no project is open. */
  void (*run)(PitonPage *self);
  /* What Stop does while the page is busy. */
  void (*stop)(PitonPage *self);
  void (*find)(PitonPage *self);
  /* Lines and columns count from 1, in characters. Column 0 is the line's start. */
  void (*go_to)(PitonPage *self, int line, int column);
  void (*get_position)(PitonPage *self, int *line, int *column);
};

/* What piton_workbench_find_page() goes by. A page that shows a file has the file's absolute path
 * as its id, and is opened again at the next start; other ids look like "run:12". */
const char *piton_page_get_id(PitonPage *self);
void piton_page_set_id(PitonPage *self, const char *id);
/* The id if it is a path, else NULL. The setter also makes the file's name the title. It is called
 * again when the file is renamed in the tree. */
const char *piton_page_get_path(PitonPage *self);
void piton_page_set_path(PitonPage *self, const char *path);

const char *piton_page_get_title(PitonPage *self);
void piton_page_set_title(PitonPage *self, const char *title);
void piton_page_set_icon_name(PitonPage *self, const char *icon_name);
/* Shown at the right of the status bar while the page is in front. */
const char *piton_page_get_status(PitonPage *self);
void piton_page_set_status(PitonPage *self, const char *status);
/* Shown in the right panel while the page is in front; NULL hides the panel. The page keeps a
 * reference. The panel does not scroll by itself. */
GtkWidget *piton_page_get_details(PitonPage *self);
void piton_page_set_details(PitonPage *self, GtkWidget *details);
gboolean piton_page_get_modified(PitonPage *self);
void piton_page_set_modified(PitonPage *self, gboolean modified);
/* Turns the tab's icon into a spinner. */
void piton_page_set_busy(PitonPage *self, gboolean busy);
gboolean piton_page_can_stop(PitonPage *self);

/* FALSE if the page has no such method. */
gboolean piton_page_run(PitonPage *self);
gboolean piton_page_stop(PitonPage *self);
gboolean piton_page_find(PitonPage *self);
gboolean piton_page_go_to(PitonPage *self, int line, int column);

void piton_page_save_async(PitonPage *self, GAsyncReadyCallback callback, gpointer user_data);
gboolean piton_page_save_finish(PitonPage *self, GAsyncResult *result, GError **error);
