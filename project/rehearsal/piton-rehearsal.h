#pragma once

#include "project/operations/piton-operation.h"
#include "remote/target/piton-command.h"

/* A rehearsal runs a torch_npu script on the CPU, through resources/python/rehearsal. It is
 * described by an object with "device" ("cpu"), "steps", "batch", "total", "autocast" and, if
 * nobody asked for it, "needed_by": the file that imports torch_npu. */

/* Exists where Ascend's driver has found a card. */
#define PITON_NPU_DRIVER "/dev/davinci_manager"

/* The keys of a configuration's "rehearsal": when to rehearse, and how. */
extern const PitonParameter piton_rehearsal_use_parameters[];
extern const PitonParameter piton_rehearsal_parameters[];

/* Checks a configuration's "rehearsal", which may be NULL, and converts its types. */
cJSON *piton_rehearsal_import(const cJSON *settings, GError **error);

/* The rehearsal that imported `settings` call for, or NULL if `command` should run as it is. */
cJSON *piton_rehearsal_choose(const cJSON *settings, const PitonCommand *command, gboolean has_npu);

/* A layer: puts the stand-in ahead of any real torch_npu. */
gboolean piton_rehearsal_apply(const cJSON *rehearsal, PitonCommand *command, GError **error);
/* The steps that an epoch of `command` is cut to; 0 if it is not cut. */
int piton_rehearsal_get_steps(const PitonCommand *command);
