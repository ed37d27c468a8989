#include "compiler/cli/manual/manual.h"

#include "compiler/policy/keys.h"

#include <string.h>

void vim_rules(struct buffer *out)
{
    const char *section = "";
    FOR_EACH_KEY (key) {
        if (strcmp(key->section, section) != 0)
            buffer_printf(out, "syntax match posternSection /^\\s*\\[\\s*%s\\s*\\]/\n",
                          key->section);
        section = key->section;
        buffer_printf(out,
                      "syntax match posternKey /^\\s*%s\\>/ nextgroup=posternEquals skipwhite\n",
                      key->name);
    }
}
