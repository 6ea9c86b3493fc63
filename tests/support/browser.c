#include "support/browser.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

struct Browser {
    Sandbox *sandbox;
    GPid process;
    FILE *commands, *replies;
    unsigned calls;
    char *session, *page_url;
    char screen[32];
    bool has_loaded;
    cJSON *reply;
    GString *complaints;
};

static char *find_chromium(void) {
    const char *const names[] = {"chromium", "google-chrome", "chromium-browser"};
    char *path = NULL;
    for (size_t i = 0; !path && i < G_N_ELEMENTS(names); i++)
        path = g_find_program_in_path(names[i]);
    cr_assert(path, "the tests of pages need chromium or google-chrome on the path");
    return path;
}

/* Chromium reads commands from descriptor 3 and replies on 4, and leaves when the first is closed. */
static void launch(Browser *browser) {
    g_autofree char *program = find_chromium(),
                    *profile = g_strconcat("--user-data-dir=", browser->sandbox->root, "/chromium", NULL);
    const char *const command[] = {program,
                                   profile,
                                   "--headless",
                                   "--remote-debugging-pipe",
                                   "--disable-gpu",
                                   "--disable-quic",
                                   "--no-first-run",
                                   "--disable-background-networking",
                                   "--disable-component-update",
                                   "--disable-sync",
                                   "--disable-dev-shm-usage",
                                   "--host-resolver-rules=MAP * ~NOTFOUND",
                                   geteuid() == 0 ? "--no-sandbox"
                                                  : NULL, /* it refuses to start as root otherwise */
                                   NULL};
    int commands[2], replies[2];
    cr_assert(pipe2(commands, O_CLOEXEC) == 0 && pipe2(replies, O_CLOEXEC) == 0);
    cr_assert(g_spawn_async_with_pipes_and_fds(NULL, command, (const char *const *)browser->sandbox->env,
                                               G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                                                   G_SPAWN_STDERR_TO_DEV_NULL,
                                               NULL, NULL, -1, -1, -1, (int[]){commands[0], replies[1]},
                                               (int[]){3, 4}, 2, &browser->process, NULL, NULL, NULL, NULL));
    close(commands[0]);
    close(replies[1]);
    browser->commands = fdopen(commands[1], "w");
    browser->replies = fdopen(replies[0], "r");
}

static void receive(Browser *browser) {
    g_autofree char *text = NULL;
    size_t size = 0;
    cr_assert(getdelim(&text, &size, '\0', browser->replies) > 0, "the browser ended");
    cJSON_Delete(browser->reply);
    browser->reply = json_parse(text, NULL);
    const char *event = json_string(browser->reply, "method"),
               *url = json_string(json_object(json_object(browser->reply, "params"), "request"), "url");
    browser->has_loaded |= same(event, "Page.loadEventFired");
    if (same(event, "Runtime.exceptionThrown") || same(event, "Log.entryAdded") ||
        same(event, "Page.javascriptDialogOpening") ||
        (url && !same(url, browser->page_url) && !same(url, "data:,")))
        g_string_append_printf(browser->complaints, "%s\n", text);
}

const cJSON *browser_call(Browser *browser, const char *method, const char *parameters) {
    fprintf(browser->commands, "{\"id\":%u,\"method\":\"%s\",\"params\":%s", ++browser->calls, method,
            parameters);
    if (browser->session && !g_str_has_prefix(method, "SystemInfo.")) /* that is the whole browser's */
        fprintf(browser->commands, ",\"sessionId\":\"%s\"", browser->session);
    fwrite("}", 1, sizeof "}", browser->commands);
    fflush(browser->commands);
    do {
        receive(browser);
        cr_assert(browser->complaints->len == 0, "%s", browser->complaints->str);
    } while (json_count(browser->reply, "id") != browser->calls);
    cr_assert(json_object(browser->reply, "result"), "%s failed: %s", method, json_print(browser->reply));
    return json_object(browser->reply, "result");
}

/* Calls a method with one text parameter, after `others`, which is empty or ends in a comma. */
static const cJSON *call_with(Browser *browser, const char *method, const char *others, const char *key,
                              const char *text) {
    g_autoptr(cJSON) string = cJSON_CreateString(text);
    g_autofree char *quoted = json_print_compact(string),
                    *parameters = g_strdup_printf("{%s\"%s\":%s}", others, key, quoted);
    return browser_call(browser, method, parameters);
}

void browser_visit(Browser *browser, const char *page) {
    g_autofree char *name = g_strndup(page, strcspn(page, "#")),
                    *path = g_build_filename(browser->sandbox->repo, name, NULL);
    replace_string(&browser->page_url, g_filename_to_uri(path, NULL, NULL));
    g_autofree char *url = g_strconcat(browser->page_url, page + strlen(name), NULL);
    browser->has_loaded = false;
    call_with(browser, "Page.navigate", "", "url", url);
    while (!browser->has_loaded)
        receive(browser);
}

Browser *browser_open(Sandbox *sandbox, const char *page) {
    Browser *browser = g_new(Browser, 1);
    *browser = (Browser){sandbox, .complaints = g_string_new(NULL)};
    launch(browser);
    const char *target =
        json_string(call_with(browser, "Target.createTarget", "", "url", "about:blank"), "targetId");
    browser->session = g_strdup(json_string(
        call_with(browser, "Target.attachToTarget", "\"flatten\":true,", "targetId", target), "sessionId"));
    browser_emulate(browser, 1200, false);
    browser_ask(browser, "'the blank page has loaded'");
    const char *const reporters[] = {"Page.enable", "Runtime.enable", "Log.enable", "Network.enable"};
    for (size_t i = 0; i < G_N_ELEMENTS(reporters); i++)
        browser_call(browser, reporters[i], "{}");
    browser_visit(browser, page);
    return browser;
}

void browser_close(Browser *browser) {
    browser_ask(browser, "'every event has arrived'");
    fclose(browser->commands);
    waitpid(browser->process, NULL, 0);
    fclose(browser->replies);
    g_free(browser->session);
    g_free(browser->page_url);
    cJSON_Delete(browser->reply);
    g_string_free(browser->complaints, true);
    g_free(browser);
}

const char *browser_ask(Browser *browser, const char *expression) {
    g_autofree char *script = g_strdup_printf(
        "(async () => {"
        "  const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];"
        "  const texts = (s) => $$(s).map((node) => node.textContent.trim()).join('|');"
        "  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);"
        "  return String(await (%s));"
        "})()",
        expression);
    const cJSON *result =
        call_with(browser, "Runtime.evaluate", "\"awaitPromise\":true,", "expression", script);
    cr_assert(!json_get(result, "exceptionDetails"), "%s threw %s", expression, json_print(result));
    return json_string(json_object(result, "result"), "value");
}

void browser_press(Browser *browser, const char *keys) {
    g_auto(GStrv) names = g_strsplit(keys, " ", -1);
    for (char **name = names; *name; name++) {
        /* What the browser itself does with a key goes by these, not by its name. */
        const char *meaning = same(*name, "Enter") ? "\"text\":\"\\r\","
                              : same(*name, "Tab") ? "\"windowsVirtualKeyCode\":9,"
                                                   : "";
        g_autofree char *down = g_strconcat("\"type\":\"keyDown\",", meaning, NULL);
        call_with(browser, "Input.dispatchKeyEvent", down, "key", *name);
        call_with(browser, "Input.dispatchKeyEvent", "\"type\":\"keyUp\",", "key", *name);
    }
}

void browser_type(Browser *browser, const char *text) {
    call_with(browser, "Input.insertText", "", "text", text);
}

void browser_click(Browser *browser, const char *selector) {
    g_autofree char *locate = g_strdup_printf(
        "((node) => {"
        "  node.scrollIntoView({block: 'center'});"
        "  const {x, y, width, height} = node.getBoundingClientRect();"
        "  return `\"x\":${x + width / 2},\"y\":${y + height / 2},\"button\":\"left\",\"clickCount\":1,`;"
        "})($(`%s`))",
        selector);
    g_autofree char *place = g_strdup(browser_ask(browser, locate));
    call_with(browser, "Input.dispatchMouseEvent", place, "type", "mousePressed");
    call_with(browser, "Input.dispatchMouseEvent", place, "type", "mouseReleased");
}

void browser_drag(Browser *browser, const char *selector) {
    const char *const types[] = {"mousePressed", "mouseMoved", "mouseReleased"};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        g_autofree char *locate = g_strdup_printf("((box) => `\"x\":${box.%s},\"y\":${box.y + box.height / "
                                                  "2},\"button\":\"left\",\"clickCount\":1,`)"
                                                  "($(`%s`).getBoundingClientRect())",
                                                  i == 0 ? "left + 1" : "right - 1", selector);
        g_autofree char *place = g_strdup(browser_ask(browser, locate));
        call_with(browser, "Input.dispatchMouseEvent", place, "type", types[i]);
    }
}

/* Going straight to an address that differs only after its "#" would load nothing. */
static void load_afresh(Browser *browser, const char *page) {
    browser->has_loaded = false;
    call_with(browser, "Page.navigate", "", "url", "about:blank");
    while (!browser->has_loaded)
        receive(browser);
    browser_visit(browser, page);
}

void browser_follow_link(Browser *browser) {
    g_autofree char *page =
        g_strdup(browser_ask(browser, "location.pathname.split('/').at(-1) + location.hash"));
    load_afresh(browser, page);
}

void browser_on_every_screen(Browser *browser, const char *page, void (*check)(Browser *browser)) {
    const unsigned widths[] = {390, 800, 1280};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(widths); i++) {
        browser_emulate(browser, widths[i / 2], i % 2);
        load_afresh(browser, page);
        check(browser);
    }
}

const char *browser_screen(const Browser *browser) {
    return browser->screen;
}

void browser_emulate(Browser *browser, unsigned width, bool is_dark) {
    g_snprintf(browser->screen, sizeof browser->screen, "%u px, %s", width, is_dark ? "dark" : "light");
    g_autofree char *screen = g_strdup_printf(
                        "{\"width\":%u,\"height\":%u,\"deviceScaleFactor\":1,\"mobile\":false}", width,
                        width < 500 ? 660 : 900),
                    *media = g_strdup_printf(
                        "{\"features\":[{\"name\":\"prefers-color-scheme\",\"value\":\"%s\"}]}",
                        is_dark ? "dark" : "light");
    browser_call(browser, "Emulation.setDeviceMetricsOverride", screen);
    browser_call(browser, "Emulation.setEmulatedMedia", media);
}
