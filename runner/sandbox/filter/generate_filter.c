/* Run by the build: prints the compiled filter for the architecture that it is given, as the body of a C array. */
#include <linux/filter.h>
#include <seccomp.h>
#include <stdio.h>
#include <string.h>

#include "sandbox/filter/filter_compact.h"
#include "sandbox/filter/filter_policy.h"

int main(int argc, char **argv)
{
	static struct sock_filter steps[BPF_MAXINSNS];
	uint32_t architecture = argc == 2 ? seccomp_arch_resolve_name(argv[1]) : 0;
	FILE *program = tmpfile();
	int r = architecture && program ? filter_policy_export(architecture, 0, fileno(program)) : -EINVAL;

	if (r < 0) {
		fprintf(stderr, "cannot compile the system call filter: %s\n", strerror(-r));
		return 1;
	}
	rewind(program);
	size_t length = fread(steps, sizeof *steps, BPF_MAXINSNS, program);
	if (!feof(program))
		return 1;
	length = filter_compact(steps, length);
	for (size_t i = 0; i < length; i++)
		printf("{ 0x%02x, %u, %u, 0x%x },\n", steps[i].code, steps[i].jt, steps[i].jf, steps[i].k);
	return fclose(program) != 0 || fflush(stdout) != 0;
}
