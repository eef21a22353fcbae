// Equal descriptions of logs, held once for all streams. That of 10,000 probes takes over half a
// megabyte. Any thread may call these. Private to this folder.
#ifndef FDTD_API_FORMATS_DESCRIPTION_POOL_H
#define FDTD_API_FORMATS_DESCRIPTION_POOL_H

#include "storage/records/description.h"

// Gives an equal description, whose fingerprint may differ. NULL if memory is short.
const struct record_description *description_acquire(const struct record_description *description,
                                                     struct error *error);

// Accepts NULL.
void description_release(const struct record_description *pooled);

#endif
