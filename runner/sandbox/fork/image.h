/* A launch as one block of bytes, for an init that is no copy of the supervisor. Both ends are the same build. */
#pragma once

#include "sandbox/init/init.h"

/* Appends the launch and all that init reads through it. Its descriptors are left out. */
void image_write(const struct launch *launch, struct buf *image);

/* Gives the launch, which lies in the image and points into it. It allocates nothing. */
struct launch *image_read(char *image);
