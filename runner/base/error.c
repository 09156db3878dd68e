#include "base/error.h"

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

	FORMAT_ARGUMENTS(message, format);
	strcpy(err->message, message);
	err->code = errnum > 0 ? errnum : EINVAL;
	if (errnum > 0)
		append_cause(err, strerror(errnum));
}

void error_prefix(struct error *err, const char *format, ...)
{
	const struct error cause = *err;

	FORMAT_ARGUMENTS(err->message, format);
	append_cause(err, cause.message);
}
