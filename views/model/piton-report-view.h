#pragma once

#include <adwaita.h>

#include "runtime/base/piton-json.h"

/* The results of a model run: pictures with their labels, latency, accuracy, time per operator and
 * the graph. It scrolls by itself and should be given all the room that is left.
 *
 * Signal "details-changed": piton_report_view_get_details() may have another answer. */
#define PITON_TYPE_REPORT_VIEW (piton_report_view_get_type())
G_DECLARE_FINAL_TYPE(PitonReportView, piton_report_view, PITON, REPORT_VIEW, AdwBin)

GtkWidget *piton_report_view_new(void);

/* Copies `report`, the object that piton-model-run.h describes. Parts that it lacks are hidden. */
void piton_report_view_set_report(PitonReportView *self, const cJSON *report);

/* The selected node's details, for the right panel; NULL while no node is selected. */
GtkWidget *piton_report_view_get_details(PitonReportView *self);
/* In its graph, if that is on the screen. */
void piton_report_view_start_search(PitonReportView *self);
