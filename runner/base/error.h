/*
 * How functions fail. One that takes a `struct error` returns a negative errno, and leaves there a message that names
 * the thing that failed. The caller owns the struct, usually on its stack, so reporting an error allocates nothing.
 * Callers add context on the way up, and only cli/ prints it.
 */
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, (format_at), (format_at) + 1)))

/* In a function whose last parameters are `format, ...`: formats them into the array, cutting what does not fit. */
#define FORMAT_ARGUMENTS(array, format)                             \
	do {                                                        \
		va_list args_;                                      \
		va_start(args_, format);                            \
		vsnprintf((array), sizeof(array), (format), args_); \
		va_end(args_);                                      \
	} while (0)

struct error {
	int code; /* a positive errno */
	char message[2048];
};

/* Records the message, followed by ": " and the text of `errnum` unless that is 0 (which counts as EINVAL). */
void error_record(struct error *err, int errnum, const char *format, ...) PRINTF_LIKE(3);

/* Puts context and ": " before the message that `err` already holds. */
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2);

static inline int error_result(const struct error *err)
{
	return err->code > 0 ? -err->code : -EINVAL;
}

/* Each of these yields the negative code, for `return error_set(...)`. They are macros so that analysers see that. */
#define error_set(err, errnum, ...) (error_record((err), (errnum), __VA_ARGS__), error_result(err))
#define error_fail(err, ...) error_set((err), 0, __VA_ARGS__)
#define error_wrap(err, ...) (error_prefix((err), __VA_ARGS__), error_result(err))
