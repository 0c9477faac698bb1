#pragma once

#include <gtk/gtk.h>

#include "runtime/base/piton-json.h"

/* Runs one `piton` at a time for a page, and shows its progress with Cancel, and then its error. */
#define PITON_TYPE_WORK_STRIP (piton_work_strip_get_type())
G_DECLARE_FINAL_TYPE(PitonWorkStrip, piton_work_strip, PITON, WORK_STRIP, GtkBox)

/* `result` may be NULL. */
typedef void (*PitonWorkFunc)(gpointer page, const cJSON *result, gboolean succeeded);

/* `arguments` are those of the operation `verb`. `ended` is not called once the strip is gone or
 * has started other work. */
void piton_work_strip_run(PitonWorkStrip *self, const char *verb, const cJSON *arguments,
                          const char *message, PitonWorkFunc ended, gpointer page);
/* As its Cancel button does. */
void piton_work_strip_cancel(PitonWorkStrip *self);
gboolean piton_work_strip_is_busy(PitonWorkStrip *self);
/* For a failure that the page puts in its own way. */
void piton_work_strip_hide_error(PitonWorkStrip *self);
