#include "model/read/spelling.h"

#include "common/checked.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { COMPARED_BYTES = 32 };

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// An edit inserts, deletes or replaces a letter, or swaps two neighbours.
static int edit_distance(const char *a, const char *b) {
    const int rows = (int)strnlen(a, COMPARED_BYTES), columns = (int)strnlen(b, COMPARED_BYTES);
    int64_t cost[COMPARED_BYTES + 1][COMPARED_BYTES + 1];
    int64_t best = 0;
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            best = i + j;
            if (i > 0 && j > 0)
                best = size_min(size_min(cost[i - 1][j], cost[i][j - 1]) + 1,
                                cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = size_min(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return (int)best;
}

void spelling_offer(struct spelling *spelling, const char *word) {
    int distance = edit_distance(spelling->given, word);
    // "freq" is "frequency" and "epsilon" is "eps", however many letters lie between them.
    if (distance > 2 && strlen(word) >= 3 && strncasecmp(spelling->given, word, 3) == 0)
        distance = 2;
    if (!spelling->nearest || distance < spelling->distance) {
        spelling->nearest = word;
        spelling->distance = distance;
    }
    const size_t used = strlen(spelling->offered), room = sizeof spelling->offered - used;
    if (strlen(word) + 2 < room)
        (void)snprintf(spelling->offered + used, room, "%s%s", used ? ", " : "", word);
}
