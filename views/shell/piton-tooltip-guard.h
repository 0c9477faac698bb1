#pragma once

/* GTK 4.8 crashes if the border of a window or a popover changes while it shows a tooltip: it takes
 * the window for the tooltip. From this call on, the tooltip is hidden first. */
void piton_tooltip_guard_install(void);
