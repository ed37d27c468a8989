/* Collecting the name that a client asks for, and having it judged. */
#include "runtime/linux/protocols/screening.h"

void clear_screen_word(struct screen_word *word)
{
    word->length = 0;
    word->is_cut = false;
}

void add_to_screen_word(struct screen_word *word, uint8_t byte)
{
    if (word->length < sizeof word->text)
        word->text[word->length++] = (char)folded_byte(byte);
    else
        word->is_cut = true;
}

bool screen_word_is(const struct screen_word *word, const char *text)
{
    return word->length == strlen(text) && memcmp(word->text, text, word->length) == 0;
}

bool is_token_byte(uint8_t byte)
{
    SCREEN_TABLE char marks[] = "!#$%&'*+-.^_`|~";
    return is_letter_byte(byte) || is_digit_byte(byte) || (byte && strchr(marks, byte));
}

static void judge_asked_name(struct screen *screen, const char *text, size_t length)
{
    char name[LONGEST_HOST_NAME + 1];
    length -= length > 1 && text[length - 1] == '.';
    bool is_cut = length > LONGEST_HOST_NAME || screen->state.word.is_cut;
    length = length < LONGEST_HOST_NAME ? length : LONGEST_HOST_NAME;
    if (length == 0) {
        REFUSE_STREAM(screen, "the client gave an empty name for the server");
        return;
    }
    for (size_t i = 0; i < length; i++)
        name[i] =
            (char)(text[i] == '.' || text[i] == ':' ? text[i] : label_character((uint8_t)text[i]));
    name[length] = '\0';
    if (is_cut)
        name[length - 1] = '?';
    if (!screen->admits(screen, name) || strchr(name, '?'))
        REFUSE_STREAM(screen, "the client asked it for another name");
}

void judge_server_name(struct screen *screen)
{
    judge_asked_name(screen, screen->state.word.text, screen->state.word.length);
}

/* Returns the length of what is before a colon and up to five digits, or else of all. */
static size_t length_before_port(const struct screen_word *word)
{
    enum { MOST_PORT_DIGITS = 5 };
    size_t at = word->length;
    while (at > 0 && word->length - at < MOST_PORT_DIGITS &&
           is_digit_byte((uint8_t)word->text[at - 1]))
        at--;
    return at > 0 && word->text[at - 1] == ':' ? at - 1 : word->length;
}

void judge_authority(struct screen *screen)
{
    const char *text = screen->state.word.text;
    size_t length = length_before_port(&screen->state.word);
    bool has_colon = false;
    for (size_t i = 0; i < length; i++)
        has_colon |= text[i] == ':';
    if (has_colon && text[0] == '[' && text[length - 1] == ']') {
        judge_asked_name(screen, text + 1, length - 2);
        return;
    }
    judge_asked_name(screen, text, length);
    if (has_colon)
        REFUSE_STREAM(screen, "a request has a malformed host");
}
