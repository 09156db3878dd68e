#include "base/dynlib.h"

#include <dlfcn.h>
#include <string.h>

int dynlib_load(const char *const *sonames, const struct dynlib_symbol *symbols, struct error *err)
{
	void *library = NULL;

	for (size_t i = 0; !library && sonames[i]; i++)
		library = dlopen(sonames[i], RTLD_NOW | RTLD_LOCAL);
	if (!library)
		return error_fail(err, "cannot load %s: %s", sonames[0], dlerror());
	for (; symbols->name; symbols++) {
		void *address = dlsym(library, symbols->name);

		if (!address)
			return error_fail(err, "%s has no function %s", sonames[0], symbols->name);
		memcpy(symbols->slot, &address, sizeof address);
	}
	return 0;
}
