/*
 * Allocation and scope-bound ownership.
 *
 * Allocation never returns NULL, in jansson either: a result with a field silently missing could read as a pass, so
 * running out of memory ends the process through the handler that the program installed.
 */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#include "base/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* For a large buffer that is filled before it is read: the build would zero it, and so touch each of its pages. */
#define UNFILLED __attribute__((uninitialized))

#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

/* `handler` must not return. Without one, the process aborts. */
void memory_on_exhaustion(void (*handler)(void));

void *xmalloc(size_t size) NEVER_NULL;
void *xcalloc(size_t count, size_t size) NEVER_NULL;
void *xreallocarray(void *old, size_t count, size_t size) NEVER_NULL;
char *xstrdup(const char *text) NEVER_NULL;
char *xstrndup(const char *text, size_t length) NEVER_NULL;
char *xasprintf(const char *format, ...) PRINTF_LIKE(1) NEVER_NULL;

static inline void memory_release(void *pointer_address)
{
	free(*(void **)pointer_address);
}

/* Closes `*fd` unless it is negative, sets it to -1 and leaves errno alone. */
void fd_close(int *fd);

#define AUTO_FREE __attribute__((cleanup(memory_release), unused))
#define AUTO_CLOSE __attribute__((cleanup(fd_close), unused))

/* Moves a value out of a variable that would release it at the end of its scope. */
#define TAKE_VALUE(variable, empty)                       \
	({                                                \
		__typeof__(variable) taken_ = (variable); \
		(variable) = (empty);                     \
		taken_;                                   \
	})
#define TAKE(pointer) TAKE_VALUE(pointer, NULL)
#define TAKE_FD(fd) TAKE_VALUE(fd, -1)
