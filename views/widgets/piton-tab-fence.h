#pragma once

#include <adwaita.h>

/* Lets the tabs be dragged only along their own bar. Libadwaita would let one be torn off, or be
 * dropped on any other bar, whose owner cannot take its page. */
void piton_tab_fence_attach(AdwTabBar *bar);
