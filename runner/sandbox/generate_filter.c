/* Run by the build: prints the compiled filter for the architecture that it is given, as the body of a C array. */
#include <linux/filter.h>
#include <seccomp.h>
#include <stdio.h>
#include <string.h>

#include "sandbox/filter_policy.h"

int main(int argc, char **argv)
{
	uint32_t architecture = argc == 2 ? seccomp_arch_resolve_name(argv[1]) : 0;
	FILE *program = tmpfile();
	int r = architecture && program ? filter_policy_export(architecture, 0, fileno(program)) : -EINVAL;

	if (r < 0) {
		fprintf(stderr, "cannot compile the system call filter: %s\n", strerror(-r));
		return 1;
	}
	rewind(program);
	for (struct sock_filter step; fread(&step, sizeof step, 1, program) == 1;)
		printf("{ 0x%02x, %u, %u, 0x%x },\n", step.code, step.jt, step.jf, step.k);
	return fclose(program) != 0 || fflush(stdout) != 0;
}
