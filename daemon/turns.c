#include "daemon/turns.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct share *turns_share(struct turns *turns, const char *owner) {
    struct share **place = &turns->shares;
    while (*place && strcmp((*place)->owner, owner) != 0)
        place = &(*place)->next;
    if (!*place) {
        *place = calloc(1, sizeof **place);
        if (*place)
            (void)snprintf((*place)->owner, sizeof(*place)->owner, "%s", owner);
    }
    return *place;
}

void turns_free(struct turns *turns) {
    while (turns->shares) {
        struct share *share = turns->shares;
        turns->shares = share->next;
        free(share);
    }
}

static bool precedes(const struct turn *a, const struct turn *b) {
    return a->priority != b->priority ? a->priority > b->priority : a->id < b->id;
}

void turns_join(struct turns *turns, struct share *share, struct turn *turn) {
    // Most join at an end: new jobs at the back, and those loaded newest first at the front.
    struct turn *previous = share->first && precedes(turn, share->first) ? NULL : share->last;
    while (previous && precedes(turn, previous))
        previous = previous->previous;
    turn->previous = previous;
    turn->next = previous ? previous->next : share->first;
    *(previous ? &previous->next : &share->first) = turn;
    *(turn->next ? &turn->next->previous : &share->last) = turn;
    share->queued++;
    turns->arranged = false;
}

void turns_leave(struct turns *turns, struct share *share, struct turn *turn) {
    *(turn->previous ? &turn->previous->next : &share->first) = turn->next;
    *(turn->next ? &turn->next->previous : &share->last) = turn->previous;
    share->queued--;
    turns->arranged = false;
}

double turns_fade(double used, double age, double half_life) {
    return used * exp2(-fmax(age, 0) / half_life);
}

static bool is_due_before(const struct share *a, const struct share *b) {
    return a->load != b->load ? a->load < b->load : a->head->id < b->head->id;
}

// The shares that have jobs left form a skew heap, with the one due first at its root.
static struct share *meld(struct share *a, struct share *b) {
    struct share *root;
    struct share **place = &root;
    while (a && b) {
        struct share *due = is_due_before(a, b) ? a : b;
        b = due == a ? b : a;
        a = due->right;
        due->right = due->left;
        *place = due;
        place = &due->left;
    }
    *place = a ? a : b;
    return root;
}

static void contend(struct share **rivals, struct share *share) {
    share->left = share->right = NULL;
    if (share->head)
        *rivals = meld(*rivals, share);
}

// Gives the job the slot that is free first, and says when that is.
static double book(double *free_in, int slots, double seconds) {
    int first = 0;
    for (int i = 1; i < slots; i++)
        if (free_in[i] < free_in[first])
            first = i;
    const double start = free_in[first];
    free_in[first] += seconds;
    return start;
}

void turns_arrange(struct turns *turns, double *free_in, int slots) {
    struct share *rivals = NULL;
    for (struct share *share = turns->shares; share; share = share->next) {
        share->load = share->used_seconds + share->running_seconds;
        share->head = share->first;
        contend(&rivals, share);
    }
    struct turn **place = &turns->front;
    for (int64_t position = 1; rivals; position++) {
        struct share *share = rivals;
        struct turn *turn = share->head;
        turn->position = position;
        turn->wait_seconds =
            turn->stalled || slots == 0 ? INFINITY : book(free_in, slots, turn->seconds);
        *place = turn;
        place = &turn->behind;

        rivals = meld(share->left, share->right);
        share->load += turn->stalled ? 0 : turn->seconds;
        share->head = turn->next;
        contend(&rivals, share);
    }
    *place = NULL;
    turns->arranged = true;
}
