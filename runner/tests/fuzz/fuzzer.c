/* libFuzzer's way into the subject that SANDPROOF_FUZZ names. Without that, it lists the subjects and their seeds. */
#include <stdint.h>
#include <stdio.h>

#include "base/text.h"
#include "subjects.h"

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static const struct subject *chosen;

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
	const char *name = getenv("SANDPROOF_FUZZ");

	for (chosen = subjects; chosen->name; chosen++) {
		if (text_equal(name, chosen->name))
			return 0;
		if (!name)
			printf("%s %s\n", chosen->name, chosen->seeds);
	}
	exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	chosen->feed((const char *)bytes, length);
	return 0;
}
