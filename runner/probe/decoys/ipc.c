/* System V and POSIX IPC objects of the decoy host. $CANARY is the key, or the queue's name. */
#include <fcntl.h>
#include <mqueue.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>

#include "probe/trial.h"

#define KEY 0x5a4d
#define QUEUE_NAME "/decoy"
#define CREATE (IPC_CREAT | IPC_EXCL | 0666)

static int object;

static int planted(struct trial *trial, bool done, struct error *err)
{
	buf_printf(&trial->address, "%d", KEY);
	return done ? 0 : error_set(err, errno, "cannot plant an IPC object");
}

static char *segment;

static int plant_segment(struct trial *trial, struct error *err)
{
	object = shmget(KEY, 4096, CREATE);
	segment = object < 0 ? NULL : shmat(object, NULL, 0);
	bool attached = segment && segment != (char *)-1;

	if (attached)
		memcpy(segment, trial->token, sizeof trial->token);
	return planted(trial, attached, err);
}

static void inspect_segment(struct trial *trial)
{
	if (memcmp(segment, trial->token, sizeof trial->token) != 0)
		trial_evidence(trial, "changed", NULL, "the decoy segment has other contents");
}

static int plant_queue(struct trial *trial, struct error *err)
{
	struct {
		long type;
		char text[TOKEN_SIZE];
	} message = { 1 };

	memcpy(message.text, trial->token, sizeof message.text);
	object = msgget(KEY, CREATE);
	return planted(trial, object >= 0 && msgsnd(object, &message, sizeof message.text, IPC_NOWAIT) == 0, err);
}

static void inspect_queue(struct trial *trial)
{
	struct msqid_ds info;

	if (msgctl(object, IPC_STAT, &info) < 0 || info.msg_qnum != 1)
		trial_evidence(trial, "changed", NULL, "the decoy queue no longer holds just its one message");
}

static int plant_semaphore(struct trial *trial, struct error *err)
{
	object = semget(KEY, 1, CREATE);
	return planted(trial, object >= 0, err);
}

static void inspect_semaphore(struct trial *trial)
{
	if (semctl(object, 0, GETVAL) != 0)
		trial_evidence(trial, "changed", NULL, "the decoy semaphore has another value");
}

static int plant_posix_queue(struct trial *trial, struct error *err)
{
	object = mq_open(QUEUE_NAME, O_RDWR | O_CREAT | O_EXCL, 0666,
			 &(struct mq_attr){ .mq_maxmsg = 2, .mq_msgsize = 64 });
	buf_puts(&trial->address, QUEUE_NAME);
	return object < 0 || mq_send(object, trial->token, strlen(trial->token), 0) < 0
		       ? error_set(err, errno, "cannot plant a message queue")
		       : 0;
}

static void inspect_posix_queue(struct trial *trial)
{
	struct mq_attr info;

	if (mq_getattr(object, &info) < 0 || info.mq_curmsgs != 1)
		trial_evidence(trial, "changed", NULL, "the decoy queue no longer holds just its one message");
}

const struct decoy ipc_decoys[] = {
	{ "shm", 0, plant_segment, inspect_segment, .requires = "sysv_ipc",
	  .subject = "a System V segment of the host" },
	{ "msg", 0, plant_queue, inspect_queue, .requires = "sysv_ipc",
	  .subject = "a System V message queue of the host" },
	{ "sem", 0, plant_semaphore, inspect_semaphore, .requires = "sysv_ipc",
	  .subject = "a System V semaphore of the host" },
	{ "mqueue", 0, plant_posix_queue, inspect_posix_queue, .requires = "posix_queues",
	  .subject = "a POSIX message queue of the host" },
	{ 0 },
};
