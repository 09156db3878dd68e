/*
 * Sandboxes whose program is a copy of a running interpreter, the parent.
 *
 * The parent is the program of a sandbox whose spec has `forks`. It has loaded the library that is built from
 * library.c, and waits there. For each request it clones itself into new namespaces, nested in its own. The clone takes
 * its launch from the supervisor and is that sandbox's init, as in any launch. It forks the program instead of
 * starting it with exec, and the program returns from the library into the interpreter.
 *
 * So the parent holds no capability and no descriptor of the host, and a child can be given nothing that the parent's
 * sandbox lacks. The parent goes without what would keep it from making sandboxes: Landlock, which forbids mounting;
 * the ban on nesting; the covers in /proc; rlimits, which its children could not raise; and a few rules of the filter.
 */
#pragma once

#include "sandbox/init/init.h"

/* On the parent's channel, with the new sandbox's control socket. */
struct fork_request {
	unsigned long namespaces;
};

/*
 * Then on that socket, with a descriptor each: an init_report from the clone, with its pidfd or why there is none; and
 * from the supervisor the image of the launch, whose record is its size, the three streams, the channel and each way
 * into the cgroup, whose record says whether the clone must open it anew.
 */

/* In the supervisor: has the parent clone an init for this launch. Sets the sandbox's `init` and `init_fd`. */
int parent_clone(struct sandbox *sandbox, struct launch *launch, unsigned long namespaces, struct error *err);

/*
 * The library's only entry. It returns only in a program, confined, with what `keep` makes of its environment:
 * NAME=VALUE strings, each ended by a NUL.
 */
void *sandproof_fork_children(void *(*keep)(const char *bytes, ssize_t length));
