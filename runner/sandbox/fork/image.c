#include "sandbox/fork/image.h"

#include <stdalign.h>
#include <string.h>

/* One walk serves both ways. A pointer that was copied tells the reader only whether it was NULL. */
struct walk {
	struct buf *written;
	char *next; /* NULL when writing */
};

static void visit(struct walk *walk, const void *pointer_address, size_t size)
{
	void **pointer = (void **)pointer_address;
	size_t padding = -size % alignof(max_align_t);

	if (!*pointer)
		return;
	if (!walk->next) {
		buf_append(walk->written, *pointer, size);
		memset(buf_extend(walk->written, padding), 0, padding);
	} else {
		*pointer = walk->next;
		walk->next += size + padding;
	}
}

static void visit_text(struct walk *walk, const char *const *text)
{
	if (*text)
		visit(walk, text, strlen(walk->next ?: *text) + 1);
}

static void visit_list(struct walk *walk, const struct strv *list)
{
	visit(walk, &list->items, (list->count + 1) * sizeof *list->items);
	for (size_t i = 0; i < list->count; i++)
		visit_text(walk, (const char *const *)&list->items[i]);
}

static const struct launch *visit_launch(struct walk *walk, const struct launch *launch)
{
	visit(walk, &launch, sizeof *launch);
	visit(walk, &launch->spec, sizeof *launch->spec);
	visit_list(walk, &launch->environment);
	visit(walk, &launch->filter.program.filter, launch->filter.program.len * sizeof(struct sock_filter));
	for (enum grant grant = 0; grant < GRANT_COUNT; grant++)
		visit_list(walk, &launch->root.rules.paths[grant]);

	const struct mount_plan *mounts = &launch->root.mounts;
	visit(walk, &mounts->ops, mounts->count * sizeof *mounts->ops);
	for (struct mount_op *op = mounts->ops; op < mounts->ops + mounts->count; op++) {
		visit_text(walk, &op->target);
		visit_text(walk, &op->source);
		visit_text(walk, &op->options);
		visit(walk, &op->bytes, op->length);
		if (walk->next)
			op->tree_fd = -1;
	}
	return launch;
}

void image_write(const struct launch *launch, struct buf *image)
{
	visit_launch(&(struct walk){ .written = image }, launch);
}

struct launch *image_read(char *image)
{
	return (struct launch *)visit_launch(&(struct walk){ .next = image }, (struct launch *)image);
}
