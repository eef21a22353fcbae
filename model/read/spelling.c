#include "model/read/spelling.h"

#include "common/checked.h"
#include "model/read/lookalike.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { COMPARED_BYTES = 48, SHORT_WORD = 3, LONG_WORD = 6 };

#define MORE ", and more"

// A word's first letters in lower case, without the characters that only look like others.
struct letters {
    char text[COMPARED_BYTES + 1];
    int count;
};

static struct letters letters_of(const char *word) {
    struct letters letters = {0};
    for (size_t bytes; *word && letters.count < COMPARED_BYTES; word += bytes) {
        if (lookalike_at(word, strnlen(word, COMPARED_BYTES), &bytes))
            continue;
        letters.text[letters.count++] = (char)tolower((unsigned char)*word);
        bytes = 1;
    }
    return letters;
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
                                cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = size_min(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return (int)best;
}

// One edit makes almost any short word of another: "km" is no slip for "m" or "cm".
static bool is_slip(const struct letters *given, const struct letters *word, int distance) {
    if (given->count >= LONG_WORD && word->count >= LONG_WORD)
        return distance <= 2;
    if (distance != 1)
        return distance == 0;
    if (given->count > SHORT_WORD || word->count > SHORT_WORD)
        return true;
    return given->count > 0 && word->count > 1 &&
           (given->count < word->count || given->text[0] == word->text[0]);
}

static bool is_short_for(const struct letters *part, const struct letters *whole) {
    return part->count >= SHORT_WORD && strncmp(part->text, whole->text, (size_t)part->count) == 0;
}

void spelling_offer(struct spelling *spelling, const char *word) {
    const struct letters given = letters_of(spelling->given), offered = letters_of(word);
    const int distance = edit_distance(given.text, offered.text);
    const bool may_slip = !spelling->of_names || given.count > SHORT_WORD || distance == 0;
    const bool is_near = (may_slip && is_slip(&given, &offered, distance)) ||
                         is_short_for(&given, &offered) ||
                         (spelling->of_keys && is_short_for(&offered, &given));
    if (is_near && (!spelling->nearest || distance < spelling->distance)) {
        spelling->nearest = word;
        spelling->distance = distance;
    }
    const size_t used = strlen(spelling->offered), room = sizeof spelling->offered - used;
    if (strstr(spelling->offered, MORE))
        return;
    if (strlen(word) + 2 + strlen(MORE) < room)
        (void)snprintf(spelling->offered + used, room, "%s%s", used ? ", " : "", word);
    else
        (void)snprintf(spelling->offered + used, room, MORE);
}

struct hint spelling_hint(const struct spelling *spelling) {
    struct hint hint = {"."};
    const char *word = spelling->nearest;
    const struct lookalike *odd = word ? lookalike_in(word, strlen(word)) : NULL;
    if (word)
        (void)snprintf(hint.text, sizeof hint.text, "; did you mean \"%s\"%s%s?", word,
                       odd ? ", which holds " : "", odd ? odd->name : "");
    return hint;
}
