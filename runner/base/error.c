#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append_cause(struct error *err, const char *cause)
{
	size_t used = strlen(err->message);

	snprintf(err->message + used, sizeof err->message - used, ": %s", cause);
}

void error_record(struct error *err, int errnum, const char *format, ...)
{
	char message[sizeof err->message]; /* an argument may point into `err` */
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof message, format, args);
	va_end(args);
	strcpy(err->message, message);
	err->code = errnum > 0 ? errnum : EINVAL;
	if (errnum > 0)
		append_cause(err, strerror(errnum));
}

void error_prefix(struct error *err, const char *format, ...)
{
	const struct error cause = *err;
	va_list args;

	va_start(args, format);
	vsnprintf(err->message, sizeof err->message, format, args);
	va_end(args);
	append_cause(err, cause.message);
}
