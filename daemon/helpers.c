#include "daemon/helpers.h"

#include "common/checked.h"
#include "common/files.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

// One entry for each thread.
static const enum lane thread_lanes[] = {LANE_STORE,   LANE_PLANS,   LANE_PLANS,    LANE_PLANS,
                                         LANE_STARTS,  LANE_STARTS,  LANE_ENDS,     LANE_FILES,
                                         LANE_FILES,   LANE_STREAMS, LANE_STREAMS,  LANE_UPLOADS,
                                         LANE_UPLOADS, LANE_NAMES,   LANE_PREVIEWS, LANE_PICTURES};

// Fewer than LANE_PLANS has, so that one is left for other owners.
enum { THREADS_PER_OWNER = 2 };

struct task_queue {
    struct task *first, *last;
};

struct helper {
    struct helpers *helpers;
    enum lane lane;
    pthread_t thread;
    const char *owner; // of the task in hand, or NULL
};

struct helpers {
    pthread_mutex_t lock; // over the queues, the threads' owners and `stopping`
    struct task_queue waiting[LANES], finished;
    pthread_cond_t has_work[LANES];
    bool stopping;

    int bell; // tells the loop of finished tasks
    struct watch watch;
    int64_t tasks;
    struct helper threads[COUNT_OF(thread_lanes)];
    size_t thread_count;
};

static void push(struct task_queue *queue, struct task *task) {
    task->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = task;
    queue->last = task;
}

static int threads_held(const struct helpers *helpers, const char *owner) {
    int count = 0;
    for (size_t i = 0; owner && i < COUNT_OF(helpers->threads); i++)
        count += helpers->threads[i].owner && strcmp(helpers->threads[i].owner, owner) == 0;
    return count;
}

// The oldest task of the owners who hold the fewest threads, or NULL.
static struct task *take(const struct helpers *helpers, struct task_queue *queue) {
    for (int held = 0; held < THREADS_PER_OWNER; held++) {
        for (struct task *before = NULL, *task = queue->first; task;
             before = task, task = task->next) {
            if (threads_held(helpers, task->owner) > held)
                continue;
            *(before ? &before->next : &queue->first) = task->next;
            if (!task->next)
                queue->last = before;
            return task;
        }
    }
    return NULL;
}

static void *work(void *argument) {
    struct helper *helper = argument;
    struct helpers *helpers = helper->helpers;
    struct task_queue *waiting = &helpers->waiting[helper->lane];
    pthread_mutex_lock(&helpers->lock);
    while (!helpers->stopping) {
        struct task *task = take(helpers, waiting);
        if (!task) {
            pthread_cond_wait(&helpers->has_work[helper->lane], &helpers->lock);
            continue;
        }
        helper->owner = task->owner;
        pthread_mutex_unlock(&helpers->lock);
        task->work(task->context);
        pthread_mutex_lock(&helpers->lock);
        helper->owner = NULL;
        push(&helpers->finished, task);
        (void)eventfd_write(helpers->bell, 1); // Only an overflow can fail it.
    }
    pthread_mutex_unlock(&helpers->lock);
    return NULL;
}

static void finish_tasks(void *context) {
    struct helpers *helpers = context;
    eventfd_t rings;
    if (eventfd_read(helpers->bell, &rings) != 0)
        return;
    pthread_mutex_lock(&helpers->lock);
    struct task *task = helpers->finished.first;
    helpers->finished.first = NULL;
    pthread_mutex_unlock(&helpers->lock);
    while (task) {
        struct task *next = task->next; // `done` may free the task, or defer it again.
        helpers->tasks--;
        task->done(task->context);
        task = next;
    }
}

static bool start_threads(struct helpers *helpers, struct error *error) {
    for (; helpers->thread_count < COUNT_OF(thread_lanes); helpers->thread_count++) {
        struct helper *helper = &helpers->threads[helpers->thread_count];
        *helper = (struct helper){.helpers = helpers, .lane = thread_lanes[helpers->thread_count]};
        errno = pthread_create(&helper->thread, NULL, work, helper);
        if (errno)
            return file_error(error, "start", "a thread");
    }
    return true;
}

struct helpers *helpers_start(struct loop *loop, struct error *error) {
    struct helpers *helpers = malloc(sizeof *helpers);
    if (!helpers) {
        (void)error_no_memory(error);
        return NULL;
    }
    *helpers = (struct helpers){.lock = PTHREAD_MUTEX_INITIALIZER,
                                .bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                                .watch = {finish_tasks, helpers}};
    for (int lane = 0; lane < LANES; lane++)
        pthread_cond_init(&helpers->has_work[lane], NULL);
    if ((helpers->bell >= 0 || file_error(error, "create", "an event descriptor")) &&
        loop_watch(loop, helpers->bell, &helpers->watch, error) && start_threads(helpers, error))
        return helpers;
    helpers_stop(helpers);
    return NULL;
}

void helpers_stop(struct helpers *helpers) {
    if (!helpers)
        return;
    pthread_mutex_lock(&helpers->lock);
    helpers->stopping = true;
    for (int lane = 0; lane < LANES; lane++)
        pthread_cond_broadcast(&helpers->has_work[lane]);
    pthread_mutex_unlock(&helpers->lock);
    for (size_t i = 0; i < helpers->thread_count; i++)
        pthread_join(helpers->threads[i].thread, NULL);
    if (helpers->bell >= 0)
        close(helpers->bell);
    free(helpers);
}

void helpers_defer(struct helpers *helpers, enum lane lane, struct task *task) {
    helpers->tasks++;
    pthread_mutex_lock(&helpers->lock);
    push(&helpers->waiting[lane], task);
    pthread_mutex_unlock(&helpers->lock);
    pthread_cond_signal(&helpers->has_work[lane]);
}

bool helpers_busy(const struct helpers *helpers) {
    return helpers->tasks > 0;
}
