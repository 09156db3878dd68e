/*
 * Linked into the static build (-Dstandalone=true). A static program must load no library of the machine that it
 * lands on, whose C library is another: so libxml2 and libcurl are linked in, and the linker sends base/dynlib.c here
 * to find them.
 */
#include <errno.h>
#include <iconv.h>
#include <nss.h>

#include "base/text.h"
#include "http/curl_functions.h"
#include "report/formats/xml_functions.h"

#define ENTRY(function) { #function, (void *)(function) },

static const struct {
	const char *name;
	void *address;
} linked[] = { XML_FUNCTIONS(ENTRY) CURL_FUNCTIONS(ENTRY) };

void *__wrap_dlopen(const char *soname, int flags);
void *__wrap_dlsym(void *library, const char *name);
const char *__wrap_dlerror(void);
iconv_t __wrap_iconv_open(const char *to, const char *from), __real_iconv_open(const char *to, const char *from);

void *__wrap_dlopen(const char *soname, int flags)
{
	return soname && (text_starts_with(soname, "libxml2.") || text_starts_with(soname, "libcurl.")) ? (void *)linked
													: NULL;
}

void *__wrap_dlsym(void *library, const char *name)
{
	for (size_t i = 0; i < COUNT_OF(linked); i++)
		if (text_equal(name, linked[i].name))
			return linked[i].address;
	return NULL;
}

const char *__wrap_dlerror(void)
{
	return "the relocatable archive leaves it out; install the .deb, or build from source";
}

/* The converter for any other encoding is a library too. */
iconv_t __wrap_iconv_open(const char *to, const char *from)
{
	if (text_equal(to, "UTF-8") && (text_equal(from, "ascii") || text_equal(from, "us-ascii")))
		return __real_iconv_open(to, from);
	errno = EINVAL;
	return (iconv_t)-1; // NOLINT(performance-no-int-to-ptr)
}

/* So is any other source of user or host names. */
__attribute__((constructor)) static void look_up_names_without_libraries(void)
{
	__nss_configure_lookup("passwd", "files");
	__nss_configure_lookup("group", "files");
	__nss_configure_lookup("hosts", "files dns");
}
