/* Headless Chromium, driven through a pair of pipes, so that a test presses real keys and opens no socket. */
#pragma once

#include "support/sandbox.h"

typedef struct Browser Browser;

/* Opens a file of the sandbox's repository, 1200 pixels wide; `page` may end in "#fragment". From then on the
 * test fails if a page throws, logs an error, breaks its policy or asks for anything but itself. */
Browser *browser_open(Sandbox *sandbox, const char *page);

void browser_close(Browser *browser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Browser, browser_close)

void browser_visit(Browser *browser, const char *page);

/* Calls a method of the DevTools protocol. The result lasts until the next call. */
const cJSON *browser_call(Browser *browser, const char *method, const char *parameters);

/* The value of a JavaScript expression as text, once the page has been drawn. It lasts until the next call.
 * In the expression, $ and $$ select one element and all, and texts(selector) joins the elements' texts with
 * "|". */
const char *browser_ask(Browser *browser, const char *expression);

/* Presses keys with names such as "Enter ArrowDown /", and types text into what has the focus. */
void browser_press(Browser *browser, const char *keys);
void browser_type(Browser *browser, const char *text);

/* Scrolls to an element and clicks its middle. */
void browser_click(Browser *browser, const char *selector);

/* Drags the mouse across an element, as one does to select its text. */
void browser_drag(Browser *browser, const char *selector);

void browser_emulate(Browser *browser, unsigned width, bool is_dark);

/* Loads `page` afresh on a phone, a tablet and a desktop, in both themes, and calls `check` each time. */
void browser_on_every_screen(Browser *browser, const char *page, void (*check)(Browser *browser));

/* Opens the page's present address afresh, as someone would who was sent it. */
void browser_follow_link(Browser *browser);

/* Says which screen is emulated, for a failure's message. */
const char *browser_screen(const Browser *browser);

#define assert_page(browser, expression, expected)                                                           \
    do {                                                                                                     \
        const char *answer = browser_ask(browser, expression);                                               \
        cr_assert(same(answer, expected), "%s, %s\n  is: %s\n not: %s", browser_screen(browser), expression, \
                  answer, expected);                                                                         \
    } while (0)
