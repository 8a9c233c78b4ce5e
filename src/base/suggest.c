/* Nearness is edit distance, ignoring case, with a swap of two neighbours as one edit. */
#include "base/suggest.h"

#include <ctype.h>
#include <string.h>

#define LONGEST_COMPARED 96

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static int edit_distance(const char *a, int a_size, const char *b, int b_size)
{
    uint8_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {0};
    for (int i = 0; i <= a_size; i++) cost[i][0] = (uint8_t)i;
    for (int j = 0; j <= b_size; j++) cost[0][j] = (uint8_t)j;
    for (int i = 1; i <= a_size; i++) {
        for (int j = 1; j <= b_size; j++) {
            int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_size][b_size];
}

void suggestion_offer(suggestion *s, const char *known)
{
    int wanted_size = (int)strnlen(s->wanted, LONGEST_COMPARED);
    int known_size = (int)strnlen(known, LONGEST_COMPARED);
    int distance = edit_distance(s->wanted, wanted_size, known, known_size);
    int longer = MAX(wanted_size, known_size);
    bool near = distance < longer && distance <= MAX(1, (longer + 1) / 3);
    if (near && (!s->best || distance < s->distance)) {
        s->best = known;
        s->distance = distance;
    }
}

void suggestion_append(const suggestion *s, weir_error *err)
{
    if (s->best) error_append(err, "; did you mean '%s'?", s->best);
}
