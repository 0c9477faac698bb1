#pragma once

#include "project/logs/piton-log.h"
#include "views/widgets/piton-text-view.h"

/* The last lines of a log, in colour, with places as links. It follows the end until the user
 * scrolls up, and then holds still. An update costs the same however fast the log grows.
 *
 * It belongs in a scrolled window. Property "following"; signal "place-activated" (const PitonPlace
 * *place). */
#define PITON_TYPE_LOG_VIEW (piton_log_view_get_type())
G_DECLARE_FINAL_TYPE(PitonLogView, piton_log_view, PITON, LOG_VIEW, PitonTextView)

/* Forgets the log, for another one. */
void piton_log_view_reset(PitonLogView *self);
void piton_log_view_update(PitonLogView *self, PitonLogSnapshot *snapshot);
void piton_log_view_follow(PitonLogView *self);
