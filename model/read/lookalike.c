#include "model/read/lookalike.h"

#include "common/checked.h"

#define NO_BREAK_SPACE "a no-break space", "delete it, or type a plain space", false
#define OTHER_SPACE "a typographic space", "delete it, or type a plain space", false
#define INVISIBLE "an invisible character", "type the text again", false
#define CURLY_QUOTE "a curly quote", "use straight quotes (\")", true
#define DASH "a typographic dash", "type a plain hyphen (-)", false

static const struct lookalike lookalikes[] = {
    {0x00a0, 0x00a0, NO_BREAK_SPACE}, {0x00ab, 0x00ab, CURLY_QUOTE},
    {0x00ad, 0x00ad, INVISIBLE},      {0x00bb, 0x00bb, CURLY_QUOTE},
    {0x2000, 0x2006, OTHER_SPACE},    {0x2007, 0x2007, NO_BREAK_SPACE},
    {0x2008, 0x200a, OTHER_SPACE},    {0x200b, 0x200f, INVISIBLE},
    {0x2010, 0x2015, DASH},           {0x2018, 0x201f, CURLY_QUOTE},
    {0x2028, 0x202e, INVISIBLE},      {0x202f, 0x202f, NO_BREAK_SPACE},
    {0x2060, 0x2069, INVISIBLE},      {0x2212, 0x2212, DASH},
    {0x3000, 0x3000, OTHER_SPACE},    {0xfeff, 0xfeff, INVISIBLE},
};

const struct lookalike *lookalike_at(const char *text, size_t length, size_t *bytes) {
    const unsigned char *c = (const unsigned char *)text;
    // Each has two bytes or three.
    *bytes = length == 0 ? 0 : (c[0] & 0xe0U) == 0xc0U ? 2 : (c[0] & 0xf0U) == 0xe0U ? 3 : 0;
    if (*bytes == 0 || *bytes > length)
        return NULL;
    unsigned point = c[0] & 0x1fU;
    for (size_t i = 1; i < *bytes; i++) {
        if ((c[i] & 0xc0U) != 0x80U)
            return NULL;
        point = point << 6U | (c[i] & 0x3fU);
    }
    for (size_t i = 0; i < COUNT_OF(lookalikes); i++)
        if (point >= lookalikes[i].first && point <= lookalikes[i].last)
            return &lookalikes[i];
    return NULL;
}

const struct lookalike *lookalike_in(const char *text, size_t length) {
    const struct lookalike *found = NULL;
    for (size_t i = 0, bytes; !found && i < length; i++)
        found = lookalike_at(text + i, length - i, &bytes);
    return found;
}
